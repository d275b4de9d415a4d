"""Which foods are served together. Each training photo's set of foods is a possible menu."""

from collections.abc import Sequence

import torch
from torch import Tensor


def menu_matrix(meals: Sequence[Sequence[int]], numbers: Tensor) -> Tensor:
    """(M, K), boolean: for each meal that has food, which of the foods `numbers` it holds."""
    return torch.stack([torch.isin(numbers, numbers.new_tensor(meal)) for meal in meals if meal])


def in_company(
    logits: Tensor, item_logits: Tensor, item_weights: Tensor, menus: Tensor, off_menu: float
) -> Tensor:
    """Name things in a photo in the light of everything in it. A batch's dimension may lead.

    Args:
        logits: (N, K) log-likelihoods of the things to name.
        item_logits: (I, K) those of the photo's items, which say what menu this is.
        item_weights: (I,) how many independent items each counts as.
        off_menu: the chance that an item is not from the menu. It caps how far company can
            outweigh looks, so a known food is still found among strangers.

    Returns:
        (N, K) probabilities.
    """
    served = menus / menus.sum(dim=1, keepdim=True)
    priors = (1 - off_menu) * served + off_menu / menus.shape[1]
    fits = (item_logits.softmax(dim=-1) @ priors.T).log()
    menu_odds = (item_weights[..., None, :] @ fits).softmax(dim=-1)
    likelihood = logits.softmax(dim=-1)
    return likelihood * ((menu_odds / (likelihood @ priors.T)) @ priors)
