"""What the review desk asks of the server."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Literal

from pydantic import BaseModel
from starlette.routing import Route

from foodseg.study import desk, food_search, outlining, privacy, revising
from foodseg.study.intake.at_the_desk import meal_amounts
from foodseg.study.review_states import RowId
from foodseg.ui.json_routes import json_route, scripts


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
    return json_route(method, f"/desk/{path}", Query, answer)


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
    scripts("/desk/static", Path(__file__).parent / "static"),
]
