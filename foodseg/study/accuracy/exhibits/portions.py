"""Estimated against weighed."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from foodseg.formats import charts
from foodseg.names import counted
from foodseg.store.amounts import portion_model
from foodseg.store.database import reading
from foodseg.study.access.rights import (
    VIEWER,
    study_for,
)
from foodseg.study.accuracy.exhibits import Exhibit

QUANTITIES = {"Mass": "g", "Energy": "kcal"}
METHODS = {"learned": "Learned, cross-validated", "untrained": "Untrained"}


@dataclass(frozen=True)
class WeighedCheck:
    """From the latest learning of portions. No estimate is by a model that saw its participant."""

    table: pd.DataFrame  # a row for each photo, quantity and method with both figures

    @classmethod
    def of(cls, study: str) -> "WeighedCheck | None":
        with reading() as session:
            model = portion_model(session, study_for(session, study, VIEWER).id)
            checks = model.checks if model else []
        rows = [
            (check["photo"], check["food"], quantity, method, check["weighed"][n], check[key][n])
            for check in checks
            for n, quantity in enumerate(QUANTITIES)
            for key, method in METHODS.items()
        ]
        columns = ["Photo", "Heaviest food", "Quantity", "Method", "Weighed", "Estimated"]
        return cls(pd.DataFrame(rows, columns=columns).dropna()) if rows else None

    def summary(self) -> Exhibit:
        return Exhibit(
            "Estimated against weighed",
            "The error is the mean gap for a whole photo, and the bias its mean with signs, both "
            "in per cent of the mean weighed amount.",
            _errors(self.table, ["Quantity", "Method"]),
        )

    def bland_altman(self, quantity: str, method: str) -> Exhibit:
        part, unit = self._part(quantity, method), QUANTITIES[quantity]
        x, y = f"Mean of the two ({unit})", f"Estimated less weighed ({unit})"
        gaps = part["Estimated"] - part["Weighed"]
        table = part[["Photo", "Weighed", "Estimated"]].assign(
            **{x: part["Weighed"] + gaps / 2, y: gaps}
        )
        levels = gaps.mean() + 1.96 * np.nan_to_num(gaps.std()) * np.array([-1, 0, 1])
        low, bias, high = (f"{level:+,.0f}" for level in levels)
        return Exhibit(
            f"Bland-Altman plot of {quantity.lower()}",
            f"Each dot is one of {counted(len(part), 'photo')} ({method.lower()}); the lines are "
            f"the mean error ({bias} {unit}) and its limits of agreement ({low} to {high})."
            if len(part)
            else "No photo has both figures.",
            table.round(1),
            partial(charts.scatter, table, x, y, "Photo", levels.tolist()),
        )

    def by_food(self, quantity: str, method: str) -> Exhibit:
        table = _errors(self._part(quantity, method), ["Heaviest food"])
        return Exhibit(
            f"Error of {quantity.lower()} by food",
            "Photos are grouped by their heaviest weighed food, the commonest first.",
            table.sort_values("Photos", ascending=False, kind="stable"),
        )

    def _part(self, quantity: str, method: str) -> pd.DataFrame:
        return self.table[(self.table["Quantity"] == quantity) & (self.table["Method"] == method)]


def _errors(table: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    gaps = table["Estimated"] - table["Weighed"]
    groups = table.assign(Error=gaps.abs(), Bias=gaps).groupby(by, sort=False)
    means = groups[["Weighed", "Error", "Bias"]].mean().astype(float)
    shares = 100 * means[["Error", "Bias"]].div(
        means["Weighed"].where(means["Weighed"] > 0), axis=0
    )
    columns = [groups.size().rename("Photos"), means["Weighed"].rename("Mean weighed"), shares]
    return pd.concat(columns, axis=1).round(1).reset_index()
