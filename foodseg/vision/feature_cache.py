"""What an engine has worked out of each training photo, kept on disk for the next training."""

import io
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from foodseg.formats.output_folders import write_whole
from foodseg.locations import PRIVATE
from foodseg.progress import Progress, tracked
from foodseg.vision.prediction import Example


def studied(
    examples: Sequence[Example],
    study: Callable[[np.ndarray], np.ndarray],
    cache: Path,
    progress: Progress,
) -> list[Path]:
    """For each example, a .npy file of what `study` makes of its photo."""
    cache.mkdir(parents=True, exist_ok=True)
    files = [cache / f"{example.key}.npy" for example in examples]
    for example, file in zip(tracked(examples, "Studying photos", progress), files, strict=True):
        if not file.exists():
            buffer = io.BytesIO()
            np.save(buffer, study(example.photo()))
            write_whole(file, buffer.getvalue(), PRIVATE)
    return files
