from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")

# Called with the stage, the steps done and the steps in all. It may raise to stop the work.
Progress = Callable[[str, int, int], object]


def silent(stage: str, done: int, total: int) -> None:
    """The progress callback for callers who want none."""


def tracked(steps: Sequence[T], stage: str, progress: Progress) -> Iterator[T]:
    """Yield each step, reporting it as done when the next is asked for."""
    progress(stage, 0, len(steps))
    for done, step in enumerate(steps, start=1):
        yield step
        progress(stage, done, len(steps))
