"""The layout with a folder of photos for each food."""

from collections.abc import Collection, Sequence
from pathlib import PurePosixPath

from foodseg import names


def food_of(photo: PurePosixPath) -> str:
    return names.tidy(photo.parent.name.removesuffix(".zip").replace("_", " "))


def are_food_folders(photos: Sequence[PurePosixPath], everyday: Collection[str]) -> bool:
    """Folders may as well be people or days, so most must have a word of some `everyday` food."""
    folders = {names.key(food_of(photo)) for photo in photos}
    words = {w.rstrip("s") for name in everyday for w in name.split()} - {
        "breakfast",
        "with",
        "and",
    }
    foods = [name for name in folders if words & {word.rstrip("s") for word in name.split()}]
    return len(foods) > 1 and len(foods) > len(folders) / 2
