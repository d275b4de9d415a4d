"""Start and stop the dashboard, for this computer's user alone."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from streamlit.web import cli

from foodseg.errors import FoodsegError
from foodseg.locations import BUNDLE
from foodseg.study import jobs

LOOPBACK = ("127.0.0.1", "localhost")

# Otherwise a web page could point its own name at 127.0.0.1 and read the photos.
MIDDLEWARE = [Middleware(TrustedHostMiddleware, allowed_hosts=LOOPBACK, www_redirect=False)]


def serve(host: str, port: int | None) -> None:
    _require_loopback(host)
    jobs.resume()  # now, so that a database that cannot be opened is one plain sentence
    on_port = ["--server.port", str(port)] if port else []
    cli.main(["run", str(BUNDLE / "app.py"), "--server.address", host, *on_port], "streamlit")


@asynccontextmanager
async def lifespan(_: st.App) -> AsyncIterator[None]:
    _require_loopback(st.get_option("server.address"))
    jobs.resume()
    try:
        yield
    finally:
        jobs.worker_process.stop()


def _require_loopback(host: str | None) -> None:
    if host not in LOOPBACK:
        raise FoodsegError(
            f"foodseg has no sign-in, so it listens only on {' or '.join(LOOPBACK)}; "
            "use an SSH tunnel to reach it from another computer."
        )
