"""The layers of a transformer, for inference alone.

Importing the transformers library takes longer than analysing a photo; tests compare the two.
"""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor
from torch.nn import functional as F

from foodseg.vision.hardware import Hardware
from foodseg.vision.weights import damaged

HEAD_WIDTH = 64
EPSILON = 1e-6
Affine = tuple[Tensor, Tensor]  # weight and bias


class Weights:
    def __init__(self, tensors: Mapping[str, Tensor], prefix: str = "") -> None:
        self._tensors, self._prefix = tensors, prefix

    def __getitem__(self, name: str) -> Tensor:
        return self._tensors[self._prefix + name]

    def affine(self, name: str) -> Affine:
        return self[f"{name}.weight"], self[f"{name}.bias"]

    def within(self, name: str) -> "Weights":
        return Weights(self._tensors, f"{self._prefix}{name}.")


@contextmanager
def reading_weights(folder: Path, prefix: str, device: torch.device) -> Iterator[Weights]:
    try:
        with safe_open(folder / "model.safetensors", "pt", str(device)) as file:
            names = [name for name in file.keys() if name.startswith(prefix)]  # noqa: SIM118
            yield Weights({name: file.get_tensor(name) for name in names}, prefix)
    except (OSError, KeyError, SafetensorError) as error:
        raise damaged(folder) from error


def joined(*parts: Affine) -> Affine:
    weights, biases = zip(*parts, strict=True)
    return torch.cat(weights), torch.cat(biases)


def scaled(linear: Affine, by: Tensor) -> Affine:
    return linear[0] * by[:, None], linear[1] * by


def positions_for(learned: Tensor, rows: int, columns: int) -> Tensor:
    """(N, C) embeddings of a square grid, stretched to (rows · columns, C)."""
    square = learned.T.unflatten(1, (math.isqrt(len(learned)), -1))
    return F.interpolate(square[None], (rows, columns), mode="bicubic")[0].flatten(1).T


def normalised(tokens: Tensor, norm: Affine) -> Tensor:
    return F.layer_norm(tokens, tokens.shape[-1:], *norm, EPSILON)


class Block:
    def __init__(
        self,
        hardware: Hardware,
        norms: tuple[Affine, Affine],
        linears: tuple[Affine, ...],
        gelu: str,
    ) -> None:
        """`linears`: queries, keys and values as one; their output; and the two of the MLP."""
        self._norms, self._gelu, self._attention = norms, gelu, hardware.attention
        self._ask, self._tell, self._up, self._down = (hardware.linear(*each) for each in linears)

    def __call__(self, tokens: Tensor, say: Tensor | None = None) -> Tensor:
        """(B, N, C) float32 to the same. `say` is the (B, 1, 1, N) log of each token's weight."""
        heads = self._ask(normalised(tokens, self._norms[0])).unflatten(2, (3, -1, HEAD_WIDTH))
        heard = self._attention(heads.permute(2, 0, 3, 1, 4), say)
        tokens = tokens + self._tell(heard.transpose(1, 2).flatten(2))
        hidden = F.gelu(self._up(normalised(tokens, self._norms[1])), approximate=self._gelu)
        return tokens.add_(self._down(hidden))
