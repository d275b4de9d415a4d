"""DeepLabV3+ (Chen et al., 2018) on ResNet-50, with every layer tuned on a study's masks."""

import math
import time
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import ResNetModel

from foodseg.vision.backbones.patches import standardised
from foodseg.vision.hardware import Hardware
from foodseg.vision.prediction import Example
from foodseg.vision.regions import resized

WIDTH, HEIGHT = 384, 288
BATCH = 6
_RATES = 12, 24, 36
_BACKBONE_RATE, _HEAD_RATE = 3e-4, 2e-3
_BACKGROUND_WEIGHT = 0.2  # most pixels are background, and mIoU counts each food alike


class DeepLab(nn.Module):
    def __init__(self, classes: int) -> None:
        super().__init__()
        self.backbone = ResNetModel.from_pretrained("microsoft/resnet-50")
        for layer in self.backbone.encoder.stages[3].modules():  # an output stride of 16
            if isinstance(layer, nn.Conv2d):
                layer.stride = 1, 1
                if layer.kernel_size == (3, 3):
                    layer.dilation = layer.padding = 2, 2
        self.pyramid = nn.ModuleList([_block(2048, 256), *(_block(2048, 256, r) for r in _RATES)])
        self.whole = nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Conv2d(2048, 256, 1), nn.ReLU())
        self.join = nn.Sequential(_block(1280, 256), nn.Dropout(0.1), _block(256, 256, 1))
        self.fine = _block(256, 48)
        self.decide = nn.Sequential(_block(304, 256, 1), nn.Conv2d(256, classes, 1))

    def forward(self, pixels: Tensor) -> Tensor:
        """(B, H, W, 3) RGB in 0..1 to (B, classes, H/4, W/4) logits."""
        pixels = standardised(pixels.permute(0, 3, 1, 2))
        _, fine, _, _, deep = self.backbone(pixels, output_hidden_states=True).hidden_states
        branches = [branch(deep) for branch in self.pyramid]
        joined = self.join(torch.cat([*branches, self.whole(deep).expand_as(branches[0])], dim=1))
        joined = F.interpolate(joined, fine.shape[2:], mode="bilinear")
        return self.decide(torch.cat([joined, self.fine(fine)], dim=1))

    @torch.inference_mode()
    def label(self, photos: Sequence[np.ndarray], hardware: Hardware) -> list[np.ndarray]:
        """Each photo's class ids, at its own size."""
        batch = torch.from_numpy(np.stack([resized(photo, HEIGHT, WIDTH) for photo in photos]))
        with hardware.autocast():
            logits = self(batch.to(hardware.device) / 255)
        small = F.interpolate(logits, (HEIGHT, WIDTH), mode="bilinear").max(dim=1).indices
        return [
            cv2.resize(labels, photo.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
            for labels, photo in zip(small.byte().cpu().numpy(), photos, strict=True)
        ]


def trained(
    examples: Sequence[Example], classes: int, epochs: int, hardware: Hardware, saved: Path
) -> tuple[DeepLab, float]:
    """The network, and the processor seconds that it took. It carries on from `saved`."""
    torch.manual_seed(0)
    network = DeepLab(classes).to(hardware.device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    head = [p for name, p in network.named_parameters() if not name.startswith("backbone")]
    groups = [{"params": list(network.backbone.parameters())}, {"params": head}]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.01, fused=True)
    steps = math.ceil(epochs * len(examples) / BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, [_BACKBONE_RATE, _HEAD_RATE], steps, pct_start=0.1
    )
    parts: list[nn.Module | torch.optim.AdamW | torch.optim.lr_scheduler.OneCycleLR]
    parts, first, seconds = [network, optimiser, schedule], 0, 0.0
    if saved.exists():
        first, seconds, *states = torch.load(saved, weights_only=True)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    pairs = [(each.photo(), each.mask()) for each in examples if each.mask and first < steps]
    orders = (np.random.default_rng(n).permutation(len(pairs)) for n in range(epochs + 1))
    order = np.concatenate(list(orders))
    weights = torch.tensor([_BACKGROUND_WEIGHT, *[1] * (classes - 1)], device=hardware.device)
    for step in range(first, steps):
        began, rng = time.process_time(), np.random.default_rng(step)
        views = [_varied(*pairs[n], rng) for n in order[step * BATCH : (step + 1) * BATCH]]
        pixels, masks = (
            torch.from_numpy(np.stack(each)).to(hardware.device)
            for each in zip(*views, strict=True)
        )
        with hardware.autocast():
            logits = network(pixels)
        optimiser.zero_grad()
        F.cross_entropy(logits.float(), masks.long(), weights).backward()
        optimiser.step()
        schedule.step()
        seconds += time.process_time() - began
        if step % 25 == 24 or step == steps - 1:
            torch.save([step + 1, seconds, *(part.state_dict() for part in parts)], saved)
    return network.eval(), seconds


def _block(inputs: int, outputs: int, dilation: int = 0) -> nn.Module:
    """A 1×1 convolution or, with a dilation, a separable 3×3 one."""
    spread = [
        nn.Conv2d(inputs, inputs, 3, padding=dilation, dilation=dilation, groups=inputs, bias=False)
        for _ in range(bool(dilation))
    ]
    mix = nn.Conv2d(inputs, outputs, 1, bias=False)
    return nn.Sequential(*spread, mix, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def _varied(
    photo: np.ndarray, mask: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Flipped, turned, zoomed and lit at random. The mask comes at the logits' size."""
    flips = tuple(np.flatnonzero(rng.random(2) < 0.5).tolist())
    move = cv2.getRotationMatrix2D(
        (WIDTH / 2, HEIGHT / 2), rng.uniform(-15, 15), rng.uniform(0.85, 1.2)
    )
    photo, mask = (np.ascontiguousarray(np.flip(each, flips)) for each in (photo, mask))
    mask = cv2.resize(mask, (WIDTH, HEIGHT), interpolation=cv2.INTER_NEAREST_EXACT)
    photo = cv2.warpAffine(resized(photo, HEIGHT, WIDTH), move, (WIDTH, HEIGHT))
    mask = cv2.warpAffine(mask, move, (WIDTH, HEIGHT), flags=cv2.INTER_NEAREST)
    light = rng.uniform(0.8, 1.2) * rng.uniform(0.95, 1.05, 3) / 255
    return (photo * light).clip(0, 1).astype(np.float32), mask[2::4, 2::4]
