"""Find pretrained weights: in the user's folder, in the hub's cache, or by downloading once."""

import io
import os
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import huggingface_hub as hub
from huggingface_hub import constants
from tqdm import tqdm

from foodseg.errors import FoodsegError
from foodseg.locations import BUNDLE
from foodseg.progress import Progress, silent

DINO = "dinov2-small"
SIGLIP = "siglip2-base-patch16-224"
SAM = "sam2.1-hiera-tiny"
VGG = "vgg16"
_LONGEST_WAIT = 86_400  # seconds; a setting that means "for ever" overflows the HTTP client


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
    try:
        return [hub_file(card.hub_id, file, card.revision, progress) for file in card.files][
            -1
        ].parent
    except ConnectionError as error:
        raise FoodsegError(
            f"The model {card.hub_id} ({card.megabytes:,} MB) is not on this computer and could "
            "not be downloaded; check the connection and free disk space, or set FOODSEG_WEIGHTS "
            "to a folder that holds it."
        ) from error


def has_weights(model: str) -> bool:
    card = read_card(model)
    if named := os.environ.get("FOODSEG_WEIGHTS"):
        return all(Path(named, model, file).expanduser().is_file() for file in card.files)
    return all(_cached(card.hub_id, file, card.revision) for file in card.files)


def damaged(folder: Path) -> FoodsegError:
    return FoodsegError(f"The model in {folder} is damaged or another one; fetch it again.")


def hub_file(
    hub_id: str, file: str, revision: str, progress: Progress, kind: str = "model"
) -> Path:
    """From the cache if it is there. Any failure is a ConnectionError."""
    if cached := _cached(hub_id, file, revision, kind):
        return cached

    class ReportingBar(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(
                total=options.get("total"), initial=options.get("initial", 0), file=io.StringIO()
            )

        def display(self, *args: Any, **options: Any) -> None:
            if (self.total or 0) > 10**6:
                stage = f"Downloading {hub_id} (MB)"
                progress(stage, int(self.n) // 10**6, int(self.total) // 10**6)

    # Else the library also asks the hub for other things, and tells it about this computer.
    constants.HF_HUB_DISABLE_TELEMETRY = True
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _LONGEST_WAIT)
    try:
        return Path(
            hub.hf_hub_download(
                hub_id, file, revision=revision, repo_type=kind, tqdm_class=ReportingBar
            )
        )
    except Exception as error:  # the hub raises its own errors, its HTTP client's and the disk's
        raise ConnectionError(file) from error


def _cached(hub_id: str, file: str, revision: str, kind: str = "model") -> Path | None:
    found = hub.try_to_load_from_cache(hub_id, file, revision=revision, repo_type=kind)
    return Path(found) if isinstance(found, str) else None
