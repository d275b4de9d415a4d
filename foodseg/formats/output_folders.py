"""A folder of results that never replaces a file that foodseg did not write."""

import hashlib
import json
import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from foodseg.errors import FoodsegError
from foodseg.locations import PRIVATE

_RECORD = ".foodseg-output"


class OutputFolder:
    """Remembers a digest of each file, so that a rerun can tell its own from a person's."""

    def __init__(self, folder: str | Path, files: Iterable[str]) -> None:
        """Check that writing `files` (relative paths) loses nothing and leaves nothing stale."""
        self.path = Path(folder).expanduser()
        record = self.path / _RECORD
        lines = record.read_text("utf-8").splitlines() if record.exists() else []
        written = {tuple(json.loads(line)) for line in lines}
        planned = set(files)
        for name in sorted(planned):
            file = self.path / name
            if file.exists() and (name, _digest(file.read_bytes())) not in written:
                raise FoodsegError(
                    f"{file} was not written by foodseg, or has been changed since; "
                    "choose another output folder."
                )
        for mask in sorted(self.path.glob("masks/*.png")):
            if "classes.csv" in planned and f"masks/{mask.name}" not in planned:
                raise FoodsegError(
                    f"{self.path} holds masks of other photos, such as {mask.name}, which the "
                    "new classes.csv would not describe; choose another output folder."
                )

    def write(self, name: str, data: bytes) -> None:
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        with (self.path / _RECORD).open("a", encoding="utf-8") as record:
            print(json.dumps([name, _digest(data)]), file=record)
        write_whole(file, data)


def write_whole(file: Path, data: bytes, mode: int = 0o666) -> None:
    with replacing(file, mode) as partial:
        partial.write_bytes(data)


@contextmanager
def replacing(file: Path, mode: int) -> Iterator[Path]:
    """A file to fill in its place, so that no reader, crash or power cut sees half of it."""
    partial = file.with_name(f".{uuid.uuid4().hex}.part")
    try:
        partial.touch(mode)
        yield partial
        if mode == PRIVATE:  # foodseg's own data; an export can be made again
            with partial.open("ab") as written:
                os.fsync(written.fileno())
        partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
