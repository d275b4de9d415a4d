"""Routes for the browser's own scripts: a Streamlit rerun is slow, and can drop a click."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from foodseg.errors import BusyError, DeniedError, FoodsegError, SignedOutError, in_words

Q = TypeVar("Q", bound=BaseModel)
_KEPT_A_WHILE = {"Cache-Control": "private, max-age=600", "Vary": "Cookie"}


def json_route(
    method: str,
    path: str,
    query: type[Q],
    answer: Callable[[Q, bytes], object],
    most_bytes: int = 20 * 10**6,
) -> Route:
    """`answer` gives a JPEG or something for JSON. Only the statuses 400 and 413 are final."""

    async def endpoint(request: Request) -> Response:
        # Another site's page can send neither this content type nor this fetch mode unasked.
        is_ours = request.headers.get("sec-fetch-site", "none") in ("same-origin", "none")
        if not is_ours or (
            method == "POST" and request.headers.get("content-type") != "application/json"
        ):
            return _refusal("Only the dashboard may ask for this.", 403)
        if (
            method == "POST"
            and int(request.headers.get("content-length", most_bytes + 1)) > most_bytes
        ):
            return _refusal("This is too large.", 413)
        try:
            asked = query.model_validate(dict(request.query_params))
            result = await run_in_threadpool(answer, asked, await request.body())
        except (ValidationError, ClientDisconnect):
            return _refusal("This link or request is not valid.", 400)
        except (BusyError, OSError) as error:
            return _refusal(in_words(error), 503)
        except DeniedError as error:
            return _refusal(str(error), 401 if isinstance(error, SignedOutError) else 403)
        except FoodsegError as error:
            return _refusal(str(error), 400)
        if isinstance(result, bytes):
            return Response(result, 200, _KEPT_A_WHILE, "image/jpeg")
        return JSONResponse(result)

    return Route(path, endpoint, methods=[method])


def scripts(path: str, folder: Path) -> Mount:
    return Mount(path, _Scripts(directory=folder))


def _refusal(message: str, status: int) -> Response:
    return JSONResponse({"error": message}, status)


class _Scripts(StaticFiles):
    def file_response(self, *args: Any, **options: Any) -> Response:
        response = super().file_response(*args, **options)
        response.headers["Cache-Control"] = "no-cache"  # or an upgrade would run old scripts
        if response.headers.get("Content-Type") and str(args[0]).endswith(".js"):
            response.headers["Content-Type"] = "text/javascript"  # Windows may say text/plain
        return response
