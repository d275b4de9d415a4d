"""Run the dashboard as a user does."""

import multiprocessing
import os
import subprocess
import sys
import urllib.request
from contextlib import contextmanager
from dataclasses import dataclass

from foodseg import cli
from support import free_port, wait_until

SERVE = sys.executable, "-m", "foodseg", "serve", "--port"
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    ["foodseg.ui.server", "foodseg.vision.clicks", "pandas", "plotly.express"]
)


@dataclass
class Server:
    process: subprocess.Popen | multiprocessing.Process
    url: str

    def status(self, path="/_stcore/health", **headers):
        try:
            with _DIRECT.open(urllib.request.Request(self.url + path, headers=headers)) as reply:
                return reply.status
        except OSError as error:
            return getattr(error, "code", None)


@contextmanager
def serving(*command, cwd=None, port=None, **environment):
    """`command` ends with the option that takes the port."""
    port = port or free_port()
    environment = os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"} | environment
    with subprocess.Popen([*map(str, command), str(port)], cwd=cwd, env=environment) as process:
        server = Server(process, f"http://127.0.0.1:{port}")
        try:
            wait_until(lambda: server.status() == 200 or process.poll() is not None)
            assert process.poll() is None
            yield server
        finally:
            process.terminate()


@contextmanager
def serving_forked():
    """`foodseg serve`, in a copy of a process that has spent ten seconds on its imports."""
    port, environment = free_port(), os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"}
    server = Server(
        _FORKS.Process(target=_serve, args=(port, environment)), f"http://127.0.0.1:{port}"
    )
    server.process.start()
    try:
        wait_until(lambda: server.status() == 200 or not server.process.is_alive())
        assert server.process.is_alive()
        yield server.url
    finally:
        server.process.terminate()
        server.process.join()


def _serve(port, environment):
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = ["foodseg", "serve", "--port", str(port)]
    cli.main()
