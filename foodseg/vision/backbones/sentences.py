"""SigLIP 2's text model."""

from collections.abc import Sequence
from pathlib import Path

import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional as F

from foodseg.vision.backbones.siglip import blocks_of
from foodseg.vision.backbones.transformer import normalised, reading_weights
from foodseg.vision.hardware import Hardware
from foodseg.vision.weights import damaged

_SENTENCE_TOKENS = 64  # as in its training; the padding is part of the input


class SiglipSentences:
    """Runs in float32 on the CPU, so that cached vectors do not depend on the hardware."""

    def __init__(self, folder: Path) -> None:
        hardware = Hardware(torch.device("cpu"), "float32")
        with reading_weights(folder, "text_model.", hardware.device) as weights:
            self._words = weights["embeddings.token_embedding.weight"]
            self._positions = weights["embeddings.position_embedding.weight"]
            self._blocks = blocks_of(weights, hardware)
            self._norm, self._head = weights.affine("final_layer_norm"), weights.affine("head")
        try:
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        except Exception as error:  # the library has no class of its own for it
            raise damaged(folder) from error
        self._tokenizer.enable_padding(length=_SENTENCE_TOKENS)
        self._tokenizer.enable_truncation(_SENTENCE_TOKENS)

    def vectors(self, sentences: Sequence[str]) -> Tensor:
        """(len(sentences), C) unit vectors."""
        words = torch.tensor([self._tokenizer.encode(each.lower()).ids for each in sentences])
        tokens = self._words[words] + self._positions
        for block in self._blocks:
            tokens = block(tokens)
        return F.normalize(F.linear(normalised(tokens[:, -1], self._norm), *self._head), dim=1)
