"""What the anatomy network learns from: whole slices of every kind, painted and real."""

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor
from torch.nn import functional

from msviewer.anatomy.network_input import PIXEL_MM, SEQUENCES, in_foreground_units
from msviewer.anatomy.structures import Structure
from msviewer.inference.torch_device import autocast
from msviewer.scans.sequence import Sequence
from msviewer.training.lesion import augment, painted_lesions
from msviewer.training.lesion.head import Cut, Head
from msviewer.training.lesion.tissues import STRUCTURE_OF, UNKNOWN, Tissue
from msviewer.training.lesion.variants import variant_gains
from recipes.lesion import contrast
from recipes.lesion.non_brains import non_brain

SIZE, BATCH = 128, 12
_SEQUENCE_SHARES = (0.39, 0.2, 0.24, 0.05, 0.06, 0.06)
_NON_BRAIN_SHARE = 0.06
_TELLING_BRAIN_PIXELS = 500
_SEQUENCE_WEIGHT = 0.25


class AnatomyExamples:
    """`real_share` of the slices come from real scans, where there are any of the sequence drawn."""

    def __init__(self, heads: list[Head], real_share: float) -> None:
        self._real_share = real_share
        self._painted = [head for head in heads if head.sequence is None]
        self._real: dict[Sequence, dict[str, list[Head]]] = {}
        for head in heads:
            if head.sequence is not None:
                self._real.setdefault(head.sequence, {}).setdefault(head.site, []).append(head)

    def loss(self, network: torch.nn.Module, rng: np.random.Generator) -> Tensor:
        on = next(network.parameters()).device
        examples = zip(*(self.example(rng) for _ in range(BATCH)), strict=True)
        images, anatomy, sequences = (torch.from_numpy(np.stack(part)).to(on) for part in examples)
        with autocast():
            outputs = network(images.contiguous(memory_format=torch.channels_last))
        maps, named = (output.float() for output in outputs)
        naming = functional.cross_entropy(named, sequences, ignore_index=UNKNOWN, label_smoothing=0.02)
        return _structure_loss(maps, anatomy.long()) + _SEQUENCE_WEIGHT * naming

    def example(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.int64]:
        """The input (1, SIZE, SIZE), its `Structure`s (SIZE, SIZE), and its index in `SEQUENCES`."""
        if rng.random() < _NON_BRAIN_SHARE:
            image, anatomy = non_brain(SIZE, rng), np.zeros((SIZE, SIZE), np.int8)
            image = image / image[image >= image.mean()].mean().clamp(min=1e-3)
            label = SEQUENCES.index(Sequence.OTHER)
        else:
            sequence = SEQUENCES[rng.choice(len(SEQUENCES), p=_SEQUENCE_SHARES)]
            image, anatomy = self._slice(sequence, rng)
            label = _sequence_label(sequence, anatomy)
        image = _as_saved(image, rng)
        if rng.random() < 0.25:  # a tight crop, padded as the network's input is
            top, bottom, left, right = rng.integers(0, 18, 4)
            frame = np.zeros((SIZE, SIZE), bool)
            frame[top : SIZE - bottom, left : SIZE - right] = True
            image, anatomy = image * torch.from_numpy(frame), anatomy * frame
        return in_foreground_units(image.numpy()) * rng.uniform(0.8, 1.2), anatomy, np.int64(label)

    def _slice(self, sequence: Sequence, rng: np.random.Generator) -> tuple[Tensor, np.ndarray]:
        disguised = sequence in (Sequence.OTHER, Sequence.DIFFUSION) and rng.random() < 0.5
        source = Sequence.FLAIR if disguised else sequence
        head = self._head(source, rng)
        if head.sequence is None:
            paint = contrast.paint(source, rng, skull=rng.random() < 0.75)
        else:
            paint = variant_gains(rng, 0.4 if source is Sequence.FLAIR else 0)
            if head.midline is not None and rng.random() < 0.15:
                paint[Tissue.OUTSIDE] = 0
        cut = _random_cut(head, rng)
        # Averaged first, as a scan is when it is brought to the network's pixels.
        plane = ndimage.gaussian_filter(cut.signal(head, paint), 0.5 / head.spacing_mm[2], truncate=2)
        image, tissues = cut.resampled([plane]), cut.tissues(head)
        if head.sequence is None:
            image = _textured(image, tissues, rng)
        anatomy = STRUCTURE_OF[tissues]
        image, anatomy = _with_disease(image, anatomy, source, rng, 0.5 if head.sequence is None else 0.15)

        brain = torch.from_numpy(anatomy > 0)[None]
        if sequence is Sequence.DIFFUSION and (disguised or head.sequence is None):
            image = _as_diffusion(image, brain, rng)
        if disguised and sequence is Sequence.OTHER:
            image = _as_gradient_echo(image, brain, rng)
        if head.sequence is None and sequence is Sequence.CT and rng.random() < 0.7:
            image = image.clamp(max=rng.uniform(1.6, 3))
        return image, anatomy

    def _head(self, sequence: Sequence, rng: np.random.Generator) -> Head:
        sites = list(self._real.get(sequence, {}).values())
        if not sites or rng.random() > self._real_share * min(1, len(sites) / 3):
            return self._painted[rng.integers(len(self._painted))]
        weights = np.minimum([len(heads) for heads in sites], 12) ** 0.7
        heads = sites[rng.choice(len(sites), p=weights / weights.sum())]
        return heads[rng.integers(len(heads))]


