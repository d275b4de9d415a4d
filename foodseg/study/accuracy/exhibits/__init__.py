"""The charts and tables that the accuracy page and the report both show."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from foodseg.formats.tables import frame_csv


@dataclass(frozen=True)
class Exhibit:
    title: str
    reading: str  # one plain sentence on how to read it
    table: pd.DataFrame  # shares are in per cent; a missing value is no data
    draw: Callable[[], go.Figure] | None = None  # None for a table alone

    @property
    def file_name(self) -> str:
        return "-".join(re.findall(r"\w+", self.title.lower())) + ".csv"

    def csv(self) -> bytes:
        return frame_csv(self.table)


def shares(fractions: np.ndarray) -> np.ndarray:
    return np.round(100 * fractions, 1)
