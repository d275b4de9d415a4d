"""SigLIP 2's text model."""

from collections.abc import Sequence
from pathlib import Path

from torch import Tensor
from torch.nn import functional as F
from transformers import AutoTokenizer, SiglipTextModel

from foodseg.vision.backbones.loading import load_frozen

_SENTENCE_TOKENS = 64  # as in its training; the padding is part of the input


class SiglipSentences:
    """Runs in float32 on the CPU, so that cached vectors do not depend on the hardware."""

    def __init__(self, folder: Path) -> None:
        self._model = load_frozen(SiglipTextModel, folder)
        self._tokenizer = AutoTokenizer.from_pretrained(folder, local_files_only=True)

    def vectors(self, sentences: Sequence[str]) -> Tensor:
        """(len(sentences), C) unit vectors."""
        tokens = self._tokenizer(
            [sentence.lower() for sentence in sentences],
            padding="max_length",
            max_length=_SENTENCE_TOKENS,
            truncation=True,
            return_tensors="pt",
        )
        return F.normalize(self._model(tokens["input_ids"]).pooler_output, dim=1)
