"""The confusion matrix, and the photos behind each of its cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from foodseg import names
from foodseg.formats import charts
from foodseg.metrics.confusion import Confusion
from foodseg.store.tallies import TruePhoto
from foodseg.study.accuracy.evaluation import Evaluation
from foodseg.study.accuracy.exhibits import Exhibit, shares
from foodseg.study.food_lists import group_of

READABLE = 24  # classes
_SMALLEST_SHARE = 0.005  # of a row's pixels; less is drawn as empty
_OTHERS = "(other foods)"


@dataclass(frozen=True)
class Cell:
    true: int  # positions in `MixUps.classes`
    said: int
    title: str


class MixUps:
    def __init__(
        self, evaluation: Evaluation, by_items: bool, by_group: bool, shown: Sequence[str] = ()
    ) -> None:
        """Of the foods or groups in `shown`, if it names any; the others are taken together."""
        self._evaluation, self._by_items, self._by_group = evaluation, by_items, by_group
        numbers = evaluation.scores.classes[1:].tolist()
        foods = [evaluation.known_foods[number] for number in numbers]
        places = [(group_of(food), food.name) for food in foods]
        labels = [group or name if by_group else name for group, name in places]
        in_order = sorted(zip(places, labels, strict=True), key=_by_group_then_name)
        kept = [label for _, label in in_order if not shown or label in shown]
        self.classes = [names.BACKGROUND, *dict.fromkeys(kept)]
        position = {label: n for n, label in enumerate(self.classes) if n}
        self._merged = np.zeros(max(numbers, default=0) + 1, np.intp)
        self._merged[numbers] = [position.get(label, len(self.classes)) for label in labels]
        self._others = len(self.classes)
        self.classes.append(_OTHERS)

    @cached_property
    def confusion(self) -> Confusion:
        return self._evaluation.scores.confusion(self._by_items, self._merged)

    def most_confused(self, most: int = READABLE) -> list[str]:
        """The classes in the largest mix-ups, then those that are most often missed."""
        table = self.confusion
        wrong = np.flatnonzero(table.true != table.said)
        between_foods = (table.true > 0) & (table.said > 0)
        order = wrong[np.argsort(-(table.row_shares * (0.2 + between_foods))[wrong], kind="stable")]
        involved = np.column_stack([table.true[order], table.said[order]]).ravel().tolist()
        ranked = dict.fromkeys([*involved, *range(self._others)])
        return [self.classes[n] for n in ranked if n][:most]

    @cached_property
    def drawn(self) -> np.ndarray:
        """Indices into `confusion`, in the order of the chart's points."""
        table = self.confusion
        visible = self._by_items | (table.row_shares >= _SMALLEST_SHARE)
        return np.flatnonzero(visible & (table.true != self._others))

    def cell(self, point: int) -> Cell:
        index = self.drawn[point]
        true, said = int(self.confusion.true[index]), int(self.confusion.said[index])
        return Cell(true, said, self._in_words(true, said))

    def largest_mix_ups(self, most: int) -> list[Cell]:
        table, drawn = self.confusion, self.drawn
        order = np.argsort(-table.row_shares[drawn], kind="stable")
        wrong = order[(table.true != table.said)[drawn][order]]
        return [self.cell(point) for point in wrong[:most]]

    def photos_of(self, cell: Cell) -> list[TruePhoto]:
        """First those in which it is the largest share of the true class."""
        photo, true, said, counts = self._evaluation.scores.pairs(self._by_items)
        in_row = self._merged[true] == cell.true
        in_cell = in_row & (self._merged[said] == cell.said)
        part, whole = (np.bincount(photo, counts * rows) for rows in (in_cell, in_row))
        rows = np.flatnonzero(part)
        order = rows[np.argsort(-part[rows] / whole[rows], kind="stable")]
        scored = self._evaluation.sample.scored
        return [scored[row] for row in self._evaluation.sample.once_each(order)]

    def exhibit(self) -> Exhibit:
        table, unit = self.confusion, "Items" if self._by_items else "Pixels"
        data = pd.DataFrame(
            {
                "Truly": [self._row_name(n) for n in table.true],
                "Called": [self._column_name(n) for n in table.said],
                unit: table.counts,
                "Share of the row": shares(table.row_shares),
            }
        )
        kind = "group" if self._by_group else "food"
        reading = (
            f"Each row counts what a {kind}'s true items were called, or that they were missed; "
            "the diagonal is right, and the top row is items that match nothing true."
            if self._by_items
            else f"Each row shows what a {kind}'s true area was called, in per cent; the diagonal "
            "is right."
        )
        return Exhibit(f"Confusion of {kind}s by {unit.lower()}", reading, data, self._draw)

    def _draw(self) -> charts.go.Figure:
        table, drawn = self.confusion, self.drawn
        true, said, share = table.true[drawn], table.said[drawn], 100 * table.row_shares[drawn]
        rows = np.unique(true)
        columns = np.concatenate([np.union1d(rows, [0]), np.setdiff1d(said, [0, *rows])])
        texts = table.counts[drawn] if self._by_items else np.maximum(share.round(), 1).astype(int)
        cells = pd.DataFrame(
            {
                "row": np.searchsorted(rows, true),
                "column": pd.Index(columns).get_indexer(said),
                "share": share,
                "text": texts.astype(str),
                "hover": [
                    f"{self._in_words(*pair)}: {part:.1f}%"
                    for *pair, part in zip(true.tolist(), said.tolist(), share, strict=True)
                ],
            }
        )
        labels = [self._row_name(n) for n in rows], [self._column_name(n) for n in columns]
        return charts.matrix(cells, *labels)

    def _row_name(self, position: int) -> str:
        return "(spurious)" if self._by_items and not position else self.classes[position]

    def _column_name(self, position: int) -> str:
        return "(missed)" if self._by_items and not position else self.classes[position]

    def _in_words(self, true: int, said: int) -> str:
        if self._by_items and not (true and said):
            return f"{'Missed' if true else 'Spurious'} {self.classes[true or said]}"
        if true == said:
            return f"{self.classes[true]}, rightly named"
        return f"{self.classes[true]} called {self.classes[said]}"


def _by_group_then_name(entry: tuple[tuple[str, str], str]) -> tuple[object, ...]:
    (group, name), _ = entry
    return not group, names.key(group), names.natural_key(name)
