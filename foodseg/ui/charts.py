"""Plotly figures."""

from html import escape

import numpy as np
import plotly.graph_objects as go

from foodseg.names import shortened
from foodseg.study.evaluation import Evaluation

_MOST_NUMBERED = 25  # classes; with more, the cells are too small for their figures


def confusion_matrix(evaluation: Evaluation) -> go.Figure:
    """A row for each class in the truth; a column for those and then for other predictions."""
    confusion = evaluation.confusion
    rows = np.flatnonzero(confusion.true_pixels)
    columns = np.concatenate([rows, np.flatnonzero(confusion.true_pixels == 0)])
    shares = 100 * confusion.row_shares[np.ix_(rows, columns)]
    # Plotly reads tags in its text.
    names = [escape(evaluation.class_names[column], quote=False) for column in columns]
    ticks = [escape(shortened(evaluation.class_names[c]), quote=False) for c in columns]
    heat = go.Heatmap(
        z=np.where(shares >= 0.05, shares, np.nan),
        zmin=0,
        zmax=100,
        colorscale=[(0, "#E3F0F9"), (0.2, "#9CCBEA"), (1, "#004C78")],
        colorbar={"ticksuffix": "%", "thickness": 12, "len": 0.6},
        xgap=1,
        ygap=1,
        text=[[f"{share:.0f}" if share >= 0.5 else "" for share in row] for row in shares],
        texttemplate="%{text}" if len(columns) <= _MOST_NUMBERED else None,
        hovertext=[
            [f"of {true} was called {said}" for said in names] for true in names[: len(rows)]
        ],
        hovertemplate="%{z:.1f}% %{hovertext}<extra></extra>",
        hoverongaps=False,
    )
    axis = {
        "showgrid": True,
        "zeroline": False,
        "automargin": True,
        "ticktext": ticks,
        "tickmode": "array",
    }
    figure = go.Figure(heat)
    figure.update_xaxes(axis, title="Called", tickvals=list(range(len(columns))), tickangle=-50)
    figure.update_yaxes(axis, title="Truly", tickvals=list(range(len(rows))), autorange="reversed")
    row_height = 30 if len(rows) <= _MOST_NUMBERED else 17
    return figure.update_layout(height=220 + row_height * len(rows), margin={"t": 10})
