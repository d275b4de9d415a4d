"""What `fusion` learns from a study's labelled photos, and how that is stored."""

from dataclasses import asdict, dataclass, fields

import torch
from safetensors.torch import load, save
from torch import Tensor

from foodseg.errors import FoodsegError
from foodseg.progress import Progress, tracked
from foodseg.vision.engines.fusion.appearance import Appearance, PatchSums
from foodseg.vision.engines.fusion.calibration import Calibration, SeenMeal, Trial, calibrate
from foodseg.vision.engines.fusion.focus import Spotter
from foodseg.vision.engines.fusion.lessons import VIEWS, Lessons
from foodseg.vision.engines.fusion.menus import menu_matrix
from foodseg.vision.engines.fusion.outlines import Outliner, frozen, shipped_outliner, teach
from foodseg.vision.hardware import Hardware

_FOLDS = 4
_MAX_TRIAL_MEALS = 100  # a fold


@dataclass(frozen=True)
class StudyModel:
    outliner: Outliner
    appearance: Appearance
    menus: Tensor
    calibration: Calibration
    spotter: Spotter | None  # None in a model that was stored without one

    @classmethod
    def learn(cls, lessons: Lessons, hardware: Hardware, progress: Progress) -> "StudyModel":
        sums, meals = _summarise(lessons, progress)
        everything = sum(sums, PatchSums())
        if not everything.foods:
            raise FoodsegError("The labelled photos show no food, so there is nothing to learn.")
        appearance = everything.solve()
        trials = []
        for fold in range(_FOLDS):
            others = sum((sums[other] for other in range(_FOLDS) if other != fold), PatchSums())
            if others.foods:
                without = others.solve()
                served = [meal.numbers for n, meal in enumerate(meals) if n % _FOLDS != fold]
                left_out = meals[fold::_FOLDS]
                spread = left_out[:: len(left_out) // _MAX_TRIAL_MEALS + 1]
                trials.append(Trial(without, menu_matrix(served, without.numbers), spread))

        outliner = shipped_outliner(hardware.device).requires_grad_(True)
        if lessons.outlined:
            steps = min(4 * lessons.outlined, 1200) + 10
            teach(outliner, lessons.outline, lessons.outlined, steps, 3e-3, hardware, progress)
        else:
            steps = min(len(lessons), 200) + 10
            teach(outliner, lessons.own_outline, len(lessons), steps, 1e-3, hardware, progress)
        spotter = Spotter().to(hardware.device)
        teach(
            spotter,
            lessons.surroundings,
            len(lessons),
            min(2 * len(lessons), 300) + 20,
            1e-2,
            hardware,
            progress,
        )
        menus = menu_matrix([meal.numbers for meal in meals], appearance.numbers)
        return cls(
            outliner.requires_grad_(False),
            appearance,
            menus,
            calibrate(trials),
            spotter.requires_grad_(False),
        )

    def to_bytes(self) -> bytes:
        """Safetensors, which holds numbers only: loading it runs no code."""
        parts = {
            "outliner": self.outliner.state_dict(),
            "spotter": self.spotter.state_dict() if self.spotter else {},
            "appearance": {f.name: getattr(self.appearance, f.name) for f in fields(Appearance)},
            "menus": {"matrix": self.menus},
            "calibration": {k: torch.tensor(v) for k, v in asdict(self.calibration).items()},
        }
        return save(
            {
                f"{part}/{name}": tensor.cpu().contiguous()
                for part, tensors in parts.items()
                for name, tensor in tensors.items()
            }
        )

    @classmethod
    def from_bytes(cls, data: bytes, device: torch.device) -> "StudyModel":
        parts: dict[str, dict[str, Tensor]] = {}
        for key, tensor in load(data).items():
            part, name = key.split("/")
            parts.setdefault(part, {})[name] = tensor.to(device)
        return cls(
            frozen(Outliner(), parts["outliner"], device),
            Appearance(**parts["appearance"]),
            parts["menus"]["matrix"],
            Calibration(**{name: float(value) for name, value in parts["calibration"].items()}),
            frozen(Spotter(), parts["spotter"], device) if "spotter" in parts else None,
        )


def _summarise(lessons: Lessons, progress: Progress) -> tuple[list[PatchSums], list[SeenMeal]]:
    """Sum the patches by fold, and note each photo's foods."""
    sums = [PatchSums() for _ in range(_FOLDS)]
    meals = []
    for photo in tracked(range(len(lessons) // VIEWS), "Learning foods", progress):
        views = [lessons.patches(photo * VIEWS + view) for view in range(VIEWS)]
        for number in views[0]:
            sums[photo % _FOLDS].add(number, torch.cat([view[number] for view in views]))
        every = list(views[0].values())
        is_food = torch.tensor([number != 0 for number in views[0]])
        meals.append(
            SeenMeal(
                [number for number in views[0] if number],
                torch.stack([patches.mean(dim=0) for patches in every])[is_food],
                every[0].new_tensor([len(patches) for patches in every])[is_food],
            )
        )
    return sums, meals
