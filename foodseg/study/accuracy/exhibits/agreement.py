"""How far blind second reviews agree with the first."""

from collections import defaultdict

import numpy as np
import pandas as pd

from foodseg import names
from foodseg.formats.charts import HIGH, LOW
from foodseg.store import tallies
from foodseg.store.database import reading
from foodseg.study.access.rights import (
    VIEWER,
    study_for,
)
from foodseg.study.accuracy.exhibits import Exhibit
from foodseg.study.accuracy.exhibits.slices import bootstrap_of

_FIGURES = {
    "item_kappa": "Kappa of items",
    "pixel_kappa": "Kappa of pixels",
    "named_iou": "IoU with names",
    "food_iou": "IoU of food",
}


def agreement(study: str) -> Exhibit | None:
    """None until a photo has been accepted twice."""
    with reading() as session:
        study_id = study_for(session, study, VIEWER).id
        photos, author = (
            tallies.twice_reviewed(session, study_id),
            tallies.reviewers(session, study_id),
        )
    if not photos:
        return None
    by_pair = defaultdict(list)
    for photo in photos:
        pair = sorted((author[photo.id, False], author[photo.id, True]), key=names.key)
        by_pair[" and ".join(pair)].append(photo)
    parts = {"(everyone)": photos} | by_pair if len(by_pair) > 1 else by_pair
    rows = []
    for who, part in parts.items():
        bootstrap = bootstrap_of(part)
        rows += [
            (who, len(part), label, *np.round(bootstrap.estimate(key), 3))
            for key, label in _FIGURES.items()
        ]
    return Exhibit(
        "Agreement between reviewers",
        "1 is full agreement and a kappa of 0 is chance; both reviewers began from the same "
        "outlines, so they agree more than two blank starts would.",
        pd.DataFrame(rows, columns=["Reviewers", "Photos", "Figure", "Value", LOW, HIGH]),
    )
