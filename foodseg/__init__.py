"""foodseg finds and names the foods in meal photos. docs/python.md describes this API."""

import importlib
from typing import TYPE_CHECKING, Any

from foodseg.errors import FoodsegError

if TYPE_CHECKING:
    from foodseg.study.accuracy.report import write_report
    from foodseg.study.accuracy.scoring import evaluate
    from foodseg.study.analysis import analyze
    from foodseg.study.exporting import export
    from foodseg.study.importing import import_folder
    from foodseg.study.segmenting import segment
    from foodseg.study.training import train

__version__ = "0.2.0"
__all__ = [
    "FoodsegError",
    "analyze",
    "evaluate",
    "export",
    "import_folder",
    "segment",
    "train",
    "write_report",
]

_MODULES = {
    "analyze": "analysis",
    "evaluate": "accuracy.scoring",
    "export": "exporting",
    "import_folder": "importing",
    "segment": "segmenting",
    "train": "training",
    "write_report": "accuracy.report",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `--help` is quick and `foodseg.vision` needs no database."""
    if name not in _MODULES:
        raise AttributeError(f"module 'foodseg' has no attribute '{name}'")
    return getattr(importlib.import_module(f"foodseg.study.{_MODULES[name]}"), name)
