"""The guided filter (He, Sun and Tang, 2013), which moves a coarse map's edges onto a photo's."""

from functools import lru_cache

import torch
from torch import Tensor
from torch.nn import functional as F


def snap_to_edges(
    maps: Tensor, small: Tensor, photos: Tensor, radius: int, softness: float
) -> Tensor:
    """Fit each map to the colours around it, then apply that fit at the photos' size.

    Args:
        maps: (B, K, rows, columns), coarser than the photos.
        small: (B, 3, h, w), the photos reduced to the size at which the fit is made.
        photos: (B, 3, H, W) RGB in 0..1.
        radius: of the fitting window, in pixels of `small`.
        softness: colour variance below which there is no edge to follow.

    Returns:
        (B, K, H, W).
    """
    down, across = (_window_means(side, radius, small.device) for side in small.shape[2:])

    def local_mean(values: Tensor) -> Tensor:
        return down @ (values @ across.T)

    values, colours = upsample(maps, *small.shape[2:])[:, :, None], small[:, None]
    mean_colour, mean_value = local_mean(colours), local_mean(values)
    variance = local_mean(small[:, :, None] * colours) - mean_colour.transpose(1, 2) * mean_colour
    variance += softness * torch.eye(3, device=small.device)[..., None, None]
    covariance = local_mean(values * colours) - mean_value * mean_colour
    slopes = torch.zeros_like(covariance)
    for row, part in zip(
        _inverse(variance).split(1, dim=1), covariance.split(1, dim=2), strict=True
    ):
        slopes.addcmul_(row, part)
    offsets = mean_value[:, :, 0] - (slopes * mean_colour).sum(dim=2)

    snapped = upsample(local_mean(offsets), *photos.shape[2:])
    for slope, colour in zip(local_mean(slopes).unbind(2), photos.split(1, dim=1), strict=True):
        snapped.addcmul_(upsample(slope, *photos.shape[2:]), colour)
    return snapped


def upsample(maps: Tensor, height: int, width: int) -> Tensor:
    """(..., h, w) to (..., height, width)."""
    flat = maps.reshape(1, -1, *maps.shape[-2:]).contiguous()
    return F.interpolate(flat, (height, width), mode="bilinear").view(
        *maps.shape[:-2], height, width
    )


@lru_cache(maxsize=32)
def _window_means(length: int, radius: int, device: torch.device) -> Tensor:
    """As a matrix, whose product is far quicker than pooling."""
    places = torch.arange(length, device=device)
    return F.normalize(((places[:, None] - places).abs() <= radius).float(), p=1, dim=1)


def _inverse(matrices: Tensor) -> Tensor:
    """Of (B, 3, 3, h, w) symmetric matrices, in closed form: LAPACK is slow on so many."""
    below, above = matrices.roll(-1, 1), matrices.roll(-2, 1)
    adjugate = below.roll(-1, 2) * above.roll(-2, 2) - below.roll(-2, 2) * above.roll(-1, 2)
    return adjugate / (matrices[:, :1] * adjugate[:, :1]).sum(dim=2, keepdim=True)
