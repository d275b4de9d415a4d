"""Work on the things that fit into one batch together."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

from foodseg.vision.regions import resized

Thing = TypeVar("Thing")
Result = TypeVar("Result")

_THREADS = 8
_threads = cache(ThreadPoolExecutor)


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


def on_host(
    work: Callable[[Thing], Result], things: Iterable[Thing], device: torch.device
) -> list[Result]:
    """OpenCV's or NumPy's part. A GPU leaves the cores free, so there it runs on threads."""
    return list(map(work, things) if device.type == "cpu" else _threads(_THREADS).map(work, things))


def as_pixels(
    pictures: Sequence[np.ndarray], height: int, width: int, device: torch.device
) -> Tensor:
    """Each (H, W, 3) uint8 RGB picture at one size: (B, 3, height, width) in 0..1."""
    shape = len(pictures), height, width, 3
    batch = torch.empty(shape, dtype=torch.uint8, pin_memory=device.type == "cuda")
    places = batch.numpy()
    on_host(
        lambda n: np.copyto(places[n], resized(pictures[n], height, width)),
        range(len(places)),
        device,
    )
    return batch.to(device, non_blocking=True).permute(0, 3, 1, 2).contiguous().float().div_(255)


def as_arrays(tensors: Sequence[Tensor]) -> list[np.ndarray]:
    """Copies that do not block go to pinned memory, several times as fast."""
    copies = [each.to("cpu", non_blocking=True) for each in tensors]
    if tensors[0].is_cuda:
        torch.cuda.current_stream().synchronize()
    return [each.numpy() for each in copies]
