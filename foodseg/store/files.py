"""Photo files beside the database: upright JPEGs without tags, named by the original's hash."""

from pathlib import Path

import numpy as np
from PIL import Image

from foodseg.errors import FoodsegError
from foodseg.formats.output_folders import write_whole
from foodseg.formats.photos import decode_photo, encode_jpeg, reduced_size
from foodseg.locations import data_folder, home

THUMBNAIL_SIDE = 400
GONE = "Its file is gone from the data folder; import it again."


def save_photo(sha256: str, image: Image.Image) -> None:
    size = reduced_size(image.size, THUMBNAIL_SIDE)
    thumbnail = image.resize(size, Image.Resampling.HAMMING, reducing_gap=1.5)
    for kind, picture, quality in (("thumbnails", thumbnail, 85), ("photos", image, 95)):
        data_folder(kind)
        file = _file(kind, sha256)
        file.parent.mkdir(exist_ok=True)
        write_whole(file, encode_jpeg(picture, quality))


def has_photo(sha256: str) -> bool:
    return all(_file(kind, sha256).exists() for kind in ("photos", "thumbnails"))


def load_photo(sha256: str, longest_side: int) -> np.ndarray:
    """(H, W, 3) uint8 RGB."""
    data = photo_bytes(sha256, "thumbnails" if longest_side <= THUMBNAIL_SIDE else "photos")
    return np.asarray(decode_photo(data, longest_side).image)


def photo_bytes(sha256: str, kind: str = "photos") -> bytes:
    try:
        return _file(kind, sha256).read_bytes()
    except FileNotFoundError:
        raise FoodsegError(GONE) from None


def feature_cache(engine: str, version: int) -> Path:
    """Where an engine may keep files whose names start with a photo's hash."""
    return data_folder("features", f"{engine}-{version}")


def delete_photos(hashes: set[str]) -> None:
    for sha256 in hashes:
        _file("photos", sha256).unlink(missing_ok=True)
        _file("thumbnails", sha256).unlink(missing_ok=True)
    for cached in home().glob("features/*/*"):
        if cached.stem in hashes:
            cached.unlink(missing_ok=True)


def _file(kind: str, sha256: str) -> Path:
    return home() / kind / sha256[:2] / f"{sha256}.jpg"
