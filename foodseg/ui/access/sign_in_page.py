"""Signing in and out. These are plain routes, since only a route can set a cookie."""

import re
from collections.abc import Callable
from pathlib import Path
from urllib.parse import parse_qsl, quote, urlsplit

from jinja2 import Template
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from foodseg.errors import FoodsegError
from foodseg.study.access import sign_ins
from foodseg.ui.access import oidc
from foodseg.ui.access.tokens import COOKIE

SIGN_IN = "/sign-in"
_HERE = Path(__file__).parent
_MAX_FORM = 10_000  # bytes


def with_way_back(path: str, query: str) -> str:
    return f"{SIGN_IN}?next={quote(f'{path}?{query}'.rstrip('?'))}"


def _show(request: Request) -> Response:
    if not sign_ins.has_accounts():
        return RedirectResponse("/", 303)

    if "next" not in request.query_params and (
        left := urlsplit(request.headers.get("referer", ""))
    ).path not in ("", SIGN_IN):
        # Back to the desk, where edits may be waiting to be sent.
        return RedirectResponse(with_way_back(left.path, left.query), 303)

    def by_institution() -> str | None:
        email = oidc.vouched_email(request)
        return email and sign_ins.sign_in_vouched(email, _address(request))

    return _answer(request, by_institution)


async def _submit(request: Request) -> Response:
    if int(request.headers.get("content-length", _MAX_FORM + 1)) > _MAX_FORM:
        return Response(status_code=413)
    form = dict(parse_qsl((await request.body()).decode(errors="replace")))
    name, password = form.get("name", ""), form.get("password", "")
    return await run_in_threadpool(
        _answer, request, lambda: sign_ins.sign_in(name, password, _address(request)), name
    )


def _sign_out(request: Request) -> Response:
    sign_ins.sign_out(request.cookies.get(COOKIE, ""))
    response = RedirectResponse(SIGN_IN, 303)
    response.delete_cookie(COOKIE)
    return response


def _answer(request: Request, try_it: Callable[[], str | None], name: str = "") -> Response:
    try:
        token, refusal = try_it(), ""
    except FoodsegError as error:
        token, refusal = None, str(error)
    response: Response
    if token:
        wanted = request.query_params.get("next", "")
        response = RedirectResponse(wanted if re.fullmatch(r"/\w*(\?.*)?", wanted) else "/", 303)
        response.set_cookie(COOKIE, token, secure=request.url.scheme == "https", httponly=True)
    else:
        page = Template((_HERE / "sign_in.html").read_text("utf-8"), autoescape=True)
        logo = (_HERE.parent / "logo.svg").read_text("utf-8")
        html = page.render(logo=logo, name=name, refusal=refusal, institution=oidc.login_url())
        response = HTMLResponse(html, 401 if refusal else 200)
    oidc.forget(request, response)
    return response


def _address(request: Request) -> str:
    return request.client.host if request.client else "a local socket"


ROUTES = [
    Route(SIGN_IN, _show),
    Route(SIGN_IN, _submit, methods=["POST"]),
    Route("/sign-out", _sign_out, methods=["POST"]),
]
