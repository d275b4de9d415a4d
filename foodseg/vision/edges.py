"""The guided filter (He, Sun and Tang, 2013), which moves a coarse map's edges onto a photo's."""

import torch
from torch import Tensor
from torch.nn import functional as F


def snap_to_edges(maps: Tensor, photo: Tensor, cell: int, radius: int, softness: float) -> Tensor:
    """Fit each map to the colours around it, then apply that fit at the photo's size.

    Args:
        maps: (K, h, w), coarser than the photo.
        photo: (3, H, W) RGB in 0..1.
        cell: the fit is made on cells of this many pixels a side.
        radius: of the fitting window, in cells.
        softness: colour variance below which there is no edge to follow.

    Returns:
        (K, H, W).
    """

    def local_mean(values: Tensor) -> Tensor:
        flat = values.flatten(0, -3)
        side = 2 * radius + 1
        for window, padding in (
            ((side, 1), (0, 0, radius, radius)),
            ((1, side), (radius, radius, 0, 0)),
        ):
            flat = F.avg_pool2d(F.pad(flat, padding, mode="replicate"), window, stride=1)
        return flat.view_as(values)

    colours = F.avg_pool2d(photo, cell, ceil_mode=True)
    values = upsample(maps, colours.shape[1], colours.shape[2])
    mean_colour, mean_value = local_mean(colours), local_mean(values)
    variance = local_mean(colours[:, None] * colours) - mean_colour[:, None] * mean_colour
    covariance = local_mean(values[:, None] * colours) - mean_value[:, None] * mean_colour
    variance += softness * torch.eye(3, device=photo.device)[..., None, None]
    slopes = (_inverse(variance) * covariance[:, None]).sum(dim=2)
    offsets = mean_value - (slopes * mean_colour).sum(dim=1)

    _, height, width = photo.shape
    snapped = upsample(local_mean(offsets), height, width)
    for slope, colour in zip(local_mean(slopes).unbind(1), photo, strict=True):
        snapped.addcmul_(upsample(slope, height, width), colour)
    return snapped


def upsample(maps: Tensor, height: int, width: int) -> Tensor:
    """(K, h, w) to (K, height, width)."""
    return F.interpolate(maps[None], (height, width), mode="bilinear")[0]


def _inverse(matrices: Tensor) -> Tensor:
    """Of (3, 3, h, w) symmetric matrices, in closed form: LAPACK is slow on so many."""
    adjugate = torch.linalg.cross(matrices.roll(-1, 0), matrices.roll(-2, 0), dim=1)
    return adjugate / (matrices[0] * adjugate[0]).sum(dim=0)
