"""An institution's sign-in, by Streamlit's own OpenID Connect flow.

Streamlit shows who came back only to a page, which the gate lets nobody reach yet. So its
cookie is read here, once, and exchanged for a sign-in of ours.
"""

import json
import time

from starlette.requests import Request
from starlette.responses import Response
from streamlit.auth_util import get_secrets_auth_section
from streamlit.user_info import generate_login_redirect_url
from streamlit.web.server.starlette import starlette_auth_routes

from foodseg.errors import DeniedError

_COOKIE = "_streamlit_user"


def login_url() -> str | None:
    """None unless secrets.toml has an [auth] section."""
    return generate_login_redirect_url("default") if get_secrets_auth_section() else None


def vouched_email(request: Request) -> str | None:
    if _COOKIE not in request.cookies or not login_url():
        return None
    claims = json.loads(
        starlette_auth_routes._get_cookie_value_from_request(request, _COOKIE) or "{}"
    )
    if not claims.get("is_logged_in") or claims.get("exp", 0) < time.time():
        return None
    if not claims.get("email") or str(claims.get("email_verified")).lower() == "false":
        raise DeniedError("Your institution gave no verified email address.")
    return str(claims["email"])


def forget(request: Request, response: Response) -> None:
    for name in request.cookies:
        if name.startswith(_COOKIE):
            response.delete_cookie(name)
