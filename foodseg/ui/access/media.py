"""Streamlit serves pictures and downloads to whoever has the URL. Tie each URL to one sign-in."""

import hmac
import secrets
from collections.abc import Callable
from functools import wraps
from typing import Any

from starlette.requests import HTTPConnection
from streamlit.runtime.media_file_manager import MediaFileManager

from foodseg.ui.access.tokens import current_token

_SECRET = secrets.token_bytes()


def seal_urls(manager: MediaFileManager) -> None:
    for method in ("add", "execute_deferred"):
        setattr(manager, method, _sealing(getattr(manager, method)))


def is_own(request: HTTPConnection) -> bool:
    given = request.query_params.get("seal", "")
    return hmac.compare_digest(given.encode(), _seal(request.scope["path"]).encode())


def _sealing(give_url: Callable[..., str]) -> Callable[..., str]:
    @wraps(give_url)
    def sealed(*arguments: Any, **options: Any) -> str:
        url = give_url(*arguments, **options)
        return f"{url}?seal={_seal(url)}"

    return sealed


def _seal(path: str) -> str:
    return hmac.new(_SECRET, f"{current_token()} {path}".encode(), "sha256").hexdigest()[:32]
