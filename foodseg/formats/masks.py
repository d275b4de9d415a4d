"""Masks as PNG files in which each pixel is a class id."""

import io
from collections.abc import Collection

import numpy as np
from PIL import Image

from foodseg import names
from foodseg.errors import FoodsegError
from foodseg.formats.photos import QUARTER_TURNS, opened_picture, upright


def encode_mask(mask: np.ndarray) -> bytes:
    """Encode (H, W) ids as a grey PNG: 8 bits a pixel, or 16 if an id is above 255."""
    depth = np.uint8 if mask.max() <= 255 else np.uint16
    buffer = io.BytesIO()
    Image.fromarray(mask.astype(depth, copy=False)).save(buffer, "PNG", compress_level=3)
    return buffer.getvalue()


def decode_mask(data: bytes) -> np.ndarray:
    """Decode a grey or palette PNG into (H, W) uint8 or uint16 ids."""
    with opened_picture(data, ["PNG"], "a PNG file, which a mask must be") as image:
        mask = np.asarray(image)
    if mask.ndim == 3:
        if mask.shape[2] >= 3 and (mask[..., 1:3] != mask[..., :1]).any():
            raise FoodsegError("It is a colour picture, but each pixel must be one class id.")
        mask = mask[..., 0]
    return mask.astype(np.uint16 if mask.itemsize > 1 else np.uint8)


def fit_to_photo(mask: np.ndarray, size: tuple[int, int], orientation: int) -> np.ndarray:
    """Return the mask at the photo's upright `size`, turning one that was drawn unturned."""
    height, width = mask.shape
    if (width, height) == size:
        return mask
    if (height, width) == size and orientation in QUARTER_TURNS:
        return np.asarray(upright(Image.fromarray(mask), orientation))
    raise FoodsegError(
        f"The mask is {width}×{height} pixels, but its photo is {size[0]}×{size[1]}."
    )


def check_ids(mask: np.ndarray, known: Collection[int]) -> None:
    unknown = [int(i) for i in ids_in(mask) if i not in known]
    if unknown:
        raise FoodsegError(
            f"The mask holds ids that are not in classes.csv: {names.some_of(unknown)}."
        )


def ids_in(mask: np.ndarray) -> np.ndarray:
    """The ids other than background, ascending."""
    present = np.zeros(int(mask.max()) + 1, bool)
    present[mask] = True
    return np.flatnonzero(present[1:]) + 1


def renumber(mask: np.ndarray, new_ids: dict[int, int]) -> np.ndarray:
    """Replace each id by its entry in `new_ids`, or by 0 if it has none."""
    lookup = np.zeros(max(int(mask.max()), *new_ids, 0) + 1, np.uint16)
    lookup[list(new_ids)] = list(new_ids.values())
    return (lookup.astype(np.uint8) if lookup.max() <= 255 else lookup)[mask]
