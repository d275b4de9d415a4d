"""What this computer has, and what it still needs to work with no network."""

import shutil
from dataclasses import dataclass, field

from foodseg import names
from foodseg.locations import data_folder
from foodseg.progress import Progress, silent
from foodseg.store import accounts, studies
from foodseg.store.database import reading
from foodseg.study.access.rights import require_admin
from foodseg.vision.weights import DINO, SAM, SIGLIP, VGG, has_weights, read_card, weights_folder

USES = {DINO: "finding food", SIGLIP: "naming food", SAM: "outlines from clicks", VGG: "cam-ncut"}


@dataclass
class Readiness:
    facts: dict[str, str]
    missing: list[str] = field(default_factory=list)  # models

    def __str__(self) -> str:
        if not self.missing:
            return "Everything works with no network."
        size = sum(read_card(model).megabytes for model in self.missing)
        count = names.counted(len(self.missing), "model")
        return f"{count} ({size:,} MB) to download; run `foodseg doctor --fetch`."


def missing_models() -> list[str]:
    return [model for model in USES if not has_weights(model)]


def doctor(fetch: bool = False, progress: Progress = silent) -> Readiness:
    """With `fetch`, first download the models that are missing."""
    from foodseg.vision.hardware import Hardware  # it imports torch

    with reading() as session:
        require_admin(session)
        held = studies.all_studies(session), accounts.all_accounts(session)
        database = "PostgreSQL" if session.get_bind().dialect.name == "postgresql" else "SQLite"
    for model in USES if fetch else ():
        weights_folder(model, progress)
    hardware, missing = Hardware.detect(), missing_models()
    free = shutil.disk_usage(data_folder()).free
    facts = {
        "Device": f"{hardware.name}, in {hardware.precision}",
        "Data folder": f"{data_folder()}, with {free / 1e9:,.0f} GB free",
        "Database": f"{database}; studies: {len(held[0])}, accounts: {len(held[1])}",
    }
    for model, use in USES.items():
        facts[model] = f"missing; for {use}" if model in missing else str(weights_folder(model))
    return Readiness(facts, missing)
