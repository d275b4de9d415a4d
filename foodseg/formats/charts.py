"""Tables in, Plotly figures out. Values are in per cent, unless a chart says otherwise."""

from collections.abc import Sequence
from html import escape
from typing import Any
from unicodedata import east_asian_width

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from foodseg.names import shortened

LOW, HIGH = "95% from", "95% to"  # the columns of an interval
_COLOURS = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#888888"
_SYMBOLS = "circle", "square", "diamond", "triangle-up", "x"
_BLUES = [(0, "#E3F0F9"), (0.2, "#9CCBEA"), (1, "#004C78")]
_GUIDE = {"color": "#999999", "dash": "dot", "width": 1}
_MOST_NUMBERED = 30  # columns; with more, the cells are too small for their figures


def matrix(cells: pd.DataFrame, rows: Sequence[str], columns: Sequence[str]) -> go.Figure:
    """From `row`, `column`, `share`, `text` and `hover`. A click selects a cell by its index."""
    shares = np.full((len(rows), len(columns)), np.nan, np.float32)
    shares[cells["row"], cells["column"]] = cells["share"]
    roomy = len(columns) <= _MOST_NUMBERED
    heat = {
        "type": "heatmap",
        "z": shares,
        "zmin": 0,
        "zmax": 100,
        "colorscale": _BLUES,
        "colorbar": {"ticksuffix": "%", "thickness": 10, "len": 230, "lenmode": "pixels"},
        "xgap": int(roomy),
        "ygap": int(roomy),
        "hoverinfo": "skip",
    }
    # A heat map reports no clicks, so unseen markers lie over it.
    targets = {
        "type": "scatter",
        "x": cells["column"],
        "y": cells["row"],
        "mode": "markers+text" if roomy else "markers",
        "marker": {"symbol": "square", "size": 22 if roomy else 8, "color": "rgba(0,0,0,0)"},
        "text": cells["text"],
        "textfont": {"size": 11, "color": np.where(cells["share"] > 50, "white", "black")},
        "hovertext": _texts(cells["hover"]),
        "hoverinfo": "text",
        "hoverlabel": {"bgcolor": "white", "font": {"color": "black"}},
    }
    size = 12 if roomy else 9
    below = _room_for(columns, size) + 35
    figure = _figure(
        [heat, targets],
        below + 10 + max(len(rows) * (24 if roomy else 12), 240),
        _named_axis(columns, size) | {"title": "Called", "tickangle": -50 if roomy else -90},
        _named_axis(rows, size, downwards=True) | {"title": "Truly"},
    )
    return figure.update_layout(margin={"l": _room_for(rows, size) + 35, "r": 70, "b": below})


def dots(table: pd.DataFrame, label: str, value: str, series: str | None = None) -> go.Figure:
    """A row for each label, with its value as a dot and any interval as a line."""
    labels = list(dict.fromkeys(table[label]))
    row_of = {name: row for row, name in enumerate(labels)}
    parts = _series(table, series)
    traces = [
        {
            **style,
            "mode": "markers",
            "x": part[value],
            "y": part[label].map(row_of) + 0.22 * (n - (len(parts) - 1) / 2),
            "error_x": _whiskers(part, value),
            "hovertext": _texts(part[label]),
            "hovertemplate": "%{hovertext}: %{x:.1f}%<extra></extra>",
        }
        for n, (style, part) in enumerate(parts)
    ]
    height = 100 + len(labels) * (12 + 9 * len(parts))
    names = _named_axis(labels, 12, downwards=True)
    figure = _figure(traces, height, _share_axis(value) | {"side": "top"}, names)
    return figure.update_layout(margin={"l": _room_for(labels, 12), "t": 50})


def lines(
    table: pd.DataFrame,
    x: str,
    y: str,
    hover: str,
    series: str | None = None,
    diagonal: bool = False,
    counted: bool = False,
) -> go.Figure:
    """`y` against `x`, which is a share too unless it is `counted`."""
    traces = [
        {
            **style,
            "mode": "lines+markers",
            "x": part[x],
            "y": part[y],
            "error_y": _whiskers(part, y),
            "hovertext": _texts([f"{hover}: {each}" for each in part[hover]]),
            "hovertemplate": "%{x}, %{y:.1f}%<br>%{hovertext}<extra></extra>",
        }
        for style, part in _series(table, series)
    ]
    figure = _figure(traces, 400, {"title": x} if counted else _share_axis(x), _share_axis(y))
    if diagonal:
        figure.add_shape(type="line", x0=0, y0=0, x1=100, y1=100, line=_GUIDE)
    return figure


