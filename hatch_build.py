"""Carry the dashboard, migrations and model cards inside the wheel's one package."""

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

BUNDLED = ("app.py", ".streamlit", "pages", "db", "models")


class BundleHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict) -> None:
        # An editable install reads them from the checkout, where copies would go stale.
        if version != "editable":
            build_data["force_include"].update({name: f"foodseg/{name}" for name in BUNDLED})
