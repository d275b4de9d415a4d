"""Kill at random moments, and look for losses: `python -m benchmarks.kills FOLDER [KILLS]`.

FOLDER is a study folder with masks. Imports, analyses, trainings and reviewers' saves take turns.
"""

import multiprocessing
import os
import random
import sys
import time
import uuid
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from itertools import count, cycle
from multiprocessing.connection import Connection
from pathlib import Path

from sqlalchemy import select

import foodseg
from benchmarks.measuring import repeated, scratch
from benchmarks.reporting import report
from foodseg.store.database import reading
from foodseg.store.schema.experiment import Model, Photo, Prediction, Truth
from foodseg.store.schema.review import Revision
from foodseg.study import desk, food_lists, review_queue, studies
from foodseg.study.revising import Edit, save_edit

STUDY, IMPORTED = "s", "imported"
_BATCH = 96  # photos
# The longest wait between a kind of work's first sign of life and its kill, in seconds.
_WAITS = {"import": 0.5, "save": 1.0, "analysis": 3.0, "training": 6.0}
Tell = Callable[[object], object]


def _import(source: Path, tell: Tell) -> None:
    foodseg.import_folder(IMPORTED, source, progress=lambda _, done, total: tell(done))


def _analysis(_: Path, tell: Tell) -> None:
    for turn in count(1):  # a new description makes every photo wait again
        foodseg.analyze(STUDY, progress=lambda _, done, total: total and tell(done))
        first = food_lists.listed_foods(STUDY)[0]
        food_lists.edit_foods(
            STUDY, [food_lists.StudyFood(first.number, first.name, "a " * turn + first.name)]
        )


def _training(_: Path, tell: Tell) -> None:
    while True:
        foodseg.train(STUDY, progress=lambda _, done, total: total and tell(done))


def _save(_: Path, tell: Tell) -> None:
    for meal in cycle(review_queue.queued_meals(STUDY)):
        photo = desk.open_meal(STUDY, meal.id, "Ann", "all", "day")["photos"][0]
        key = uuid.uuid4().hex
        state = photo["state"] | {"note": key, "accepted": not photo["state"]["accepted"]}
        basis = {part: photo[part] for part in ("parent", "sha256", "start")}
        save_edit(
            STUDY, photo["id"], Edit(key=key, author="Ann", action="Edited", state=state, **basis)
        )
        tell(key)


_WORK = {"import": _import, "save": _save, "analysis": _analysis, "training": _training}


def _child(kind: str, source: Path, environment: dict[str, str], pipe: Connection) -> None:
    os.environ.clear()
    os.environ.update(environment)
    _WORK[kind](source, pipe.send)


def _kill_one(kind: str, source: Path, rng: random.Random) -> tuple[list[object], bool]:
    """What it had acknowledged, and whether it was still at work."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["foodseg.study.worker", "foodseg.vision.engines.fusion.engine"])
    ours, theirs = context.Pipe(duplex=False)
    process = context.Process(target=_child, args=(kind, source, dict(os.environ), theirs))
    process.start()
    theirs.close()
    told = [ours.recv()]
    time.sleep(rng.uniform(0, _WAITS[kind]))
    process.kill()
    process.join()
    assert process.exitcode in (0, -9), f"the {kind} failed by itself"
    with suppress(EOFError):
        while True:
            told.append(ours.recv())
    return told, process.exitcode == -9


def _stored() -> dict[str, set[object]]:
    columns = Photo.id, Truth.id, Prediction.id, Model.id, Revision.key
    with reading() as session:
        return {column.class_.__name__: set(session.scalars(select(column))) for column in columns}


def kill_often(source: Path, out: Path, kills: int) -> Counter[str]:
    """Raises unless the data is sound and whole after each. Counts the kills and saved edits."""
    rng, counts, kinds = random.Random(0), Counter[str](), cycle(_WORK)
    foodseg.import_folder(STUDY, repeated(source, 8, out / "first"))
    batch = repeated(source, _BATCH, out / "batch", distinct=True)
    while sum(counts[kind] for kind in _WORK) < kills:
        kind, before = next(kinds), _stored()
        told, killed = _kill_one(kind, batch, rng)
        after, faults = _stored(), foodseg.check().problems
        assert not faults, faults
        assert all(before[table] <= after[table] for table in before), f"{kind} lost rows"
        counts[kind] += killed
        if kind == "save":
            assert set(told) <= after["Revision"], "an acknowledged edit is lost"
            counts["acknowledged edits"] += len(told)
        elif kind == "import":
            assert studies.summarise(IMPORTED).photos >= int(str(told[-1]))
            foodseg.import_folder(IMPORTED, batch)
            summary = studies.summarise(IMPORTED)
            assert summary.photos == summary.with_masks == _BATCH, "a rerun did not complete it"
            studies.delete_study(IMPORTED)
    foodseg.analyze(STUDY)
    assert studies.summarise(STUDY).waiting == 0
    return counts


if __name__ == "__main__":
    with scratch() as folder:
        wanted = int(sys.argv[2]) if sys.argv[2:] else 50
        report("kills, with nothing lost", **kill_often(Path(sys.argv[1]), folder, wanted))
