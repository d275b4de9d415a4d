"""The multilevel engine's steps as pictures."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from foodseg.formats.diagrams import draw_segments, draw_tints
from foodseg.names import counted
from foodseg.vision.engines.multilevel.steps import Steps
from foodseg.vision.engines.multilevel.voting import Votes
from foodseg.vision.stages import Knobs, Stage


class MultilevelWorkings:
    foods: Sequence[int] = ()

    def __init__(self, steps: Steps) -> None:
        self._steps = steps

    def stages(self, knobs: Knobs) -> list[Stage]:
        single = self._steps.single_votes(knobs.segments)
        return [
            *self._regions,
            Stage(
                "One hypothesis",
                "Normalized Cuts divide each region; tiny segments and plain cloth are rejected.",
                self._drawn(single),
            ),
            Stage(
                "Its names",
                "Ten channels of colour, texture and local features vote on each segment's food.",
                self._steps.prediction(single),
            ),
            *self._iterations,
        ]

    @cached_property
    def _regions(self) -> list[Stage]:
        photo, found = self._steps.photo, self._steps.saliency
        numbered = sum((n * each for n, each in enumerate(found.regions, 1)), 0 * found.marker)
        return [
            Stage(
                "Cloth and edges",
                "Blue is the commonest colour, taken for the cloth; yellow are the strong edges.",
                draw_tints(photo, [(~found.off_colour, "#0072B2"), (found.edges, "#F0E442")]),
            ),
            Stage(
                "Salient regions",
                "What remains is kept if its edges run in all directions; a marker (red) is not.",
                draw_tints(draw_segments(photo, numbered), [(found.marker, "#D55E00")]),
            ),
        ]

    @cached_property
    def _iterations(self) -> list[Stage]:
        histories = self._steps.histories()
        last = max(map(len, histories), default=1)
        stages = []
        for number in range(1, last + 1):
            votes = [history[:number][-1] for history in histories]
            segments = counted(sum(len(v.hypotheses[-1].confidences) for v in votes), "segment")
            title, sentence = f"Votes after cut {number}", f"This cut's {segments} add their votes."
            if number == last:
                title = "Result"
                sentence = f"After cut {number}, with {segments}, further cuts would change little."
            stages.append(Stage(title, sentence, self._steps.prediction(votes)))
        return stages

    def _drawn(self, votes: Sequence[Votes]) -> np.ndarray:
        whole = np.zeros(self._steps.photo.shape[:2], np.intp)
        for cuts, each in zip(self._steps.cuts, votes, strict=True):
            np.copyto(whole[cuts.window], each.pieces + whole.max(), where=each.pieces > 0)
        return draw_segments(self._steps.photo, whole)
