"""What every kind of annotation comes to: one photo's foods, and a way to paint their mask."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import PurePosixPath

import numpy as np

from foodseg.errors import FoodsegError
from foodseg.formats.food_lists import ListedFood
from foodseg.formats.photos import MAX_PIXELS

Size = tuple[int, int]  # width and height
Classes = dict[int, ListedFood | None]  # by id in the mask; None is the background


@dataclass(frozen=True, eq=False)
class Drawing:
    file: PurePosixPath
    classes: Classes
    # Given the photo's upright size, which only a format without a size of its own uses.
    paint: Callable[[Size], np.ndarray]
    photo: PurePosixPath | None = None  # as the file names it, if it does


def stated_size(width: object, height: object, otherwise: Size) -> Size:
    if not (width and height):
        return otherwise
    size = int(str(width)), int(str(height))
    if min(size) < 1 or size[0] * size[1] > MAX_PIXELS:
        raise FoodsegError(f"It gives the photo's size as {size[0]}×{size[1]} pixels.")
    return size


@contextmanager
def understood_as(kind: str) -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise FoodsegError(f"It is not valid {kind}: {error} is missing.") from None
    except (TypeError, ValueError, IndexError, AttributeError, OverflowError) as error:
        raise FoodsegError(f"It is not valid {kind}: {error}.") from None
