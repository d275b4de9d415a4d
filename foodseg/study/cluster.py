"""Spread an analysis over Dask workers. They need foodseg and its weights, but none of its data."""

import threading
import uuid
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import cached_property, partial

from distributed import Client, Future, KilledWorker, WorkerPlugin, as_completed, get_worker
from distributed.comm import CommClosedError

import foodseg
from foodseg.errors import FoodsegError, Problem
from foodseg.progress import Progress, silent
from foodseg.store import files
from foodseg.store.photos import PhotoFile
from foodseg.study.findings import Batch, find_in
from foodseg.study.setups import Recipe
from foodseg.vision.engines import Predictor

_PHOTOS_A_TASK = 8
_TASKS_A_WORKER = 3  # under way at once, so that none waits and memory does not grow
_loading = threading.Lock()


class _Analyst(WorkerPlugin):
    """As a plug-in, the model also reaches workers that join later."""

    def __init__(self, recipe: Recipe) -> None:
        self._recipe, self._version = recipe, foodseg.__version__

    @cached_property
    def predictor(self) -> Predictor:
        if self._version != foodseg.__version__:
            raise FoodsegError(f"A worker has foodseg {foodseg.__version__}, not {self._version}.")
        return self._recipe.predictor(silent)


def find_on_cluster(
    address: str, recipe: Recipe, photos: Sequence[PhotoFile], progress: Progress
) -> Iterator[Batch]:
    """Each photo comes once: Dask gives a dead worker's tasks to another."""
    progress("Waiting for the cluster", 0, 0)
    try:
        client = Client(address, timeout=15, set_as_default=False)
    except (OSError, ValueError) as error:
        raise FoodsegError(f"No Dask scheduler answers at {address}.") from error
    with client:
        name = f"foodseg-{uuid.uuid4().hex}"
        client.register_plugin(_Analyst(recipe), name)
        try:
            yield from _spread(client, name, photos, progress)
        except (CancelledError, CommClosedError) as error:
            raise FoodsegError("The cluster has stopped; run this again to do the rest.") from error
        finally:
            if client.status == "running":
                with suppress(OSError):
                    client.unregister_worker_plugin(name)


def _spread(
    client: Client, plugin: str, photos: Sequence[PhotoFile], progress: Progress
) -> Iterator[Batch]:
    waiting = deque(photos[n : n + _PHOTOS_A_TASK] for n in range(0, len(photos), _PHOTOS_A_TASK))
    tasks: dict[Future, Sequence[PhotoFile]] = {}
    completed, done = as_completed(loop=client.loop), 0
    while waiting or tasks:
        room = _TASKS_A_WORKER * max(len(client.nthreads()), 1) - len(tasks)
        for _ in range(min(room, len(waiting))):
            some, pictures = waiting.popleft(), {}
            for photo in some:
                with suppress(FoodsegError):  # the worker reports it
                    pictures[photo.sha256] = files.photo_bytes(photo.sha256)
            # Bound, so that Dask does not look for its own keys among the values.
            task = client.submit(
                partial(_work, plugin, some, pictures), key=f"photos-{uuid.uuid4().hex}"
            )
            tasks[task] = some
            completed.add(task)
        some = tasks.pop(task := next(completed))
        try:
            yield from task.result()
        except KilledWorker:
            if len(some) > 1:
                waiting.extend([photo] for photo in some)
                continue
            yield Batch([], [Problem(some[0].name, "Every worker that tried it has died.")], {})
        done += len(some)
        progress("Analysing photos", done, len(photos))


def _work(plugin: str, photos: Sequence[PhotoFile], pictures: dict[str, bytes]) -> list[Batch]:
    def read(sha256: str) -> bytes:
        if sha256 not in pictures:
            raise FoodsegError(files.GONE)
        return pictures[sha256]

    analyst = get_worker().plugins[plugin]
    assert isinstance(analyst, _Analyst)
    with _loading:
        predictor = analyst.predictor
    return list(find_in(predictor, photos, read, silent))
