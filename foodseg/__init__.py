"""foodseg finds and names the foods in meal photos. docs/python.md describes this API."""

import importlib
from typing import TYPE_CHECKING, Any

from foodseg.errors import FoodsegError

if TYPE_CHECKING:
    from foodseg.study.accuracy.report import write_report
    from foodseg.study.accuracy.scoring import evaluate
    from foodseg.study.analysis import analyze
    from foodseg.study.backups.archiving import backup
    from foodseg.study.backups.checking import check
    from foodseg.study.backups.restoring import restore
    from foodseg.study.demo.making import demo
    from foodseg.study.exporting import export
    from foodseg.study.importing import import_folder
    from foodseg.study.intake.exporting import export_intake
    from foodseg.study.intake.settings import change_settings
    from foodseg.study.intake.tables import import_nutrients
    from foodseg.study.privacy import withdraw
    from foodseg.study.segmenting import segment
    from foodseg.study.training import train

__version__ = "0.3.0"
__all__ = [
    "FoodsegError",
    "analyze",
    "backup",
    "change_settings",
    "check",
    "demo",
    "evaluate",
    "export",
    "export_intake",
    "import_folder",
    "import_nutrients",
    "restore",
    "segment",
    "train",
    "withdraw",
    "write_report",
]

_MODULES = {
    "analyze": "analysis",
    "backup": "backups.archiving",
    "check": "backups.checking",
    "demo": "demo.making",
    "restore": "backups.restoring",
    "withdraw": "privacy",
    "evaluate": "accuracy.scoring",
    "export": "exporting",
    "import_folder": "importing",
    "change_settings": "intake.settings",
    "export_intake": "intake.exporting",
    "import_nutrients": "intake.tables",
    "segment": "segmenting",
    "train": "training",
    "write_report": "accuracy.report",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `--help` is quick and `foodseg.vision` needs no database."""
    if name not in _MODULES:
        raise AttributeError(f"module 'foodseg' has no attribute '{name}'")
    return getattr(importlib.import_module(f"foodseg.study.{_MODULES[name]}"), name)
