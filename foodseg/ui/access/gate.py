"""Every request passes here first, so nothing depends on which page or route it is for."""

import os
import socket
from urllib.parse import urlsplit

import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from foodseg.errors import FoodsegError, SignedOutError
from foodseg.study.access import actors, sign_ins
from foodseg.ui.access import media, tokens
from foodseg.ui.access.sign_in_page import SIGN_IN, with_way_back

LOOPBACK = "127.0.0.1", "localhost", "::1"
NEEDS_ACCOUNTS = (
    "Without accounts, foodseg answers only at 127.0.0.1; add one with `foodseg accounts add NAME`."
)
_OPEN_PATHS = SIGN_IN, "/sign-out", "/_stcore/health", "/auth/login", "/oauth2callback"
_SCRIPTS = "/static/", "/desk/static/", "/present/static/"  # the same for everyone
_HEADERS = {
    # Whatever a page holds, the browser asks no other host.
    "Content-Security-Policy": "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; "
    "frame-ancestors 'self'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Gate:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        actors.identify_by(tokens.current_token)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        request = HTTPConnection(scope)
        tokens.token.set(request.cookies.get(tokens.COOKIE, ""))
        refusal = await run_in_threadpool(_refusal, request)
        if scope["type"] == "http":
            await (refusal or self._app)(scope, receive, _with_headers(send, scope["path"]))
        elif refusal:
            await send({"type": "websocket.close", "code": 1008})
        else:
            await self._app(scope, _while_signed_in(receive, send), send)


def _refusal(request: HTTPConnection) -> Response | None:
    path, host = request.scope["path"], request.headers.get("host", "")
    if not _is_ours(host, request):
        return PlainTextResponse("This host name is not in FOODSEG_HOSTS.", 400)
    if (origin := request.headers.get("origin")) and origin.partition("://")[2] != host:
        return PlainTextResponse("Only the dashboard may ask for this.", 403)
    try:
        ends = request.scope.get("server"), request.scope.get("client")
        if not all(end and end[0] in LOOPBACK for end in ends) and not sign_ins.has_accounts():
            return PlainTextResponse(NEEDS_ACCOUNTS, 403)
        if path not in _OPEN_PATHS and not path.startswith(_SCRIPTS):
            actors.current_actor()
    except SignedOutError as error:
        if "text/html" not in request.headers.get("accept", ""):
            return PlainTextResponse(str(error), 401)
        return RedirectResponse(with_way_back(path, request.url.query), 303)
    except FoodsegError:
        return PlainTextResponse("The database cannot be used; run `foodseg check`.", 503)
    if path.startswith("/media/") and not media.is_own(request):
        return PlainTextResponse("This file was made for someone else.", 403)
    return None


def _is_ours(host: str, request: HTTPConnection) -> bool:
    """Otherwise a web page could point its own name at this computer."""
    named = os.environ.get("FOODSEG_HOSTS", "").replace(",", " ").split()
    address = (request.scope.get("server") or [""])[0]
    own = (
        ()
        if address in LOOPBACK
        else (address, socket.gethostname(), st.get_option("server.address"))
    )
    try:
        return urlsplit(f"//{host}").hostname in {
            str(each).lower() for each in (*LOOPBACK, *named, *own) if each
        }
    except ValueError:
        return False


def _with_headers(send: Send, path: str) -> Send:
    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            headers.update(_HEADERS)
            if not path.startswith(_SCRIPTS):
                headers.setdefault("Cache-Control", "no-store")
        await send(message)

    return sending


def _while_signed_in(receive: Receive, send: Send) -> Receive:
    """An open tab goes to the sign-in page at its next click."""

    async def receiving() -> Message:
        message = await receive()
        if message["type"] == "websocket.receive":
            try:
                await run_in_threadpool(actors.current_actor)
            except SignedOutError:
                leave = ForwardMsg()
                leave.auth_redirect.url = SIGN_IN
                await send({"type": "websocket.send", "bytes": leave.SerializeToString()})
                await send({"type": "websocket.close"})
                return {"type": "websocket.disconnect", "code": 1000}
        return message

    return receiving
