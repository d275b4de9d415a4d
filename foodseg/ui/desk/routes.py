"""The desk talks to the server directly: a Streamlit rerun is slow, and can drop a click."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from foodseg.errors import BusyError, DeniedError, FoodsegError, SignedOutError, in_words
from foodseg.study import desk, food_search, outlining, privacy, revising
from foodseg.study.intake.at_the_desk import meal_amounts
from foodseg.study.review_states import RowId

_MAX_BODY = 20 * 10**6


class Query(BaseModel):
    study: str
    reviewer: str = ""
    meal: RowId | None = None
    show: str = "waiting"
    order: str = "day"
    photo: RowId = 1
    second: bool = False
    key: str = desk.START
    kind: Literal["editing", "full", "confidence"] = "editing"
    text: str = ""


def _route(method: str, path: str, answer: Callable[[Query, bytes], object]) -> Route:
    """`answer` gives a JPEG or something for JSON. Only status 400 is final."""

    async def endpoint(request: Request) -> Response:
        # Another site's page can send neither this content type nor this fetch mode unasked.
        is_ours = request.headers.get("sec-fetch-site", "none") in ("same-origin", "none")
        if not is_ours or (
            method == "POST" and request.headers.get("content-type") != "application/json"
        ):
            return _refusal("Only the dashboard may ask for this.", 403)
        if (
            method == "POST"
            and int(request.headers.get("content-length", _MAX_BODY + 1)) > _MAX_BODY
        ):
            return _refusal("This edit is too large.", 413)
        try:
            query = Query.model_validate(dict(request.query_params))
            result = await run_in_threadpool(answer, query, await request.body())
        except ValidationError:
            return _refusal("This link or request is not valid.", 400)
        except (BusyError, OSError) as error:
            return _refusal(in_words(error), 503)
        except DeniedError as error:
            return _refusal(str(error), 401 if isinstance(error, SignedOutError) else 403)
        except FoodsegError as error:
            return _refusal(str(error), 400)
        if isinstance(result, bytes):
            return Response(
                result,
                200,
                {"Cache-Control": "private, max-age=600", "Vary": "Cookie"},
                "image/jpeg",
            )
        return JSONResponse(result)

    return Route(f"/desk/{path}", endpoint, methods=[method])


def _refusal(message: str, status: int) -> Response:
    return JSONResponse({"error": message}, status)


def _save(query: Query, body: bytes) -> object:
    edit = revising.Edit.model_validate_json(body)
    return asdict(revising.save_edit(query.study, query.photo, edit))


def _outline(query: Query, body: bytes) -> object:
    return outlining.outline(query.study, query.photo, outlining.Prompt.model_validate_json(body))


def _get_ready(query: Query, body: bytes) -> object:
    outlining.get_ready(query.study, outlining.Wanted.model_validate_json(body))
    return {}


def _black_out(query: Query, body: bytes) -> object:
    return privacy.black_out(query.study, query.photo, privacy.Box.model_validate_json(body))


class _Scripts(StaticFiles):
    def file_response(self, *args, **options) -> Response:  # type: ignore[no-untyped-def]
        response = super().file_response(*args, **options)
        response.headers["Cache-Control"] = "no-cache"  # or an upgrade would run old scripts
        if response.headers.get("Content-Type") and str(args[0]).endswith(".js"):
            response.headers["Content-Type"] = "text/javascript"  # Windows may say text/plain
        return response


ROUTES = [
    _route(
        "GET", "meal", lambda q, _: desk.open_meal(q.study, q.meal, q.reviewer, q.show, q.order)
    ),
    _route("GET", "picture", lambda q, _: desk.picture(q.study, q.photo, q.kind)),
    _route("GET", "history", lambda q, _: desk.history(q.study, q.photo, q.second)),
    _route("GET", "version", lambda q, _: desk.version(q.study, q.photo, q.second, q.key)),
    _route("GET", "amounts", lambda q, _: meal_amounts(q.study, q.meal, q.second)),
    _route("GET", "foods", lambda q, _: food_search.known_foods(q.study)),
    _route("GET", "search", lambda q, _: food_search.search(q.study, q.text)),
    _route("POST", "food", lambda q, _: food_search.add_food(q.study, q.text)),
    _route("POST", "edit", _save),
    _route("POST", "outline", _outline),
    _route("POST", "black-out", _black_out),
    _route("POST", "ready", _get_ready),
    Mount("/desk/static", _Scripts(directory=Path(__file__).parent / "static")),
]
