"""Food names and other phrases as vectors. Each is worked out once and kept."""

import hashlib
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import platformdirs
import torch
from safetensors.torch import load, load_file, save
from torch import Tensor
from torch.nn import functional as F

from foodseg.formats.output_folders import write_whole
from foodseg.locations import BUNDLE
from foodseg.progress import Progress, tracked
from foodseg.vision.backbones.sentences import SiglipSentences
from foodseg.vision.weights import SIGLIP, read_card, weights_folder

TEMPLATES = ("{}", "a photo of {}.", "{} on a plate")
_CHINESE_TEMPLATES = ("{}", "一张{}的照片。", "一盘{}")
SHIPPED = BUNDLE / "models" / "phrases.safetensors"

CONTAINED = (
    "a bottle of water", "a bottle of soft drink", "a bottle of beer", "a bottle of sauce",
    "a can of soda", "a carton of milk", "a juice box", "a glass of juice", "a glass of milk",
    "a glass of water", "a glass of wine", "a glass of beer", "an iced drink with a straw",
    "a cup of coffee", "a cup of tea", "a takeaway coffee cup with a lid", "a pot of yogurt",
    "a sealed dessert cup", "a tin of food", "a bag of potato chips", "a wrapped snack bar",
    "a packet of biscuits", "a sandwich in plastic wrap", "bread in a plastic wrapper",
    "a sachet of sauce",
)  # fmt: skip

# What else a meal photo shows, and what people photograph by mistake.
NOT_FOOD = (
    "an empty plate", "an empty bowl", "an empty tray", "a dirty empty plate with stains",
    "the rim of a plate", "an empty plastic container", "an empty cup", "an empty glass",
    "an empty plastic cup", "an empty paper cup", "an empty mug", "an empty drinking glass",
    "an upside-down cup", "an empty bottle", "a salt shaker",
    "a pan", "a fork", "a knife", "a spoon", "cutlery", "chopsticks",
    "a paper napkin", "a crumpled tissue", "a tablecloth", "a placemat", "a wooden table",
    "a plain table top", "a marble counter", "a metal surface", "a plastic tray", "a floor",
    "a wall", "a window", "a chair", "furniture", "a shadow", "a blurry background",
    "a blank surface", "a sheet of paper", "a receipt", "a label", "printed text", "a screenshot",
    "a checkerboard pattern", "a ruler", "coins", "keys", "a phone", "a laptop", "a pen", "a book",
    "a bag", "a cardboard box", "a hand", "a person", "a face", "hair", "clothes", "shoes",
    "a cat", "a dog", "an animal", "flowers", "a houseplant", "grass", "trees", "stones", "bricks",
    "the sky", "a landscape", "a building", "a room", "a vehicle", "a machine", "a toy",
    "a candle", "a drawing", "an abstract pattern", "random noise", "fabric", "fur",
)  # fmt: skip


def phrase_vectors(phrases: Sequence[str], progress: Progress) -> Tensor:
    """(len(phrases), C) unit vectors. The text model is loaded only for a new phrase."""
    known = load_file(SHIPPED) if SHIPPED.exists() else {}
    new = []
    for phrase in dict.fromkeys(phrases):
        if phrase in known:
            continue
        if (file := _cache_file(phrase)).exists():
            known |= load(file.read_bytes())
        else:
            new.append(phrase)
    for phrase, vector in compute_vectors(new, progress).items():
        write_whole(_cache_file(phrase), save({phrase: vector}))
        known[phrase] = vector
    return torch.stack([known[phrase] for phrase in phrases]).float()


def compute_vectors(phrases: Sequence[str], progress: Progress) -> dict[str, Tensor]:
    if not phrases:
        return {}
    weights_folder(SIGLIP, progress)
    model = text_model()
    vectors = {}
    for phrase in tracked(phrases, "Reading food names", progress):
        sentences = [template.format(phrase) for template in _templates(phrase)]
        vectors[phrase] = F.normalize(model.vectors(sentences).mean(dim=0), dim=0).half()
    return vectors


@cache
def text_model() -> SiglipSentences:
    return SiglipSentences(weights_folder(SIGLIP))


def _templates(phrase: str) -> tuple[str, ...]:
    """An English sentence around a name does harm only in another script."""
    return _CHINESE_TEMPLATES if re.fullmatch(r"[\u4e00-\u9fff\W\d]+", phrase) else TEMPLATES


def _cache_file(phrase: str) -> Path:
    folder = platformdirs.user_cache_path("foodseg", appauthor=False) / "phrases"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    recipe = repr((read_card(SIGLIP).revision, _templates(phrase), phrase))
    return folder / hashlib.sha256(recipe.encode()).hexdigest()
