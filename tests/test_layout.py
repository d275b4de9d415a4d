"""Imports point one way."""

import ast

import pytest

from support import ROOT, run_python

_BELOW = "foodseg.ui", "foodseg.cli", "streamlit", "benchmarks"
_PLAIN = *_BELOW, "foodseg.study", "foodseg.store", "sqlalchemy"
FORBIDDEN = {
    "app.py": ("foodseg.store", "sqlalchemy"),
    "pages": ("foodseg.store", "sqlalchemy", "numpy"),
    "foodseg/cli.py": ("foodseg.store", "sqlalchemy"),
    "foodseg/ui": ("foodseg.store", "sqlalchemy", "foodseg.cli"),
    "foodseg/study": _BELOW,
    "foodseg/store": (*_BELOW, "foodseg.study"),
    **{f"foodseg/{name}": _PLAIN for name in ("vision", "metrics", "nutrition", "formats")},
}


def imports_of(file):
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield from (
                f"{getattr(node, 'module', '')}.{each.name}".lstrip(".") for each in node.names
            )


@pytest.mark.parametrize("place", FORBIDDEN)
def test_no_layer_imports_one_above_it(place):
    files = [ROOT / place] if place.endswith(".py") else list((ROOT / place).rglob("*.py"))
    assert files
    assert [
        (f.name, name) for f in files for name in imports_of(f) if name.startswith(FORBIDDEN[place])
    ] == []


@pytest.mark.parametrize(
    ("packages", "unwanted"),
    [(["ui", "study"], ["torch"]), (["vision", "metrics"], ["streamlit", "sqlalchemy"])],
)
def test_heavy_libraries_are_not_loaded_on_the_way(packages, unwanted):
    program = f"""
import importlib, pkgutil, sys
for name in {packages}:
    package = importlib.import_module("foodseg." + name)
    for module in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
        importlib.import_module(module.name)
print([name for name in {unwanted} if name in sys.modules])
"""
    assert run_python("-c", program).stdout == "[]\n"
