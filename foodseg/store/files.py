"""Photo files beside the database: upright JPEGs without tags, named by the original's hash."""

import math
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from foodseg.errors import FoodsegError
from foodseg.formats.output_folders import write_whole
from foodseg.formats.photos import decode_photo, encode_jpeg, reduced_size
from foodseg.locations import PRIVATE, data_folder, home

THUMBNAIL_SIDE = 400
KINDS = "thumbnails", "photos"
GONE = "Its file is gone from the data folder; import it again."


def save_photo(
    sha256: str, image: Image.Image, blacked_out: Sequence[Sequence[float]] = ()
) -> None:
    """`blacked_out` are left, top, right and bottom, as shares of the photo's sides."""
    for box in blacked_out:
        left, top, right, bottom = np.multiply(box, image.size * 2)
        image.paste(0, (math.floor(left), math.floor(top), math.ceil(right), math.ceil(bottom)))
    size = reduced_size(image.size, THUMBNAIL_SIDE)
    thumbnail = image.resize(size, Image.Resampling.HAMMING, reducing_gap=1.5)
    for kind, picture, quality in zip(KINDS, (thumbnail, image), (85, 95), strict=True):
        store_file(kind, sha256, encode_jpeg(picture, quality))


def black_out(sha256: str, boxes: Sequence[Sequence[float]]) -> None:
    save_photo(sha256, decode_photo(photo_bytes(sha256)).image, boxes)
    delete_features({sha256})


def store_file(kind: str, sha256: str, data: bytes) -> None:
    data_folder(kind, sha256[:2])
    write_whole(file_of(kind, sha256), data, PRIVATE)


def has_photo(sha256: str) -> bool:
    return all(file_of(kind, sha256).exists() for kind in KINDS)


def load_photo(sha256: str, longest_side: int) -> np.ndarray:
    """(H, W, 3) uint8 RGB."""
    data = photo_bytes(sha256, "thumbnails" if longest_side <= THUMBNAIL_SIDE else "photos")
    return np.asarray(decode_photo(data, longest_side).image)


def photo_bytes(sha256: str, kind: str = "photos") -> bytes:
    try:
        return file_of(kind, sha256).read_bytes()
    except FileNotFoundError:
        raise FoodsegError(GONE) from None


def fault_of(sha256: str) -> str | None:
    """Why a photo's files cannot be used, if they cannot."""
    for kind in KINDS:
        try:
            decode_photo(photo_bytes(sha256, kind), 64)
        except FoodsegError as error:
            file = file_of(kind, sha256)
            return (
                f"{file} is damaged; delete it and import again." if file.exists() else f"{error}"
            )
    return None


def feature_cache(engine: str, version: int) -> Path:
    """Where an engine may keep files whose names start with a photo's hash."""
    return data_folder("features", f"{engine}-{version}")


def delete_photos(hashes: Collection[str]) -> None:
    for sha256 in hashes:
        for kind in KINDS:
            file_of(kind, sha256).unlink(missing_ok=True)
    delete_features(hashes)


def delete_features(hashes: Collection[str]) -> None:
    for folder in home().glob("features/*"):
        for sha256 in hashes:
            (folder / f"{sha256}.npy").unlink(missing_ok=True)


def every_file() -> Iterator[Path]:
    """Each is named by its photo's hash, unless its writing was cut short."""
    for kind in (*KINDS, "features"):
        yield from home().glob(f"{kind}/*/*")


def file_of(kind: str, sha256: str) -> Path:
    return home() / kind / sha256[:2] / f"{sha256}.jpg"
