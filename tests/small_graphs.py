"""Graphs of pixels that a dense solver can check."""

from drawn_meals import draw_meal
from foodseg.vision.graphs import Cues
from foodseg.vision.regions import resized

MILD = Cues(
    median=3, blur=0.5, lightness=0.5, colour=6, distance=4, contour=6, alpha=0.1, radius=1.5
)


def small_meal(seed=0):
    return resized(draw_meal(seed)[0], 42, 56)
