"""Many photos' tallies, summed by any grouping of the photos."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from foodseg.metrics.confusion import Confusion
from foodseg.metrics.outlines import THRESHOLDS
from foodseg.metrics.tally import LAYOUTS, Tally
from foodseg.metrics.totals import Totals


class Scores:
    """`pixels`, `items` and `foods` hold every photo's rows; `pixel_photo` and so on say whose."""

    def __init__(self, tallies: Sequence[Tally]) -> None:
        self.photos = len(tallies)
        pixels, items, foods, regions = (
            _joined([tally[part] for tally in tallies], layout)
            for part, layout in enumerate(LAYOUTS)
        )
        self.pixels, self.pixel_photo = pixels
        self.items, self.item_photo = items
        self.foods, self.food_photo = foods
        self.regions = regions[0].reshape(-1, len(THRESHOLDS))
        self.classes = np.union1d([0], self.foods["food"])  # the K of each `Totals`

    @cached_property
    def total(self) -> Totals:
        return self.as_totals(self._counts.sum(axis=0))

    def totals_by(self, groups: np.ndarray) -> Totals:
        """(G, K) counts, from each photo's group, numbered from 0."""
        return self.as_totals(self.counts_by(groups).toarray())

    def counts_by(self, groups: np.ndarray) -> sparse.csr_array:
        """A row a group. `as_totals` reads any weighted sum of the rows."""
        shape = int(groups.max(initial=-1)) + 1, self.photos
        members = np.ones(self.photos), (groups, np.arange(self.photos))
        return sparse.csr_array(members, shape) @ self._counts

    def as_totals(self, counts: np.ndarray) -> Totals:
        return Totals(*np.split(counts, len(Totals._fields), axis=-1))

    def pairs(self, by_items: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """The photo, true class, said class and count of each pair in each photo."""
        if by_items:
            once = ~self.items["repeat"]
            items = self.items[once]
            return self.item_photo[once], items["true"], items["said"], np.ones(len(items))
        return self.pixel_photo, self.pixels["true"], self.pixels["said"], self.pixels["count"]

    def confusion(self, by_items: bool, merged: np.ndarray) -> Confusion:
        """`merged` gives each food's number the class that it is counted under."""
        _, true, said, counts = self.pairs(by_items)
        return Confusion.summed(merged[true], merged[said], counts)

    def disputes(self) -> list[tuple[int, int, int]]:
        """(photo, true food, said food) of each item that was misnamed, the surest first."""
        true, said = self.items["true"], self.items["said"]
        rows = np.flatnonzero((true > 0) & (said > 0) & (true != said) & ~self.items["repeat"])
        rows = rows[np.argsort(-self.items["confidence"][rows], kind="stable")]
        return [(int(self.item_photo[n]), int(true[n]), int(said[n])) for n in rows]

    def by_photo(self) -> Totals:
        """(photos, 2) counts, with all foods as one class: enough for the pooled figures."""
        is_food = np.eye(2)[np.minimum(self.classes, 1)]
        return self.as_totals(self._counts @ np.kron(np.eye(len(Totals._fields)), is_food))

    @cached_property
    def _counts(self) -> sparse.csr_array:
        """A row a photo; a column for each class of each field of `Totals`."""
        entries = []
        for by_items in (False, True):
            photo, true, said, counts = self.pairs(by_items)
            entries += [
                (photo, true, counts * (true == said)),
                (photo, true, counts),
                (photo, said, counts),
            ]
        rank = self.foods["rank"]
        edges = (self.foods[name] for name in Totals._fields[-4:])
        entries += [(self.food_photo, self.foods["food"], n) for n in (rank == 1, rank > 0, *edges)]
        position = np.zeros(self.classes[-1] + 1, np.intp)
        position[self.classes] = np.arange(len(self.classes))
        shape = self.photos, len(self.classes)
        blocks = [
            sparse.csr_array((counts.astype(float), (photo, position[food])), shape)
            for photo, food, counts in entries
        ]
        return sparse.hstack(blocks, format="csr")


def _joined(parts: list[bytes], layout: np.dtype) -> tuple[np.ndarray, np.ndarray]:
    lengths = np.fromiter(map(len, parts), np.intp, len(parts)) // layout.itemsize
    return np.frombuffer(b"".join(parts), layout), np.repeat(np.arange(len(parts)), lengths)
