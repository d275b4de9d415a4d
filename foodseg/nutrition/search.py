"""Find foods by what someone types, despite typos, accents and word order."""

import re
import unicodedata
from collections.abc import Collection, Sequence

import numpy as np

from foodseg import names

_LEAST_WORD_SCORE = 0.72
_PREFIX_SCORE, _SYNONYM_SCORE = 0.9, 0.85
_LINKS = {"with", "and", "or", "of", "in", "on", "the", "from", "made"}
# USDA's ways of saying that a food is the plain one.
_UNSPECIFIED = re.compile(r",? (NFS|NS as to [^,]*|plain$)")


class FoodIndex:
    def __init__(
        self, labels: Sequence[str], synonyms: Sequence[str] = (), favoured: Collection[int] = ()
    ) -> None:
        """`favoured` are the positions of everyday foods, which win close calls."""
        plain = [_UNSPECIFIED.sub("", label) for label in labels]
        parts = [
            (food, word, weight, 1.0 if is_head else 0.35 * (weight == 1))
            for food, label in enumerate(plain)
            for text, weight, is_head in (
                (label.partition(",")[0], 1, True),
                (label.partition(",")[2], 1, False),
                (synonyms[food] if synonyms else "", _SYNONYM_SCORE, False),
            )
            for word in _words(text)
        ]
        self._vocabulary = sorted({word for _, word, _, _ in parts})
        number_of = {word: number for number, word in enumerate(self._vocabulary)}
        self._food = np.array([part[0] for part in parts], np.intp)
        self._word = np.array([number_of[part[1]] for part in parts], np.intp)
        self._weight, self._cost = (np.array([part[n] for part in parts]) for n in (2, 3))
        self._bonus = np.array(
            [0.02 * (a != b) - 1e-5 * len(a) for a, b in zip(labels, plain, strict=True)]
        )
        self._bonus[list(favoured)] += 0.02

    def find(self, typed: str, most: int, least: float = 0.65) -> list[int]:
        """Positions, best first, of the foods that hold at least that share of the words."""
        words = _words(typed[: names.MAX_NAME_LENGTH])
        if not words or not self._vocabulary:
            return []
        likeness = np.array([self._likeness(word) for word in words])[:, self._word]
        best = np.zeros((len(words), len(self._bonus)))
        for row, scores in zip(best, likeness * self._weight, strict=True):
            np.maximum.at(row, self._food, scores)
        covered = best.mean(axis=0)
        unasked = np.bincount(self._food, self._cost * (likeness.max(axis=0) == 0), len(covered))
        order = np.argsort(0.07 * unasked - covered - self._bonus, kind="stable")
        return order[covered[order] >= least][:most].tolist()

    def _likeness(self, word: str) -> np.ndarray:
        from rapidfuzz import fuzz, process  # it would hold up the first page

        starts = [each[: len(word)] for each in self._vocabulary]
        whole, begun = (
            process.cdist([word], each, scorer=fuzz.ratio)[0] / 100
            for each in (self._vocabulary, starts)
        )
        scores = np.maximum(whole, _PREFIX_SCORE * begun)
        return scores * (scores >= _LEAST_WORD_SCORE)


def _words(text: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", text.casefold())
    words = re.findall(r"\w+", re.sub("[\u0300-\u036f]", "", letters))
    singular = (
        re.sub(r"(?<=\w\w)(ies|(?<=o)es|(?<!s)s|y)$", "", word)
        for word in words
        if word not in _LINKS
    )
    return list(singular) or words