def scatter(table: pd.DataFrame, x: str, y: str, hover: str, levels: Sequence[float]) -> go.Figure:
    """In any units, with a guide at each level."""
    ((style, _),) = _series(table, None)
    points = {"mode": "markers", "x": table[x], "y": table[y], "hovertext": _texts(table[hover])}
    figure = _figure([style | points], 400, {"title": x}, {"title": y})
    for level in levels:
        figure.add_shape(type="line", xref="paper", x0=0, x1=1, y0=level, y1=level, line=_GUIDE)
    return figure


def bars(table: pd.DataFrame, label: str, value: str, series: str) -> go.Figure:
    """In any unit, stacked."""
    labels = list(dict.fromkeys(table[label]))
    traces = [
        {
            "type": "bar",
            "name": style["name"],
            "marker": style["line"],
            "width": 0.7 * min(len(labels) / 6, 1),
            "x": part[label].map(labels.index),
            "y": part[value],
        }
        for style, part in _series(table, series)
    ]
    figure = _figure(
        traces,
        340,
        _named_axis(labels, 11) | {"automargin": True, "showgrid": False},
        {"title": value},
    )
    return figure.update_layout(barmode="stack")


def _figure(
    traces: list[dict[str, Any]], height: int, x: dict[str, Any], y: dict[str, Any]
) -> go.Figure:
    axis = {"automargin": True, "zeroline": False, "showgrid": True, "gridcolor": "#8888882E"}
    layout = {
        "height": height,
        "xaxis": axis | x,
        "yaxis": axis | y,
        "margin": {"t": 10, "r": 10, "b": 10, "l": 10},
        "hovermode": "closest",
        "dragmode": "zoom",
        "showlegend": any(trace.get("name") for trace in traces),
        "legend": {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom"},
    }
    return go.Figure(traces, layout)


def _series(table: pd.DataFrame, column: str | None) -> list[tuple[dict[str, Any], pd.DataFrame]]:
    parts = table.groupby(column, sort=False) if column else [("", table)]
    return [
        (
            {
                "type": "scatter",
                "name": _texts([shortened(name, 60)])[0],
                "marker": {"size": 7, "symbol": _SYMBOLS[n % len(_SYMBOLS)]},
                "line": {"color": _COLOURS[n % len(_COLOURS)]},
            },
            part,
        )
        for n, (name, part) in enumerate(parts)
    ]


def _whiskers(table: pd.DataFrame, value: str) -> dict[str, Any] | None:
    if LOW not in table:
        return None
    low, middle, high = (table[column].astype(float) for column in (LOW, value, HIGH))
    return {"array": high - middle, "arrayminus": middle - low, "width": 0, "thickness": 1.5}


def _share_axis(title: str) -> dict[str, Any]:
    return {"title": title, "range": [-2, 102], "ticksuffix": "%"}


def _named_axis(names: Sequence[str], size: int, downwards: bool = False) -> dict[str, Any]:
    """By position, since Plotly would take names such as 007 for numbers."""
    return {
        "tickvals": list(range(len(names))),
        "ticktext": _texts([shortened(name) for name in names]),
        "tickfont": {"size": size},
        "automargin": False,  # which draws everything twice more
        "range": [-0.5, len(names) - 0.5][:: -1 if downwards else 1],
    }


def _room_for(names: Sequence[str], size: int) -> int:
    """Pixels. Chinese characters are twice as wide as letters."""
    widths = (sum(1 + (east_asian_width(c) == "W") for c in shortened(name)) for name in names)
    return round(0.56 * size * max(widths, default=0)) + 12


def _texts(texts: Sequence[str]) -> list[str]:
    """Plotly reads tags in its text."""
    return [escape(text, quote=False) for text in texts]
