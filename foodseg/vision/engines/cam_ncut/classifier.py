"""What `cam-ncut` learns from the foods that each photo is said to show, and how that is stored."""

from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load, save
from torch import Tensor
from torch.nn import functional as F

from foodseg.errors import FoodsegError
from foodseg.progress import Progress, tracked
from foodseg.vision.backbones.vgg import Vgg
from foodseg.vision.engines.cam_ncut.network import BEST_POOLING, Gmap, Head
from foodseg.vision.feature_cache import studied
from foodseg.vision.prediction import Example

_PHOTOS_A_STEP = 16
_EPOCHS, _FEWEST_STEPS = 10, 300
_RATE, _TRUNK_RATE = 2e-3, 2e-5


@dataclass(frozen=True)
class Classifier:
    numbers: list[int]  # the foods
    several: bool  # whether a photo may show several, or none
    head: Head
    trunk: dict[str, Tensor]  # VGG-16's weights, if they were tuned

    def chances(self, features: Tensor) -> Tensor:
        """Of each food, in one photo."""
        logits = self.head(features)
        return logits.sigmoid() if self.several else logits.softmax(dim=0)

    def to_bytes(self) -> bytes:
        tensors = {
            "numbers": torch.tensor(self.numbers),
            "several": torch.tensor(self.several),
            "pooling": torch.tensor(astuple(self.head.pooling)),
            **self.head.state_dict(),
            **self.trunk,
        }
        return save({name: tensor.cpu().contiguous() for name, tensor in tensors.items()})

    @classmethod
    def from_bytes(cls, data: bytes, device: torch.device) -> "Classifier":
        tensors = load(data)
        numbers, several = tensors.pop("numbers").tolist(), bool(tensors.pop("several"))
        head = Head(len(numbers), Gmap(*tensors.pop("pooling").tolist()))
        head.load_state_dict({name: tensors.pop(name) for name in head.state_dict()})
        return cls(numbers, several, head.to(device).eval().requires_grad_(False), tensors)


def learn(
    examples: Sequence[Example],
    vgg: Vgg,
    cache: Path,
    progress: Progress,
    tune_trunk: bool = False,
    pooling: Gmap = BEST_POOLING,
    seed: int = 0,
    steps: int | None = None,
) -> Classifier:
    """With `tune_trunk`, `vgg` is changed. Without, its output is worked out once and cached."""
    lists = [example.numbers() for example in examples]
    numbers = sorted(set().union(*lists))
    if not numbers:
        raise FoodsegError("The photos are said to show no food, so there is nothing to learn.")
    several = any(len(foods) != 1 for foods in lists)
    device = next(vgg.parameters()).device
    targets = torch.tensor(
        [[n in foods for n in numbers] for foods in lists], device=device
    ).float()
    features_of = _fresh(examples, vgg) if tune_trunk else _cached(examples, vgg, cache, progress)
    steps = steps or max(_EPOCHS * len(examples) // _PHOTOS_A_STEP, _FEWEST_STEPS)
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        head = Head(len(numbers), pooling).to(device)
        head.classify.bias.data = targets.mean(dim=0).logit(1e-2) * several
        groups = [
            {"params": head.parameters()},
            {"params": vgg.requires_grad_(tune_trunk).parameters()},
        ]
        optimiser = torch.optim.AdamW(groups, weight_decay=0.05, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, [_RATE, _TRUNK_RATE], steps)
        for drawn in tracked(_batches(len(examples), steps), "Learning foods", progress):
            logits = torch.stack([head(features) for features in features_of(drawn)])
            loss_of = F.binary_cross_entropy_with_logits if several else F.cross_entropy
            optimiser.zero_grad()
            loss_of(logits, targets[drawn]).backward()
            optimiser.step()
            schedule.step()
    trunk = vgg.requires_grad_(False).state_dict() if tune_trunk else {}
    return Classifier(numbers, several, head.eval().requires_grad_(False), trunk)


def _batches(examples: int, steps: int) -> list[list[int]]:
    size = min(_PHOTOS_A_STEP, examples)
    epochs = [torch.randperm(examples) for _ in range(steps * size // examples + 1)]
    return torch.cat(epochs)[: steps * size].view(steps, size).tolist()


def _cached(
    examples: Sequence[Example], vgg: Vgg, cache: Path, progress: Progress
) -> Callable[[list[int]], list[Tensor]]:
    files = studied(examples, lambda photo: vgg([photo])[0].half().cpu().numpy(), cache, progress)
    device = next(vgg.parameters()).device
    return lambda drawn: [torch.from_numpy(np.load(files[n])).to(device).float() for n in drawn]


def _fresh(examples: Sequence[Example], vgg: Vgg) -> Callable[[list[int]], list[Tensor]]:
    """Half of the photos are mirrored."""
    return lambda drawn: vgg(
        [examples[n].photo()[:, :: 1 if torch.rand(()) < 0.5 else -1] for n in drawn]
    )
