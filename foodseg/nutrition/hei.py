"""The Healthy Eating Index 2020 for ages 2 and up, with the NCI's cut points."""

from typing import NamedTuple

import numpy as np
import pandas as pd

TOTAL = "HEI-2020"


class Component(NamedTuple):
    inputs: str  # summed
    points: int
    zero_at: float
    full_at: float
    per: str = "KCAL"
    factor: float = 1000  # so that most are for each 1,000 kcal


_PLANT_PROTEINS = "PF_NUTSDS PF_SOY PF_LEGUMES"
COMPONENTS = {
    "Total vegetables": Component("V_TOTAL V_LEGUMES", 5, 0, 1.1),
    "Greens and beans": Component("V_DRKGR V_LEGUMES", 5, 0, 0.2),
    "Total fruit": Component("F_TOTAL", 5, 0, 0.8),
    "Whole fruit": Component("F_CITMLB F_OTHER", 5, 0, 0.4),
    "Whole grains": Component("G_WHOLE", 10, 0, 1.5),
    "Dairy": Component("D_TOTAL", 10, 0, 1.3),
    "Protein foods": Component(f"PF_MPS_TOTAL PF_EGGS {_PLANT_PROTEINS}", 5, 0, 2.5),
    "Seafood and plant protein": Component(
        f"PF_SEAFD_HI PF_SEAFD_LOW {_PLANT_PROTEINS}", 5, 0, 0.8
    ),
    "Fatty acids": Component("MFAT PFAT", 10, 1.2, 2.5, per="SFAT", factor=1),
    "Sodium": Component("SODI", 10, 2, 1.1, factor=1),
    "Refined grains": Component("G_REFINED", 10, 4.3, 1.8),
    "Saturated fat": Component("SFAT", 10, 16, 8, factor=100 * 9),
    "Added sugars": Component("ADD_SUGARS", 10, 26, 6.5, factor=100 * 16),
}


def hei_scores(totals: pd.DataFrame) -> pd.DataFrame:
    """Each component and their sum, for each row. An unknown input, or no energy, gives NaN."""
    scores = pd.DataFrame(index=totals.index)
    for name, each in COMPONENTS.items():
        amount = totals[each.inputs.split()].sum(axis=1, skipna=False)
        # None of something counts as none, even where there is nothing to divide by.
        density = (each.factor * amount / totals[each.per]).mask(
            (amount == 0) & totals[each.per].notna(), 0
        )
        share = np.clip((density - each.zero_at) / (each.full_at - each.zero_at), 0, 1)
        scores[name] = (each.points * share).where(totals["KCAL"] > 0)
    scores[TOTAL] = scores.sum(axis=1, skipna=False)
    return scores
