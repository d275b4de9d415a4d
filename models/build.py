"""Rebuild the two small files that foodseg ships: `python models/build.py DATA`.

DATA holds `lunch/train` and `plates/train` (study folders) and `dishes/train` (a folder a dish).
outliner.toml says where they come from. It takes about 10 minutes on 2 cores.
"""

import sys
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
import torch
from safetensors.torch import save_file
from torch import Tensor
from torch.nn import functional as F

from foodseg.formats.masks import decode_mask
from foodseg.formats.photos import decode_photo
from foodseg.progress import silent
from foodseg.vision.backbones.dino import Dino
from foodseg.vision.backbones.siglip import SiglipImages
from foodseg.vision.engines.fusion import outlines, phrases
from foodseg.vision.engines.fusion.belief import by_cell, food_share
from foodseg.vision.engines.fusion.by_name import PLATE_EVIDENCE, scene_evidence
from foodseg.vision.engines.fusion.hypotheses import Hypotheses
from foodseg.vision.engines.fusion.outlines import CELLS, Outliner
from foodseg.vision.engines.fusion.vocabulary import Vocabulary, standard_phrases
from foodseg.vision.hardware import Hardware
from foodseg.vision.regions import resized
from foodseg.vision.weights import DINO, SIGLIP, weights_folder

UNKNOWN = -1.0
MOSAICS = 240
HARDWARE = Hardware(torch.device("cpu"), "float32")


@dataclass(frozen=True)
class Sample:
    photo: np.ndarray
    features: Tensor
    food: Tensor  # by cell: the share of food, or UNKNOWN


def build(data: Path) -> None:
    every_phrase = sorted({phrase for group in standard_phrases() for phrase in group})
    save_file(phrases.compute_vectors(every_phrase, silent), phrases.SHIPPED)

    dino = Dino(weights_folder(DINO), HARDWARE)
    lunch, plates = (labelled(data / name / "train", dino) for name in ("lunch", "plates"))
    dishes = [
        sample(read(file), np.full((8, 8), UNKNOWN, np.float32), dino)
        for file in sorted(data.glob("dishes/train/*/*"))[::2]
    ]

    # The plates' masks miss some foods and the dishes have none: text and a first net fill in.
    first = trained(lunch + plates, steps=400)
    siglip = SiglipImages(weights_folder(SIGLIP), HARDWARE)
    vocabulary = Vocabulary(["food"], HARDWARE.device, silent)
    relabelled = [model_labelled(s, first, siglip, vocabulary) for s in plates + dishes]

    whole = lunch + relabelled
    rng = np.random.default_rng(0)
    small = [mosaic(whole, dino, rng) for _ in range(MOSAICS)]
    save_file(trained(whole + lunch + small, steps=2500).state_dict(), outlines.SHIPPED)


def read(file: Path) -> np.ndarray:
    return np.asarray(decode_photo(file.read_bytes()).image)


def sample(photo: np.ndarray, food: np.ndarray, dino: Dino) -> Sample:
    (features,) = dino.features([photo])
    cells = resized(food, features.shape[0] * CELLS, features.shape[1] * CELLS)
    return Sample(photo, features.half(), torch.from_numpy(cells))


def labelled(folder: Path, dino: Dino) -> list[Sample]:
    samples = []
    for file in sorted(folder.glob("photos/*")):
        mask = decode_mask((folder / "masks" / f"{file.stem}.png").read_bytes())
        samples.append(sample(read(file), (mask > 0).astype(np.float32), dino))
    return samples


def trained(samples: list[Sample], steps: int) -> Outliner:
    def lesson(index: int) -> outlines.Lesson:
        return samples[index].features.float(), samples[index].food

    torch.manual_seed(0)
    outliner = Outliner()
    outlines.teach(outliner, lesson, len(samples), steps, 3e-3, HARDWARE, silent)
    return outliner.requires_grad_(False)


def model_labelled(
    given: Sample, first: Outliner, siglip: SiglipImages, vocabulary: Vocabulary
) -> Sample:
    """Label the cells on which the first net and the text agree; doubt stays unknown."""
    features = given.features.float()
    (tokens,) = siglip.tokens([given.photo])
    text, container = scene_evidence(features, tokens, siglip, vocabulary)
    seen = first(features).sigmoid()
    segments = Hypotheses.of_scene(features)
    by_segment = segments.vote(segments.pool(food_share(seen)[..., None], torch.ones_like(text)))
    around = by_cell(by_segment[..., 0]).logit(1e-3)
    odds = (seen.logit(1e-3) + around) / 2 + by_cell(text - PLATE_EVIDENCE)
    guess = torch.where(odds > 0.5, 1.0, torch.where(odds < -3, 0.0, UNKNOWN))
    guess = torch.where((guess == 0) & (by_cell(container) > 1), UNKNOWN, guess)
    if (given.food < 0).all():
        return replace(given, food=guess)
    at_an_outline = F.max_pool2d(given.food[None], 5, stride=1, padding=2)[0] > 0
    missed = ~at_an_outline & (guess != 0)
    return replace(given, food=torch.where(missed, guess, given.food))


def mosaic(samples: list[Sample], dino: Dino, rng: np.random.Generator) -> Sample:
    """Several photos side by side, turned and dimmed: food that is small in the frame."""
    across = int(rng.choice([2, 2, 3]))
    height, width = 480 // across, 636 // across
    tiles = []
    for index in rng.integers(len(samples), size=across**2):
        chosen, turns = samples[index], int(rng.integers(4))
        photo = resized(np.rot90(chosen.photo, turns).copy(), height, width) / 255
        light = rng.uniform(0.45, 1.15) * rng.uniform(0.9, 1.1, size=3)
        photo = (photo ** rng.uniform(0.8, 1.4) * light).clip(0, 1) * 255
        food = np.rot90(chosen.food.numpy(), turns).copy()
        food = cv2.resize(food, (width, height), interpolation=cv2.INTER_NEAREST_EXACT)
        tiles.append(np.dstack([photo, food]))
    sheet = np.vstack([np.hstack(tiles[i : i + across]) for i in range(0, len(tiles), across)])
    return sample(sheet[..., :3].astype(np.uint8), sheet[..., 3].astype(np.float32), dino)


if __name__ == "__main__":
    build(Path(sys.argv[1]))
