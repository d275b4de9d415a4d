"""Files to be read, wherever they are: on disk, in an upload or inside a zip."""

import io
import os
import zipfile
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from foodseg.errors import FoodsegError

MAX_FILE_BYTES = 200 * 10**6
MAX_ZIP_FILES = 200_000
MAX_ZIP_EXPANSION = 100  # photos barely compress
_SYSTEM_LITTER = {"__macosx", "thumbs.db", "desktop.ini"}


@dataclass(frozen=True)
class Source:
    """A file. Its path only ever names it: nothing is written there."""

    path: PurePosixPath
    open: Callable[[], IO[bytes]]

    def read(self) -> bytes:
        try:
            with self.open() as file:
                data = file.read(MAX_FILE_BYTES + 1)
        except (OSError, EOFError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
            reason = getattr(error, "strerror", None) or "it is damaged or needs a password"
            raise FoodsegError(f"It cannot be read: {reason.lower()}.") from error
        if len(data) > MAX_FILE_BYTES:
            raise FoodsegError(f"It is larger than {MAX_FILE_BYTES // 10**6} MB.")
        return data


def from_uploads(files: Iterable[tuple[str, bytes]]) -> list[Source]:
    """Files given as their name, which may include folders, and their content."""
    sources = (Source(as_path(name), partial(io.BytesIO, data)) for name, data in files)
    return [source for source in sources if not _is_litter(source.path.parts)]


def from_disk(location: str | Path, skip: Sequence[Path] = ()) -> list[Source]:
    """A file, or every file below a folder except those at or below a path in `skip`."""
    top = Path(location).expanduser()
    if not top.exists():
        raise FoodsegError(f"There is no file or folder {top}.")
    if not top.is_dir():
        return [_on_disk(top)]
    return [
        _on_disk(file)
        for file in sorted(top.rglob("*"))
        if (file.is_file() or not file.exists())  # a broken link is worth a message
        and not _is_litter(file.relative_to(top).parts)
        and not any(map(file.resolve().is_relative_to, skip))
    ]


def unzipped(source: Source) -> list[Source]:
    """The files in a zip, or the source itself if it is no zip."""
    if source.path.suffix.lower() != ".zip":
        return [source]
    try:
        archive = _opened_zip(source)
    except (OSError, zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError):
        raise FoodsegError("It is not a readable zip file.") from None
    members = [member for member in archive.infolist() if not member.is_dir()]
    if len(members) > MAX_ZIP_FILES:
        raise FoodsegError(f"It holds more than {MAX_ZIP_FILES:,} files.")
    check_expansion(members)
    paths = {as_path(member.filename.lstrip("/\\")): member for member in members}
    if leaving := [path for path in paths if ".." in path.parts]:
        raise FoodsegError(f"It holds a path that leaves its folder: {leaving[0]}.")
    return [
        Source(source.path / path, partial(archive.open, paths[path]))
        for path in sorted(paths)
        if not _is_litter(path.parts)
    ]


def check_expansion(members: Sequence[zipfile.ZipInfo]) -> None:
    packed = sum(member.compress_size for member in members)
    if sum(member.file_size for member in members) > MAX_ZIP_EXPANSION * packed + 10**7:
        raise FoodsegError(f"It would unpack to over {MAX_ZIP_EXPANSION} times its size.")


def _opened_zip(source: Source) -> zipfile.ZipFile:
    try:  # macOS writes names in UTF-8 without saying so
        return zipfile.ZipFile(source.open(), metadata_encoding="utf-8")
    except UnicodeDecodeError:
        return zipfile.ZipFile(source.open())


def _on_disk(file: Path) -> Source:
    return Source(as_path(str(file)), lambda: file.open("rb"))


def _is_litter(parts: Iterable[str]) -> bool:
    """What operating systems and office programs leave among a user's files."""
    return any(
        (part.startswith((".", "~$")) and part != "..") or part.lower() in _SYSTEM_LITTER
        for part in parts
    )


def as_path(name: str) -> PurePosixPath:
    return PurePosixPath(os.fsencode(name).decode(errors="replace").replace("\\", "/"))
