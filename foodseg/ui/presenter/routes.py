"""The presenter's screen is a page of its own: it has no menu that leads to other studies."""

from base64 import b64encode
from dataclasses import asdict
from pathlib import Path

from pydantic import Base64Bytes, BaseModel
from starlette.responses import FileResponse
from starlette.routing import Route

from foodseg.study import presenting
from foodseg.study.review_states import RowId
from foodseg.ui.json_routes import json_route, scripts

_STATIC = Path(__file__).parent / "static"


class Query(BaseModel):
    study: str = ""
    photo: RowId = 1


class Wish(BaseModel):
    photo: Base64Bytes | None = None  # a visitor's; else the query names a stored one
    typed: list[str] = []


def _slides(query: Query, _: bytes) -> object:
    return presenting.slides(query.study) if query.study else []


def _show(query: Query, body: bytes) -> object:
    wish = Wish.model_validate_json(body)
    if wish.photo is None:
        showing = presenting.show_stored(query.study, query.photo, wish.typed)
    else:
        showing = presenting.show_own(wish.photo, wish.typed)
    stages = [
        asdict(stage) | {"picture": b64encode(stage.picture).decode()} for stage in showing.stages
    ]
    return asdict(showing) | {"stages": stages}


ROUTES = [
    Route("/present", lambda _: FileResponse(_STATIC / "presenter.html")),
    json_route("GET", "/present/slides", Query, _slides),
    json_route("POST", "/present/show", Query, _show, most_bytes=70 * 10**6),
    json_route("POST", "/present/warm-up", Query, lambda *_: presenting.warm_up()),
    scripts("/present/static", _STATIC),
]
