"""The charts and tables that the accuracy page and the report both show."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from foodseg.formats.tables import frame_csv
from foodseg.study.access.rights import allow_export


@dataclass(frozen=True)
class Exhibit:
    title: str
    reading: str  # one plain sentence on how to read it
    table: pd.DataFrame  # shares are in per cent; a missing value is no data
    draw: Callable[[], go.Figure] | None = None  # None for a table alone

    @property
    def file_name(self) -> str:
        return "-".join(re.findall(r"\w+", self.title.lower())) + ".csv"

    def csv(self, study: str) -> bytes:
        allow_export(study, "a table of results")
        return frame_csv(self.table)


def shares(fractions: np.ndarray) -> np.ndarray:
    return np.round(100 * fractions, 1)
