"""How wrong a network's maps are: pixel by pixel, and spot by spot."""

import torch
from torch import Tensor
from torch.nn import functional

_CELL = 8
_FRINGE = 2
_LEAST_PIXELS = 4
_NO_PEAK = -30.0


def known_pixel_loss(logits: Tensor, truth: Tensor, weight: Tensor | float = 1.0) -> Tensor:
    """(map,) cross-entropy plus Dice loss over a batch (n, map, row, column); negative truth is unknown."""
    logits = logits.contiguous()
    known, target = (truth >= 0) * weight, truth.clamp(min=0)
    over = (0, 2, 3)
    entropy = functional.binary_cross_entropy_with_logits(logits, target, reduction="none")
    found = logits.sigmoid() * known
    dice = (2 * (found * target).sum(over) + 1) / ((found + target * known).sum(over) + 1)
    return (entropy * known).sum(over) / known.sum(over).clamp(min=1) + 1 - dice


def peak_loss(logits: Tensor, truth: Tensor, trust: Tensor) -> Tensor:
    """Cross-entropy of each cell's highest logit inside a lesion, and of its highest one away from any.

    A false spot of ten pixels is next to nothing in Dice, yet it is a lesion in the report.

    Args:
        logits, truth: (n, 1, row, column).
        trust: (n,) weight of each example.
    """
    logits = logits.contiguous()
    inside = truth > 0
    near = functional.max_pool2d(truth, 2 * _FRINGE + 1, 1, _FRINGE) > 0
    true_peaks = functional.max_pool2d(torch.where(inside, logits, _NO_PEAK), _CELL)
    false_peaks = functional.max_pool2d(torch.where(near, _NO_PEAK, logits), _CELL)
    holds_lesion = functional.avg_pool2d(truth, _CELL, divisor_override=1) >= _LEAST_PIXELS
    entropy = holds_lesion * functional.softplus(-true_peaks) + functional.softplus(false_peaks)
    return (entropy.mean((1, 2, 3)) * trust).mean()