def _structure_loss(logits: Tensor, anatomy: Tensor) -> Tensor:
    """Cross-entropy plus Dice loss over the pixels whose structure is known."""
    known = anatomy >= 0
    logs = logits.contiguous().log_softmax(1)
    right = logs.gather(1, anatomy.clamp(min=0)[:, None])[:, 0] * known
    values = anatomy.clamp(min=0).flatten()
    overlap = logs.new_zeros(len(Structure)).index_add(0, values, (right.exp() * known).flatten())
    true = torch.bincount(values, known.flatten().float(), len(Structure))
    found = (logs.exp() * known[:, None]).sum((0, 2, 3))
    dice = (2 * overlap + 10) / (found + true + 10)
    return -right.sum() / known.sum().clamp(min=1) + 1 - dice.mean()


def _sequence_label(sequence: Sequence, anatomy: np.ndarray) -> int:
    """A slice with little brain does not tell its sequence."""
    if np.count_nonzero(anatomy) >= _TELLING_BRAIN_PIXELS:
        return SEQUENCES.index(sequence)
    return UNKNOWN if anatomy.any() else SEQUENCES.index(Sequence.OTHER)


def _textured(image: Tensor, tissues: np.ndarray, rng: np.random.Generator) -> Tensor:
    """Flat paint made uneven: slightly in the brain, and much in the muscle, fat and marrow around it."""
    mixed = (tissues == Tissue.SOFT_TISSUE) | (tissues == Tissue.MARROW)
    strength = np.where(mixed, rng.uniform(0.2, 0.8), rng.uniform(0.01, 0.07)).astype(np.float32)
    strength[tissues == Tissue.CEREBELLUM] *= 2
    grain = augment.smooth_noise(SIZE, int(rng.integers(20, 70)), rng).clamp(-2, 1.6)
    return image * (torch.from_numpy(strength) * grain).exp()


