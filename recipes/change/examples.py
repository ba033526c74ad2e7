"""What the change network learns from: pairs of visits that are made from single scans."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor
from torch.nn import functional

from msviewer.anatomy.structures import BRAIN_TISSUE, mask_of
from msviewer.longitudinal.network_input import change_input
from msviewer.scans.sequence import Sequence
from msviewer.training.lesion import augment
from msviewer.training.lesion.head import Head
from msviewer.training.lesion.losses import known_pixel_loss
from msviewer.training.lesion.tissues import STRUCTURE_OF, UNKNOWN
from recipes.change.disease import course
from recipes.change.scanners import at_one_visit
from recipes.change.slabs import SIZE, Slab, mixed, slicings

_SLABS, _PAIRS_OF_A_SLAB = 8, 2
_SPOTS_KEPT = 4000
_T2_WEIGHT, _THICK_WEIGHT = 0.13, 0.3
# Of white matter's signal. Between the two, a pixel is neither right nor wrong.
_NO_CHANGE, _CHANGE = 0.05, 0.1
_EDGE_SHARE = 0.4  # of the peak nearby


@dataclass(frozen=True, eq=False)
class Source:
    """A real scan, its copy with the lesions painted out, and (n, 3) voxels to centre patches on."""

    head: Head
    healed: Head | None
    spots: np.ndarray

    @classmethod
    def of(cls, head: Head, healed: Head | None = None) -> "Source":
        """A third of the spots are in lesions, where those are known."""
        rng = np.random.default_rng(0)
        flat = rng.choice(np.flatnonzero(mask_of(STRUCTURE_OF[head.tissues], BRAIN_TISSUE)), _SPOTS_KEPT)
        if head.lesions is not None and head.lesions.any():
            flat[::3] = rng.choice(np.flatnonzero(head.lesions), len(flat[::3]))
        return cls(head, healed, np.column_stack(np.unravel_index(flat, head.shape)))

    @property
    def weight(self) -> float:
        """How often it is drawn. Most patients are of one site, with very thick slices."""
        by_sequence = _T2_WEIGHT if self.head.sequence is Sequence.T2 else 1.0
        return by_sequence * (_THICK_WEIGHT if self.head.spacing_mm[0] > 5 else 1.0)


class ChangeExamples:
    def __init__(self, sources: list[Source]) -> None:
        self._sources = sources
        weights = np.array([source.weight for source in sources])
        self._shares = weights / weights.sum()

    def loss(self, network: torch.nn.Module, rng: np.random.Generator) -> Tensor:
        on = next(network.parameters()).device
        slabs = [self.slab(rng) for _ in range(_SLABS)]
        pairs = [example(slab, rng) for slab in slabs for _ in range(_PAIRS_OF_A_SLAB)]
        inputs, truth = (torch.from_numpy(np.stack(part)).to(on) for part in zip(*pairs, strict=True))
        # A large change would otherwise outweigh twenty small ones.
        crowding = functional.avg_pool2d(functional.avg_pool2d(truth.clamp(min=0), 4), 3, 1, 1)
        weight = 1 / (1 + 4 * functional.interpolate(crowding, SIZE, mode="bilinear"))
        logits = network(inputs.contiguous(memory_format=torch.channels_last))
        return known_pixel_loss(logits, truth, weight).sum()

    def slab(self, rng: np.random.Generator) -> Slab:
        source = self._sources[rng.choice(len(self._sources), p=self._shares)]
        healed = source.healed if rng.random() < 0.4 else None
        return Slab.cut(source.head, healed, source.spots[rng.integers(_SPOTS_KEPT)], rng)


def example(slab: Slab, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """A `change_input`, and the (2, SIZE, SIZE) truth of growth and of loss: 1, 0 or `UNKNOWN`."""
    added = course(slab, rng)
    weights = slicings(slab.slice_mm, rng)
    unlike, noise = rng.random(), 0.008 + 0.07 * rng.random() ** 1.7
    contrast = float(np.exp(rng.triangular(-0.35, 0, 0.3)))
    level = 1 + rng.uniform(0, 0.1) * augment.smooth_noise(SIZE, 2, rng)
    visits = []
    for slicing, disease in zip(weights, added, strict=True):
        slices = mixed(slicing, slab.image + disease).clamp(min=1e-3) ** contrast * level
        visits.append(at_one_visit(slices, slab, unlike, noise, rng).numpy()[None])
    middle = (weights[0][1:2] + weights[1][1:2]) / 2
    change = augment.blurred(mixed(middle, added[1] - added[0]), 0.6)[0].numpy() * contrast
    if rng.random() < 0.5:
        visits, change = visits[::-1], -change
    return change_input(visits[0], visits[1], slab.is_t2)[0], np.stack([_truth(change), _truth(-change)])


def _truth(brightening: np.ndarray) -> np.ndarray:
    peak = ndimage.maximum_filter(brightening, 7)
    truth = np.zeros(brightening.shape, np.float32)
    truth[brightening > np.maximum(_NO_CHANGE, 0.7 * _EDGE_SHARE * peak)] = UNKNOWN
    truth[brightening > np.maximum(_CHANGE, _EDGE_SHARE * peak)] = 1
    return truth
