"""Choose the device and the fastest number format that it has."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F

from foodseg.errors import FoodsegError
from foodseg.vision.weights import read_card

PRECISIONS = ("float32", "bfloat16", "float16", "int8")
_MIDDLE = torch.tensor(128.5)
_HALVES = {"bfloat16": torch.bfloat16, "float16": torch.float16}


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    precision: str

    @classmethod
    def detect(cls) -> "Hardware":
        device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        precision = os.environ.get("FOODSEG_PRECISION") or _fastest_precision(device)
        if precision not in PRECISIONS:
            raise FoodsegError(f"FOODSEG_PRECISION must be one of {', '.join(PRECISIONS)}.")
        if precision == "int8" and (device.type != "cpu" or not _has_int8_kernels()):
            raise FoodsegError("FOODSEG_PRECISION=int8 needs an x86 processor and no GPU.")
        # Once glibc has freed a block this large, it reuses smaller ones without page faults.
        torch.empty(31 << 20, dtype=torch.uint8)
        return cls(device, precision)

    @property
    def name(self) -> str:
        on_gpu = self.device.type == "cuda"
        return torch.cuda.get_device_name() if on_gpu else f"CPU, {torch.get_num_threads()} threads"

    def settings(self, *models: str) -> dict[str, str]:
        """For a run's record, with the pretrained models that it uses."""
        weights = {card.hub_id: card.revision for card in map(read_card, models)}
        return {"device": self.device.type, "precision": self.precision, **weights}

    def linear(self, weight: Tensor, bias: Tensor) -> Callable[[Tensor], Tensor]:
        """A frozen linear layer in this precision. It may give half precision."""
        if self.precision == "int8":
            return _Int8Linear(weight, bias)
        kind = _HALVES.get(self.precision, torch.float32)
        weight, bias = weight.to(kind), bias.to(kind)
        return lambda tokens: F.linear(tokens.to(kind), weight, bias)

    def autocast(self) -> AbstractContextManager[object]:
        half = _HALVES.get(self.precision)
        return torch.autocast(self.device.type, half, enabled=half is not None)


def _fastest_precision(device: torch.device) -> str:
    if device.type == "cuda":
        return "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float16"
    features = torch.cpu.get_capabilities()
    if features.get("avx512_bf16") or features.get("amx_bf16"):
        return "bfloat16"
    return "int8" if _has_int8_kernels() else "float32"


def _has_int8_kernels() -> bool:
    return torch.backends.mkldnn.is_available() and bool(torch.cpu.get_capabilities().get("avx2"))


class _Int8Linear:
    """Scales each token on its own, so that a few huge tokens do not flatten the others."""

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        # Seven bits, because AVX2 adds pairs of products in 16 bits and would saturate.
        self.scales = weight.abs().amax(dim=1).clamp(min=1e-12) / 63
        rounded = (weight / self.scales[:, None]).round_().to(torch.int8)
        self.packed = torch.ops.onednn.qlinear_prepack(rounded, None)
        self.zero_points = torch.zeros(len(weight), dtype=torch.long)
        self.bias = bias

    def __call__(self, tokens: Tensor) -> Tensor:
        peak = torch.maximum(tokens.amax(-1, keepdim=True), -tokens.amin(-1, keepdim=True))
        step = peak.clamp_(min=1e-12) / 127
        rounded = torch.addcmul(_MIDDLE, tokens, step.reciprocal()).to(torch.uint8)
        weights = self.packed, self.scales, self.zero_points
        product = torch.ops.onednn.qlinear_pointwise(
            rounded, 1.0, 128, *weights, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(self.bias, product, step, out=product)