def _with_disease(
    image: Tensor, anatomy: np.ndarray, sequence: Sequence, rng: np.random.Generator, share: float
) -> tuple[Tensor, np.ndarray]:
    """A `share` of the slices get lesions, which stay the tissue that they lie in. Some get a tumour."""
    known = np.maximum(anatomy, 0)
    if rng.random() < share:
        if rng.random() < 0.4:
            profile = painted_lesions.confluent_lesions(known, PIXEL_MM, rng)
        else:
            profile = painted_lesions.small_lesions(known, PIXEL_MM, rng, int(rng.integers(1, 7)))
        image = painted_lesions.with_lesions(image, profile, sequence, rng)
    if rng.random() < (0.25 if sequence is Sequence.T1 else 0.08):
        image, mass = painted_lesions.with_mass(image, known, PIXEL_MM, sequence, rng)
        anatomy = np.where(mass, np.int8(Structure.WHITE_MATTER), anatomy)
    return image, anatomy


def _as_saved(image: Tensor, rng: np.random.Generator) -> Tensor:
    """Through a scanner, and at times through a viewer and a picture file."""
    kept = image > 0 if rng.random() < 0.4 else 1  # noise is added before or after the skull is removed
    image = augment.scanned(image, rng)
    if rng.random() < 0.75:
        image = augment.noisy(image, rng, 0.15 * rng.random() ** 2) * kept
    image = image ** float(np.exp(rng.normal(0, 0.17)))
    if rng.random() < 0.35:
        image = augment.windowed(image, rng)
    if rng.random() < 0.12:
        image = augment.with_text(image, rng)
    return augment.as_jpeg(image, rng) if rng.random() < 0.1 else image


def _as_diffusion(image: Tensor, brain: Tensor, rng: np.random.Generator) -> Tensor:
    """Coarse and grainy, with the scalp all but lost in the noise."""
    image = image * (augment.blurred(brain.float(), 1.0) * 1.5).clamp(rng.uniform(0.02, 0.15), 1)
    grain = augment.smooth_noise(SIZE, int(rng.integers(50, 90)), rng, 2) * rng.uniform(0.04, 0.12)
    return torch.hypot(augment.blurred(image, rng.uniform(0.8, 1.3)) + grain[:1], grain[1:])


def _as_gradient_echo(flair: Tensor, brain: Tensor, rng: np.random.Generator) -> Tensor:
    """Like T2*, susceptibility or time-of-flight: fluid about as bright as the brain, and vessels."""
    inside = augment.blurred(brain.float(), 0.6)
    flat = 1 + (flair - 1) * torch.where(flair < 0.9, rng.uniform(-0.2, 0.3), rng.uniform(0.1, 0.8))
    ridges = (-((augment.smooth_noise(SIZE, 30, rng) / 0.12) ** 2)).clamp(min=-20).exp()
    vessels = ridges * (augment.smooth_noise(SIZE, 20, rng) > rng.uniform(0.2, 1.5))
    flat = flat * (1 + vessels * (rng.uniform(0.5, 2) if rng.random() < 0.25 else rng.uniform(-0.6, 0)))
    return inside * flat + (1 - inside) * flair ** rng.uniform(0.5, 1) * rng.uniform(0.25, 0.9)


def _random_cut(head: Head, rng: np.random.Generator) -> Cut:
    """A slice in any plane that the head's voxels allow, mostly through the brain."""
    whole = head.shape[0] * head.spacing_mm[0] > 100
    across = 0.55 if head.spacing_mm[0] < 2.5 else 0.4 if head.spacing_mm[0] < 4.5 else 0
    axis = int(rng.integers(1, 3)) if whole and rng.random() < across else 0
    offset_mm = rng.normal(0, 9, 3)
    offset_mm[axis] = rng.normal(0, (38, 42, 32)[axis])
    centre = np.clip(head.middle + offset_mm / head.spacing_mm, 0, np.array(head.shape) - 1).round()
    to_mm = augment.random_turn(PIXEL_MM, 0.33, 0.06, rng)
    warp_mm = augment.smooth_noise(SIZE, 7, rng, 2) * rng.uniform(0, 2.5)
    return Cut(head, axis, centre, head.random_thickness(axis, rng, 0.5), SIZE, to_mm, warp_mm)
