"""Find pretrained weights: in the user's folder, in the hub's cache, or by downloading once."""

import io
import os
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import huggingface_hub as hub
from tqdm import tqdm

from foodseg.errors import FoodsegError
from foodseg.locations import BUNDLE
from foodseg.progress import Progress, silent

DINO = "dinov2-small"
SIGLIP = "siglip2-base-patch16-224"
SAM = "sam2.1-hiera-tiny"
VGG = "vgg16"


@dataclass(frozen=True)
class Card:
    hub_id: str
    revision: str
    files: list[str]
    megabytes: int


def read_card(model: str) -> Card:
    card = tomllib.loads((BUNDLE / "models" / f"{model}.toml").read_text("utf-8"))
    return Card(card["hub_id"], card["revision"], card["files"], card["megabytes"])


def weights_folder(model: str, progress: Progress = silent) -> Path:
    """The folder with a model's files. Only a file that is missing is asked of the network."""
    card = read_card(model)
    if named := os.environ.get("FOODSEG_WEIGHTS"):
        folder = Path(named).expanduser() / model
        if missing := [file for file in card.files if not (folder / file).is_file()]:
            raise FoodsegError(
                f"FOODSEG_WEIGHTS is set, but {folder} lacks {', '.join(missing)} "
                f"from huggingface.co/{card.hub_id}."
            )
        return folder
    return [_cached_or_downloaded(card, file, progress) for file in card.files][-1].parent


def damaged(folder: Path) -> FoodsegError:
    return FoodsegError(f"The model in {folder} is damaged or another one; fetch it again.")


def _cached_or_downloaded(card: Card, file: str, progress: Progress) -> Path:
    cached = hub.try_to_load_from_cache(card.hub_id, file, revision=card.revision)
    if isinstance(cached, str):
        return Path(cached)

    class ReportingBar(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(
                total=options.get("total"), initial=options.get("initial", 0), file=io.StringIO()
            )

        def display(self, *args: Any, **options: Any) -> None:
            if (self.total or 0) > 10**6:
                stage = f"Downloading {card.hub_id} (MB)"
                progress(stage, int(self.n) // 10**6, int(self.total) // 10**6)

    try:
        return Path(
            hub.hf_hub_download(card.hub_id, file, revision=card.revision, tqdm_class=ReportingBar)
        )
    except Exception as error:  # the hub raises its own errors, its HTTP client's and the disk's
        raise FoodsegError(
            f"The model {card.hub_id} ({card.megabytes:,} MB) is not on this computer and could "
            "not be downloaded; check the connection and free disk space, or set FOODSEG_WEIGHTS "
            "to a folder that holds it."
        ) from error
