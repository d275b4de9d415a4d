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

    def attention(self, heads: Tensor, bias: Tensor | None) -> Tensor:
        """(3, B, heads, N, C) queries, keys and values to (B, heads, N, C)."""
        if self.device.type == "cuda" or not self._half or _has("amx_bf16"):
            query, key, value = heads
            return F.scaled_dot_product_attention(
                query, key, value, None if bias is None else bias.to(query)
            )
        # PyTorch's fused kernel gains from bfloat16 only with AMX; plain products always do.
        query, key, value = heads.to(self._half, memory_format=torch.contiguous_format)
        scores = (query * query.shape[-1] ** -0.5) @ key.mT
        return ((scores if bias is None else scores.add_(bias)).softmax(dim=-1) @ value).to(heads)

    def autocast(self, learning: bool = False) -> AbstractContextManager[object]:
        """Gradients are too small for float16, so learning takes bfloat16 or float32."""
        enabled = self._half == torch.bfloat16 if learning else self._half is not None
        return torch.autocast(self.device.type, self._half, enabled=enabled)

    @property
    def _half(self) -> torch.dtype | None:
        """int8 is for linear layers alone. The rest takes bfloat16 if the processor has it."""
        if self.precision == "int8" and _has("avx512_bf16"):
            return torch.bfloat16
        return _HALVES.get(self.precision)


def _fastest_precision(device: torch.device) -> str:
    if device.type == "cuda":
        return "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float16"
    if _has("amx_bf16"):
        return "bfloat16"
    return "int8" if _has_int8_kernels() else "float32"


def _has_int8_kernels() -> bool:
    return torch.backends.mkldnn.is_available() and _has("avx2")


def _has(instructions: str) -> bool:
    return bool(torch.cpu.get_capabilities().get(instructions))


class _Int8Linear:
    """Scales each token on its own, so that a few huge tokens do not flatten the others."""

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        # Without VNNI, pairs of products are added in 16 bits, and eight would saturate that.
        largest = 127 if _has("avx512_vnni") else 63
        self.scales = weight.abs().amax(dim=1).clamp(min=1e-12) / largest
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
