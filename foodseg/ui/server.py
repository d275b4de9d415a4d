"""Start and stop the dashboard."""

import gc
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.middleware import Middleware
from streamlit import runtime
from streamlit.web import cli

from foodseg.errors import FoodsegError
from foodseg.locations import BUNDLE
from foodseg.study import jobs
from foodseg.study.access import sign_ins
from foodseg.ui.access import media
from foodseg.ui.access.gate import LOOPBACK, NEEDS_ACCOUNTS, Gate

MIDDLEWARE = [Middleware(Gate)]


def serve(host: str, port: int | None) -> None:
    _check_address(host)
    jobs.resume()  # now, so that a database that cannot be opened is one plain sentence
    on_port = ["--server.port", str(port)] if port else []
    cli.main(["run", str(BUNDLE / "app.py"), "--server.address", host, *on_port], "streamlit")


@asynccontextmanager
async def lifespan(_: st.App) -> AsyncIterator[None]:
    host = st.get_option("server.address")
    _check_address(host)
    media.seal_urls(runtime.get_instance().media_file_mgr)
    jobs.resume()
    gc.freeze()  # what is loaded by now stays, and each collection would go through it all
    gc.set_threshold(20_000)  # at Python's 700, a fifth of a large study's page is collections
    gc.enable()
    _announce(host)
    try:
        yield
    finally:
        jobs.worker_process.stop()


def _check_address(host: str | None) -> None:
    if host not in LOOPBACK and not sign_ins.has_accounts():
        raise FoodsegError(NEEDS_ACCOUNTS)


def _announce(host: str | None) -> None:
    """In place of Streamlit's greeting, which asks a web service for this computer's address."""
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    print(f"foodseg is at {scheme}://{host}:{st.get_option('server.port')}", flush=True)
    if host not in LOOPBACK and scheme == "http":
        print("Put HTTPS in front of it: plain HTTP shows passwords and photos.", file=sys.stderr)
