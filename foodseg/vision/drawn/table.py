"""A table on which meals are drawn from above, with exact masks. The demo and the tests use it."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from foodseg.vision.marker import SQUARES

Colour = tuple[int, int, int]
Point = tuple[int, int]


@dataclass(frozen=True)
class DrawnFood:
    """Sizes are in pixels."""

    name: str
    colour: Colour
    axes: tuple[int, int]  # half the length and breadth of one piece
    pieces: int = 220
    scatter: int = 52  # of their centres
    squareness: float = 2  # 2 for an ellipse
    core: Colour | None = None
    core_size: float = 0.8
    stripes: Colour | None = None
    bend: float = 0  # along a piece, in radians
    gloss: float = 0.3
    grams_a_cm2: float = 1.3


class Table:
    def __init__(self, size: Point, colour: Colour, rng: np.random.Generator) -> None:
        self.photo = np.full((*size[::-1], 3), colour, np.uint8)
        self.mask = np.zeros(size[::-1], np.uint8)
        self._pieces, self._count = np.zeros(size[::-1], np.int32), 0
        self._height, self._gloss = np.zeros((2, *size[::-1]), np.float32)
        self._rng = rng

    def cloth(self) -> None:
        """Woven, with broad stripes one way or both."""
        down, across = np.indices(self.mask.shape, np.float32)
        turn, period = self._rng.uniform(-0.4, 0.4), self._rng.uniform(9, 22)
        u, v = (
            across * np.cos(turn) + down * np.sin(turn),
            down * np.cos(turn) - across * np.sin(turn),
        )
        stripes = np.tanh(6 * np.sin(u / period)) + self._rng.integers(2) * np.tanh(
            6 * np.sin(v / period)
        )
        weave = np.sin(1.9 * u) * np.sin(1.9 * v)
        self.photo[:] = (self.photo * (1 + 0.09 * stripes + 0.05 * weave)[..., None]).clip(0, 255)

    def plate(self, centre: Point, radius: int, rim: Colour = (215, 215, 212)) -> None:
        well = round(0.9 * radius)
        cv2.circle(self.photo, centre, radius, rim, -1, cv2.LINE_AA)
        cv2.circle(self.photo, centre, well, (238, 238, 235), -1, cv2.LINE_AA)
        down, across = np.indices(self.mask.shape, np.float32)
        out = np.hypot(across - centre[0], down - centre[1]) / radius
        self._height[:] = np.interp(out, (0.74, 0.9, 0.985, 1.005), (3, 10, 11, 0))
        self._gloss[out < 1] = 0.1

    def fork(self, x: int, y: int) -> None:
        """Upright, with its neck at that point."""
        shape = np.zeros_like(self.mask)
        cv2.fillPoly(
            shape,
            [np.array([(-3, 0), (3, 0), (9, 150), (0, 158), (-9, 150)]) + np.array((x, y))],
            255,
        )
        cv2.ellipse(shape, (x, y - 22), (15, 26), 0, 0, 180, 255, -1)
        for tine in (-13, -4, 4, 13):
            cv2.line(shape, (x + tine, y - 22), (x + tine, y - 72), 255, 3)
        self.photo[shape > 0], self._gloss[shape > 0] = (176, 180, 186), 0.8
        self._height += 1.6 * np.sqrt(cv2.distanceTransform(shape, cv2.DIST_L2, 3))

    def marker(self, centre: Point, square: float) -> None:
        board = np.pad(np.indices(SQUARES[::-1]).sum(axis=0) % 2, 1, constant_values=1)
        card = np.kron(board * 205 + 28, np.ones((16, 16))).astype(np.uint8)
        middle = (card.shape[1] - 1) / 2, (card.shape[0] - 1) / 2
        move = cv2.getRotationMatrix2D(middle, self._rng.uniform(80, 100), square / 16)
        move[:, 2] += np.subtract(centre, middle)
        cv2.warpAffine(
            np.dstack([card] * 3),
            move,
            self.mask.shape[::-1],
            self.photo,
            borderMode=cv2.BORDER_TRANSPARENT,
        )

    def serve(self, number: int, food: DrawnFood, centre: np.ndarray, left: float = 1) -> None:
        """`left` is roughly the share that has not been eaten."""
        for _ in range(food.pieces):
            offset = (
                food.scatter
                * np.sqrt(self._rng.random())
                * direction(self._rng.uniform(0, 2 * np.pi))
            )
            turn, lit = self._rng.uniform(0, 180), self._rng.uniform(0.8, 1.1)
            if left and (food.pieces == 1 or offset[0] <= (2 * left - 1) * food.scatter):
                self._piece(
                    number,
                    food,
                    (centre + offset).astype(int),
                    turn,
                    lit,
                    left if food.pieces == 1 else 1,
                )

    def light(self) -> None:
        """From the upper left, with shadows, highlights and grain."""
        cross = np.ones((2, 2), np.uint8)
        pieces = self._pieces.astype(np.float32)
        within = ((cv2.dilate(pieces, cross) == cv2.erode(pieces, cross)) & (self.mask > 0)).view(
            np.uint8
        )
        food = (self.mask > 0).astype(np.float32)
        inset = cv2.distanceTransform(within, cv2.DIST_L2, 3)
        rough = _blurred(self._rng.standard_normal(food.shape, np.float32), 1.6) * food
        height = (
            self._height
            + 6 * np.tanh(np.sqrt(inset) / 3)
            + 9 * _blurred(food, 7) * food
            + 1.1 * rough
        )
        down, across = np.gradient(_blurred(height, 0.9))
        length = np.sqrt(1 + down**2 + across**2)
        facing = (0.84 + 0.38 * (across + down)) / length
        shadow = (np.roll(_blurred(height, 4), (6, 6), (0, 1)) - height).clip(0, 7) / 7
        shine = ((0.95 + 0.22 * (across + down)) / length).clip(0) ** 60 * self._gloss
        lit = self.photo * ((0.52 + 0.56 * facing + 0.12 * rough) * (1 - 0.3 * shadow))[..., None]
        lit += (130 * shine + 1.5 * self._rng.standard_normal(food.shape, np.float32))[..., None]
        self.photo[:] = lit.clip(0, 255)

    def _piece(
        self, number: int, food: DrawnFood, at: np.ndarray, turn: float, lit: float, left: float
    ) -> None:
        def paint(
            picture: np.ndarray,
            colour: Any,
            size: float = 1,
            line: int = -1,
            smooth: int = cv2.LINE_AA,
        ) -> None:
            if food.squareness == 2 and not food.bend and left == 1:
                axes = [round(size * half) for half in food.axes]
                cv2.ellipse(picture, at.tolist(), axes, turn, 0, 360, colour, line, smooth)
            else:
                cv2.drawContours(picture, [placed(size * _outline(food))], 0, colour, line, smooth)

        def placed(points: np.ndarray) -> np.ndarray:
            along, aside = np.minimum(points[:, 0], (2 * left - 1) * food.axes[0]), points[:, 1]
            if food.bend:
                radius = 2 * food.axes[0] / food.bend
                along, aside = (radius + aside) * direction(along / radius - np.pi / 2) + np.array(
                    [[0], [0.7 * radius]]
                )
            forward = direction(np.radians(turn))
            return (
                (at + np.outer(along, forward) + np.outer(aside, (-forward[1], forward[0])))
                .round()
                .astype(np.int32)
            )

        colour = np.multiply(food.colour, lit)
        paint(self.photo, colour.tolist())
        if food.core:
            paint(self.photo, food.core, food.core_size)
        for x in np.linspace(-0.75, 0.75, 8) * food.axes[0] if food.stripes else ():
            ends = np.array([(x - 6, -0.8 * food.axes[1]), (x + 5, 0), (x - 3, 0.8 * food.axes[1])])
            cv2.polylines(self.photo, [placed(ends)], False, food.stripes or (), 2, cv2.LINE_AA)
        paint(self.photo, (0.6 * colour).tolist(), line=1)
        self._count += 1
        for picture, value in (
            (self.mask, number),
            (self._pieces, self._count),
            (self._gloss, food.gloss),
        ):
            paint(picture, value, smooth=cv2.LINE_8)


def direction(angle: Any) -> np.ndarray:
    return np.array([np.cos(angle), np.sin(angle)])


def _outline(food: DrawnFood) -> np.ndarray:
    """(N, 2) points of a slightly uneven superellipse."""
    angles = np.linspace(0, 2 * np.pi, 64)
    unit = direction(angles).T
    if food.bend:  # it needs points all along its sides
        return np.column_stack([unit[:, 0], np.sign(unit[:, 1])]) * food.axes
    uneven = 1 + 0.03 * np.sin(5 * angles) + 0.03 * np.cos(3 * angles)
    return np.sign(unit) * np.abs(unit) ** (2 / food.squareness) * food.axes * uneven[:, None]


def _blurred(values: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(values, (0, 0), sigma)
