"""Outline a food from a reviewer's clicks. Photos are got ready ahead, on a thread of their own."""

import os
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import BaseModel, Field

from foodseg.errors import FoodsegError
from foodseg.formats.masks import encode_runs
from foodseg.store import files, photos
from foodseg.store.database import reading
from foodseg.store.schema.experiment import Photo
from foodseg.study.access.rights import (
    REVIEWER,
    study_for,
)
from foodseg.study.review_states import RowId, editing_size

if TYPE_CHECKING:
    from foodseg.vision.clicks import Click, ClickOutliner, Embedding, Frame

_KEPT = 24  # embeddings, of 4 MB each
Share = Annotated[float, Field(ge=0, le=1)]  # of the photo's width or height


class Prompt(BaseModel):
    clicks: list[tuple[Share, Share, bool]] = Field(default=[], max_length=50)
    box: tuple[Share, Share, Share, Share] | None = None


class Wanted(BaseModel):
    photos: list[RowId] = Field(max_length=_KEPT // 2)


def get_ready(study: str, wanted: Wanted) -> None:
    """Start on these photos, in this order, in place of any that are still waiting."""
    _embeddings.request([_photo(study, photo_id).sha256 for photo_id in wanted.photos])


def outline(study: str, photo_id: int, prompt: Prompt) -> list[int]:
    """Runs of 0 and 1 at editing size."""
    if not (prompt.clicks or prompt.box):
        raise FoodsegError("An outline needs a click or a box.")
    photo = _photo(study, photo_id)
    log_odds = _log_odds(photo.sha256, tuple(prompt.clicks), prompt.box)
    from foodseg.vision.clicks import to_mask

    return encode_runs(to_mask(log_odds, editing_size(photo)).view(np.uint8))


@lru_cache(maxsize=200)
def _log_odds(sha256: str, clicks: "tuple[Click, ...]", box: "Frame | None") -> np.ndarray:
    embedding = _embeddings.get(sha256)
    before = _log_odds(sha256, clicks[:-1], box) if len(clicks) > (0 if box else 1) else None
    return _outliner().step(embedding, list(clicks), box, before)


def _photo(study: str, photo_id: int) -> Photo:
    with reading() as session:
        return photos.get_photo(session, study_for(session, study, REVIEWER).id, photo_id)


@cache
def _outliner() -> "ClickOutliner":
    # Imported late, so that pages load without torch.
    import torch

    from foodseg.vision.clicks import ClickOutliner
    from foodseg.vision.weights import SAM, weights_folder

    torch.set_num_threads(max((os.cpu_count() or 1) // 2, 1))  # a click must not wait for a photo
    return ClickOutliner(weights_folder(SAM))


class _Embeddings:
    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1)
        self._lock = threading.Lock()
        self._futures: dict[str, Future[Embedding]] = {}  # least recently wanted first
        self._awaited: list[str] = []

    def request(self, hashes: list[str]) -> "list[Future[Embedding]]":
        with self._lock:
            for sha256, future in list(self._futures.items()):
                failed = future.done() and future.exception()
                if failed or (sha256 not in self._awaited and future.cancel()):
                    del self._futures[sha256]
            for sha256 in hashes:
                known = self._futures.pop(sha256, None)
                self._futures[sha256] = known or self._thread.submit(_embed, sha256)
            for sha256 in list(self._futures)[:-_KEPT]:
                del self._futures[sha256]
            return [self._futures[sha256] for sha256 in hashes]

    def get(self, sha256: str) -> "Embedding":
        future = self._futures.get(sha256)
        if future and future.done() and not future.cancelled() and not future.exception():
            return future.result()
        self._awaited.append(sha256)
        try:
            return self.request([sha256])[0].result()
        finally:
            self._awaited.remove(sha256)


def _embed(sha256: str) -> "Embedding":
    return _outliner().embed(files.load_photo(sha256, 1024))


_embeddings = _Embeddings()
