"""The charts and tables that the accuracy page and the report both show."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from foodseg.formats.tables import csv_bytes


@dataclass(frozen=True)
class Exhibit:
    title: str
    reading: str  # one plain sentence on how to read it
    table: pd.DataFrame  # shares are in per cent; a missing value is no data
    draw: Callable[[], go.Figure] | None = None  # None for a table alone

    @property
    def file_name(self) -> str:
        return "-".join(self.title.lower().replace(",", "").split()) + ".csv"

    def csv(self) -> bytes:
        cells = self.table.astype(object).where(self.table.notna(), None)
        return csv_bytes(list(cells.columns), cells.itertuples(index=False))


def shares(fractions: np.ndarray) -> np.ndarray:
    return np.round(100 * fractions, 1)
