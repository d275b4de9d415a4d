"""The cam-ncut engine's steps as pictures."""

from dataclasses import replace
from functools import cache

import numpy as np

from foodseg.formats.diagrams import draw_heat, draw_points, draw_tiles, draw_tints
from foodseg.vision.engines.cam_ncut.seeds import BACKGROUND, FOREGROUND, UNKNOWN
from foodseg.vision.engines.cam_ncut.steps import Steps
from foodseg.vision.stages import MOST_VECTORS, SEEDS, Knobs, Stage


class CamWorkings:
    def __init__(self, steps: Steps) -> None:
        self._steps = steps
        self._priors = steps.priors or [steps.prior(int(steps.chances.argmax()))]
        self.foods = [steps.numbers[prior.column] for prior in self._priors]
        for count in (Knobs.vectors, MOST_VECTORS):  # as analysis does; then for the slider
            steps.modes(count)
        self._of_food, self._eigenvectors = cache(self._draw_food), cache(self._draw_eigenvectors)

    def stages(self, knobs: Knobs) -> list[Stage]:
        steps, shown = self._steps, min(knobs.food, len(self._priors) - 1)
        prior, (height, width) = self._priors[shown], steps.small.shape[:2]
        priors, followed = steps.priors, prior.seeds
        if knobs.seed:
            x, y = (
                min(int(at * side), side - 1)
                for at, side in zip(knobs.seed, (width, height), strict=True)
            )
            followed = np.array([y * width + x])
            priors = [replace(prior, seeds=followed)]
        points = (np.column_stack([followed % width, followed // width]) + 0.5) / (width, height)
        cuts = [steps.cut(each.seeds, knobs) for each in priors]
        return [
            *self._of_food(shown),
            Stage(
                SEEDS,
                "Points on a grid over the foreground steer the cut; click to put one elsewhere.",
                draw_points(steps.photo, points),
            ),
            self._eigenvectors(knobs.vectors),
            Stage(
                "Biased cut",
                "The eigenvectors are mixed as far as each agrees with the seeds; yellow is near.",
                draw_heat(steps.photo, steps.cut(followed, knobs)),
            ),
            Stage(
                "Result",
                "Each food keeps the pixels where its cut passes the threshold.",
                steps.prediction(priors, cuts, knobs.threshold),
            ),
        ]

    def _draw_food(self, shown: int) -> list[Stage]:
        photo, prior = self._steps.photo, self._priors[shown]
        colours = {BACKGROUND: "#1B1F5E", UNKNOWN: "#888888", FOREGROUND: "#F0E442"}
        return [
            Stage(
                "Class activation map",
                "Yellow is where the network, which never saw an outline, finds this food.",
                draw_heat(photo, prior.cam),
            ),
            Stage(
                "Propagated belief",
                "The map is averaged over superpixels of three sizes, and so spreads along edges.",
                draw_heat(photo, prior.belief),
            ),
            Stage(
                "Trimap",
                "Three Gaussians sort it into food (yellow), unknown and background (blue).",
                draw_tints(photo, [(prior.trimap == n, colour) for n, colour in colours.items()]),
            ),
        ]

    def _draw_eigenvectors(self, count: int) -> Stage:
        vectors = self._steps.modes(count)[1][:, 1:].T.contiguous().cpu().numpy()
        return Stage(
            "Eigenvectors",
            "These are the cheapest ways to cut the photo's pixels, whatever the food.",
            draw_tiles(self._steps.photo, vectors.reshape(-1, *self._steps.small.shape[:2])),
        )
