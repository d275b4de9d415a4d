"""Masks as PNG files in which each pixel is a class id."""

import io
from collections.abc import Collection, Sequence

import numpy as np
from PIL import Image

from foodseg import names
from foodseg.errors import FoodsegError
from foodseg.formats.photos import opened_picture


def encode_mask(mask: np.ndarray, palette: dict[int, str] | None = None) -> bytes:
    """Encode (H, W) ids as a PNG of 8 bits a pixel, or 16 if an id is above 255."""
    depth = np.uint8 if mask.max() <= 255 else np.uint16
    image, buffer = Image.fromarray(mask.astype(depth, copy=False)), io.BytesIO()
    if palette is not None and depth is np.uint8:
        image.putpalette(bytes.fromhex("".join(palette.get(n, "#000000")[1:] for n in range(256))))
    image.save(buffer, "PNG", compress_level=3)
    return buffer.getvalue()


def decode_mask(data: bytes) -> np.ndarray:
    """Decode a grey or palette PNG into (H, W) uint8 or uint16 ids."""
    with opened_picture(data, ["PNG"], "a PNG file, which a mask must be") as image:
        mask = np.asarray(image)
    if mask.ndim == 3:
        if mask.shape[2] >= 3 and (mask[..., 1:3] != mask[..., :1]).any():
            raise FoodsegError("It is a colour picture, but classes.csv gives no colours.")
        mask = mask[..., 0]
    return mask.astype(np.uint16 if mask.itemsize > 1 else np.uint8)


def decode_colours(data: bytes) -> np.ndarray | None:
    """(H, W) of 0xRRGGBB, with 0 where the PNG is transparent. None if it is grey."""
    with opened_picture(data, ["PNG"], "a PNG file, which a mask must be") as image:
        if Image.getmodebase(image.mode) == "L" and image.mode != "P":
            return None
        pixels = np.asarray(image.convert("RGBA"))
    return (pixels.view(">u4")[..., 0] >> 8) * (pixels[..., 3] > 0)


def encode_runs(mask: np.ndarray) -> list[int]:
    """Id, length, id, length… row by row, which a browser reads and writes quickly."""
    flat = mask.ravel()
    starts = np.flatnonzero(np.concatenate([[True], flat[1:] != flat[:-1]]))
    return np.column_stack([flat[starts], np.diff(starts, append=len(flat))]).ravel().tolist()


def decode_runs(runs: Sequence[int], size: tuple[int, int]) -> np.ndarray:
    """(height, width) uint8 ids."""
    ids, lengths = runs[::2], runs[1::2]
    if len(runs) % 2 or sum(lengths) != size[0] * size[1] or min(runs) < 0 or max(ids) > 255:
        raise FoodsegError("These outlines do not fit the photo.")
    return np.repeat(np.array(ids, np.uint8), lengths).reshape(size[::-1])


def check_ids(mask: np.ndarray, known: Collection[int]) -> None:
    unknown = [int(i) for i in ids_in(mask) if i not in known]
    if unknown:
        raise FoodsegError(
            f"The mask holds ids that are not among the classes: {names.some_of(unknown)}."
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
