"""Work on the things that fit into one batch together."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

Thing = TypeVar("Thing")
Result = TypeVar("Result")


def by_kind(
    things: Sequence[Thing],
    kind: Callable[[Thing], Hashable],
    work: Callable[[list[Thing]], Iterable[Result]],
) -> list[Result]:
    """Do `work` on each group of one kind, and give the results in the things' order."""
    groups = defaultdict(list)
    for index, thing in enumerate(things):
        groups[kind(thing)].append(index)
    results: dict[int, Result] = {}
    for indices in groups.values():
        results.update(zip(indices, work([things[index] for index in indices]), strict=True))
    return [results[index] for index in range(len(things))]
