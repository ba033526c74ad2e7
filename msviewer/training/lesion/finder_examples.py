"""What the finder learns from: patches drawn towards small lesions and towards what only looks like one."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor
from torch.nn import functional

from msviewer.anatomy.structures import LATERAL_VENTRICLES, Structure, mask_of
from msviewer.inference.torch_device import autocast
from msviewer.lesions.finder_input import NEIGHBOUR_MM, PIXEL_MM, finder_input
from msviewer.scans.sequence import Sequence
from msviewer.training.lesion import augment, painted_lesions
from msviewer.training.lesion.head import Cut, Head
from msviewer.training.lesion.losses import known_pixel_loss, peak_loss
from msviewer.training.lesion.tissues import STRUCTURE_OF, UNKNOWN, Tissue
from msviewer.training.lesion.variants import variant_gains

Painter = Callable[[Sequence, np.random.Generator], np.ndarray]
"""Gives the signal of each `Tissue` in a random scan of a sequence."""

SIZE, BATCH = 80, 20
_MAP_WEIGHTS = torch.tensor([1.0, 0.2, 0.15])
_PEAK_WEIGHT = 3.0
_SPOTS_KEPT = 4000
_VARIANTS = (Tissue.SEPTUM, Tissue.CAP, Tissue.HORN_TIP, Tissue.BRAINSTEM_LINING, Tissue.CHOROID_PLEXUS)


class _Kind(Enum):
    THICK = auto()
    THIN = auto()
    PICTURE = auto()
    LESION_FREE = auto()
    PAINTED = auto()


_SHARES = {
    (_Kind.THICK, Sequence.FLAIR): 0.32,
    (_Kind.THIN, Sequence.FLAIR): 0.3,
    (_Kind.PICTURE, Sequence.FLAIR): 0.1,
    (_Kind.LESION_FREE, Sequence.FLAIR): 0.07,
    (_Kind.THICK, Sequence.T2): 0.08,
    (_Kind.THIN, Sequence.T2): 0.06,
    (_Kind.PICTURE, Sequence.T2): 0.16,
    (_Kind.LESION_FREE, Sequence.T2): 0.03,
    (_Kind.PAINTED, None): 0.12,
}
"""How often each kind of head is drawn, where there is one."""


class Example(NamedTuple):
    """The finder's input, the truth of its three maps, and how far the lesions' outlines are trusted."""

    inputs: np.ndarray
    truth: np.ndarray
    trust: np.float32


@dataclass(frozen=True, eq=False)
class _Source:
    """A head with groups of (n, 3) voxels to centre patches on, and how often each group is drawn."""

    head: Head
    spots: list[np.ndarray]
    shares: np.ndarray


class FinderExamples:
    """`painter` is needed where some of the heads are label maps."""

    def __init__(self, heads: list[Head], painter: Painter | None = None) -> None:
        rng = np.random.default_rng(0)
        # By kind, then by patient, so that three visits or thirty pictures count as one person.
        kinds: dict[tuple[_Kind, Sequence | None], dict[str, list[_Source]]] = {}
        for head in heads:
            if (kind := (_kind(head), head.sequence)) in _SHARES:
                kinds.setdefault(kind, {}).setdefault(head.subject, []).append(_source(head, rng))
        self._kinds = [list(patients.values()) for patients in kinds.values()]
        shares = np.array([_SHARES[kind] for kind in kinds])
        self._shares, self._painter = shares / shares.sum(), painter

    def loss(self, network: torch.nn.Module, rng: np.random.Generator) -> Tensor:
        on = next(network.parameters()).device
        examples = zip(*(self.example(rng) for _ in range(BATCH)), strict=True)
        inputs, truth, trust = (torch.from_numpy(np.stack(part)).to(on) for part in examples)
        # A large plaque would otherwise outweigh twenty small lesions.
        crowding = functional.avg_pool2d(truth[:, :1], 4)
        crowding = functional.interpolate(functional.avg_pool2d(crowding, 5, 1, 2), SIZE, mode="bilinear")
        weight = torch.ones_like(truth)
        weight[:, :1] = trust.view(-1, 1, 1, 1) / (1 + 5 * crowding)
        with autocast():
            logits = network(inputs.contiguous(memory_format=torch.channels_last)).float()
        outlines = (known_pixel_loss(logits, truth, weight) * _MAP_WEIGHTS.to(on)).sum()
        return outlines + _PEAK_WEIGHT * peak_loss(logits[:, :1], truth[:, :1], trust)

    def example(self, rng: np.random.Generator) -> Example:
        patients = self._kinds[rng.choice(len(self._kinds), p=self._shares)]
        visits = patients[rng.integers(len(patients))]
        source = visits[rng.integers(len(visits))]
        head = source.head
        sequence = head.sequence or (Sequence.FLAIR if rng.random() < 0.75 else Sequence.T2)
        cut, paint = _random_cut(source, rng), self._paint(head, sequence, rng)

        # The planes are the slice, then its neighbours if it has any, then the other side if that is known.
        is_lone = head.shape[0] == 1 or rng.random() < 0.22
        step = max(cut.thickness, round(NEIGHBOUR_MM / head.spacing_mm[cut.axis])) * int(rng.choice((-1, 1)))
        planes = [cut.signal(head, paint, offset) for offset in ((0,) if is_lone else (0, -step, step))]
        own = len(planes)
        midline = head.midline if not is_lone and rng.random() < 0.93 else None
        if midline is not None:
            planes.append(cut.signal(head.mirrored, paint))
        images, anatomy = cut.resampled(planes), STRUCTURE_OF[cut.tissues(head)]
        if head.sequence is None:
            images = _unevenly(images, sequence, rng)
        images[:own], added = _with_disease(images[:own], anatomy, head, sequence, rng)
        lesions = cut.lesions(head) | added

        scanned = (_as_scanned(images, is_lone, rng) * _rough_brain(anatomy, rng)).numpy()
        slices = scanned[[0, 0, 0] if is_lone else [1, 0, 2]]
        other_side = None if midline is None else (scanned[-1:], cut.sideways_mm(midline)[None])
        inputs = finder_input(slices[None], _rough_anatomy(anatomy, rng)[None], sequence, other_side)
        # Masks drawn on FLAIR hold lesions that T2 does not show, and those drawn on pictures miss some.
        trust = 0.6 if head.sequence is Sequence.T2 else 1.0
        return Example(inputs[0], _truth(lesions, anatomy), np.float32(trust))

    def _paint(self, head: Head, sequence: Sequence, rng: np.random.Generator) -> np.ndarray:
        if head.sequence is None:
            assert self._painter is not None
            return self._painter(sequence, rng)
        # A real scan has its own variants already, to which these add.
        brightened = sequence is Sequence.FLAIR and rng.random() < 0.45
        gains = variant_gains(rng, rng.uniform(0.4, 0.8) if brightened else 0)
        if sequence is Sequence.FLAIR and rng.random() < 0.3:  # cortex is brighter in the young, and at 3 T
            gains[STRUCTURE_OF == Structure.CORTEX] *= rng.uniform(1, 1.18)
        return gains


def _kind(head: Head) -> _Kind:
    if head.sequence is None:
        return _Kind.PAINTED
    if head.lesions is None or not head.lesions.any():
        return _Kind.LESION_FREE
    if head.shape[0] == 1:
        return _Kind.PICTURE
    return _Kind.THIN if head.is_thin else _Kind.THICK


def _source(head: Head, rng: np.random.Generator) -> _Source:
    lesions = np.zeros(head.shape, bool) if head.lesions is None else head.lesions
    healthy = np.flatnonzero((STRUCTURE_OF[head.tissues] != Structure.OUTSIDE) & ~lesions)
    anywhere = rng.choice(healthy, 10 * _SPOTS_KEPT if head.shape[0] > 1 else 500)
    groups = [(anywhere[:_SPOTS_KEPT], 0.22)]
    if head.image is not None:
        groups.append((anywhere[np.argsort(head.image.ravel()[anywhere])[-len(anywhere) // 25 :]], 0.2))
    variants = np.flatnonzero(mask_of(head.tissues, _VARIANTS))
    if len(variants):
        groups.append((rng.choice(variants, _SPOTS_KEPT), 0.13))
    if lesions.any():
        inside = np.flatnonzero(lesions)
        numbers = ndimage.label(lesions)[0].ravel()[inside]
        chance = np.bincount(numbers)[numbers] ** -0.7
        groups.append((rng.choice(inside, len(anywhere) // 10, p=chance / chance.sum()), 0.5))
    spots = [np.column_stack(np.unravel_index(flat, head.shape)) for flat, _ in groups]
    shares = np.array([share for _, share in groups])
    return _Source(head, spots, shares / shares.sum())


def _random_cut(source: _Source, rng: np.random.Generator) -> Cut:
    head = source.head
    spots = source.spots[rng.choice(len(source.spots), p=source.shares)]
    spot = spots[rng.integers(len(spots))]
    axis = int(rng.choice(3, p=(0.42, 0.27, 0.31))) if head.is_thin else 0
    # Leaning towards the middle of the brain wastes fewer pixels on air.
    shift = rng.uniform(-20, 20, 3) / head.spacing_mm + 0.2 * (head.middle - spot)
    shift[axis] = 0
    centre = np.clip(spot + shift, 0, np.array(head.shape) - 1)
    thickness = head.random_thickness(axis, rng, 0.35) if head.is_thin else 1
    to_mm = augment.random_turn(PIXEL_MM, 0.3, 0.06, rng)
    warp_mm = augment.smooth_noise(SIZE, 6, rng, 2) * rng.uniform(0, 1.8)
    return Cut(head, axis, centre, thickness, SIZE, to_mm, warp_mm)


def _unevenly(images: Tensor, sequence: Sequence, rng: np.random.Generator) -> Tensor:
    """Flat paint with soft edges and a grain, and on T2 the bright dots of perivascular spaces."""
    grain = augment.smooth_noise(SIZE, int(rng.integers(12, 40)), rng, len(images))
    if sequence is Sequence.T2:
        dots = augment.smooth_noise(SIZE, SIZE, rng, len(images)) > rng.uniform(2.3, 3.5)
        images = images + dots * (images > 0.5) * rng.uniform(0.5, 1.8)
    return augment.blurred(images, rng.uniform(0.4, 0.9)) * (1 + rng.uniform(0.01, 0.05) * grain)


def _with_disease(
    slices: Tensor, anatomy: np.ndarray, head: Head, sequence: Sequence, rng: np.random.Generator
) -> tuple[Tensor, np.ndarray]:
    """A slice and its neighbours, perhaps with lesions or a tumour painted in, and the mask of those."""
    known, choice = np.maximum(anatomy, 0), rng.random()
    if choice < 0.025:
        return painted_lesions.with_mass(slices, known, PIXEL_MM, sequence, rng)
    if choice > (0.25 if head.lesions is not None and head.sequence is not None else 0.7):
        return slices, np.zeros(anatomy.shape, bool)
    if head.sequence is None and choice < 0.1:
        profile = painted_lesions.confluent_lesions(known, PIXEL_MM, rng)
    else:
        profile = painted_lesions.small_lesions(known, PIXEL_MM, rng, int(rng.integers(1, 5)))
    reach = torch.tensor([1, rng.random() ** 2, rng.random() ** 2][: len(slices)])
    painted = painted_lesions.with_lesions(slices, profile * reach[:, None, None], sequence, rng)
    return painted, (profile > 0.45).numpy()


def _as_scanned(images: Tensor, is_lone: bool, rng: np.random.Generator) -> Tensor:
    if rng.random() < 0.35:  # lesions stand out far less in 3-D FLAIR at 3 T than in 2-D at 1.5 T
        images = images + (images - 1.2).clamp(min=0) * rng.uniform(-0.45, 0.3)
    if rng.random() < 0.12:
        images = augment.interpolated(images, rng)
    images = augment.scanned(images, rng) ** float(np.exp(rng.triangular(-0.5, 0, 0.55)))
    if rng.random() < 0.65:
        images = augment.noisy(images, rng, 0.01 + 0.17 * rng.random() ** 3)
    if rng.random() < (0.5 if is_lone else 0.1):
        images = augment.windowed(images, rng)
    if is_lone and rng.random() < 0.4:
        images = augment.as_jpeg(images, rng)
    return images * float(np.exp(rng.normal(0, 0.05)))


def _rough_brain(anatomy: np.ndarray, rng: np.random.Generator) -> Tensor | float:
    """The brain's mask as reading makes it: a little too large, and now and then of no help."""
    if rng.random() < 0.15:
        return 1.0
    return augment.blurred(torch.from_numpy(anatomy != Structure.OUTSIDE).float(), 3.0) > rng.uniform(
        0.05, 0.45
    )


def _rough_anatomy(anatomy: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A little out of place, and now and then missing, so that the finder does not lean on it."""
    if rng.random() < 0.15:
        return np.zeros_like(anatomy)
    return np.roll(np.maximum(anatomy, 0), rng.integers(-2, 3, 2), (0, 1))


def _truth(lesions: np.ndarray, anatomy: np.ndarray) -> np.ndarray:
    """(3, SIZE, SIZE) float32 of lesion, ventricle and cortex: 1, 0 or `UNKNOWN`."""
    truth = np.stack(
        [lesions, mask_of(anatomy, LATERAL_VENTRICLES), anatomy == Structure.CORTEX], dtype=np.float32
    )
    truth[1:, anatomy == UNKNOWN] = UNKNOWN
    truth[1:, lesions] = 0
    return truth
