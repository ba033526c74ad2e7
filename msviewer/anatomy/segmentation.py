"""The anatomy network run over a scan: its structures, and what sequence it looks like."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import ndimage

from msviewer.anatomy.network_input import SEQUENCES, in_foreground_units
from msviewer.anatomy.structures import Structure
from msviewer.imaging.volume import box_around
from msviewer.inference.network import Network
from msviewer.inference.planes import Upright, is_thin
from msviewer.inference.resampling import padded, resized
from msviewer.progress import Progress, no_progress, part_of, step_of
from msviewer.scans.sequence import Sequence
from msviewer.scans.stack import SliceStack
from msviewer.threads import in_threads

_LOOK_EVERY_MM = 2.0
_MARGIN_MM = 18.0
_SPECK_SHARE = 0.03


@dataclass(frozen=True, eq=False)
class Segmentation:
    """A scan's structures at the network's own resolution.

    Attributes:
        chances: (structure, slice, row, column) probabilities, over the stack's whole field of view.
        places: for each of the stack's slices, its fractional index among those of `chances`.
        sequences: the probability of each.
    """

    chances: np.ndarray
    places: np.ndarray
    sequences: dict[Sequence, float]

    def on_grid(self, shape: tuple[int, ...]) -> np.ndarray:
        """(slice, row, column) uint8 of `Structure`, for slices of this many rows and columns."""
        return np.stack(list(in_threads(partial(self._slice_on_grid, shape), self.places.tolist())))

    def _slice_on_grid(self, shape: tuple[int, ...], place: float) -> np.ndarray:
        anatomy = np.zeros(shape, np.uint8)
        before, after = self.chances[:, int(place)], self.chances[:, int(np.ceil(place))]
        if min(before[Structure.OUTSIDE].min(), after[Structure.OUTSIDE].min()) >= 0.5:
            return anatomy
        between = before + (after - before) * (place % 1)
        inside = resized(between[Structure.OUTSIDE], shape) < 0.5
        if not inside.any():
            return anatomy
        box = box_around(inside, (0, 0))
        labels = anatomy[box]
        likeliest = np.zeros(labels.shape, np.float32)
        # One structure at a time, and only those that win somewhere: large pictures stay affordable.
        wins = np.bincount(between[1:, between[Structure.OUTSIDE] < 0.5].argmax(0) + 1)
        for structure in np.flatnonzero(wins):
            chance = resized(between[structure], shape, box)
            # Structures come in rising order, so the last one that is likelier is also the largest.
            np.maximum(labels, (chance > likeliest) * np.uint8(structure), out=labels)
            np.maximum(likeliest, chance, out=likeliest)
        labels *= inside[box]
        return anatomy


class Segmenter:
    """An anatomy network, with the settings in its file.

    Attributes:
        coarse: it is that of a model folder of format 1, and knows only cerebrum and posterior fossa.
    """

    def __init__(self, content: bytes) -> None:
        self.network = Network(content)
        self.pixel_mm = float(self.network.settings["pixel_mm"])
        self.coarse = "coarse" in self.network.settings

    def segment(
        self,
        stack: SliceStack,
        signal: np.ndarray,
        pixel_mm: tuple[float, float],
        progress: Progress = no_progress,
    ) -> Segmentation:
        """`signal` is (slice, row, column) with air at 0, and `pixel_mm` the size of its pixels."""
        sizes_mm = np.multiply(signal.shape[1:], pixel_mm)
        shape = tuple(round(mm / self.pixel_mm) for mm in sizes_mm)
        if is_thin(stack) and not self.coarse:
            chances, named, places = self._in_three_planes(stack, signal, shape, progress)
        else:
            step = max(1, round(_LOOK_EVERY_MM / stack.spacing_mm[0])) if stack.spacing_mm else 1
            looked_at = np.unique([*range(0, len(signal), step), len(signal) - 1])
            slices = np.stack([resized(signal[index], shape) for index in looked_at])
            chances, named = self._with_mirror_image(slices, progress)
            places = np.interp(np.arange(len(signal)), looked_at, np.arange(len(looked_at)))
        outside = chances[Structure.OUTSIDE]
        outside[_specks(outside < 0.5, stack.spacing_mm is not None)] = 1

        # Slices with little brain say little about the sequence.
        weights = np.count_nonzero(outside < 0.5, (1, 2)).astype(float) ** 2
        sequences = weights @ named / max(weights.sum(), 1)
        return Segmentation(chances, places, dict(zip(SEQUENCES, sequences.tolist(), strict=True)))

    def _with_mirror_image(self, slices: np.ndarray, progress: Progress) -> tuple[np.ndarray, np.ndarray]:
        sums = np.zeros((len(Structure), *slices.shape), np.float32)
        named = self._add_chances(sums, slices, step_of(progress, 0, 2))
        named += self._add_chances(sums[..., ::-1], slices[..., ::-1], step_of(progress, 1, 2))
        sums /= 2
        return sums, named / 2

    def _in_three_planes(
        self, stack: SliceStack, signal: np.ndarray, shape: tuple[int, ...], progress: Progress
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """As the stack lies, then across it in the box around the head that this found."""
        assert stack.spacing_mm is not None
        count = round(len(signal) * stack.spacing_mm[0] / self.pixel_mm)
        places = np.clip((np.arange(len(signal)) + 0.5) * count / len(signal) - 0.5, 0, count - 1)
        volume = resized(signal, (count, *shape))
        chances = np.zeros((len(Structure), *volume.shape), np.float32)
        named = self._add_chances(chances, volume, part_of(progress, 0, 0.4))
        brain = chances[Structure.OUTSIDE] < 0.5
        if not brain.any():
            return chances, named, places

        box = box_around(brain, [round(_MARGIN_MM / self.pixel_mm)] * 3)
        upright, sums = Upright(stack.plane), chances[(slice(None), *box)]
        for done, axis in enumerate(upright.other_axes):
            turned = partial(upright.slices, axis=axis, mirrored=True)
            self._add_chances(turned(sums), turned(volume[box]), step_of(part_of(progress, 0.4, 1), done, 2))
        sums /= 3
        return chances, named, places

    def _add_chances(self, sums: np.ndarray, slices: np.ndarray, progress: Progress) -> np.ndarray:
        """Add the probabilities to the (structure, slice, row, column) `sums`; return (slice, sequence) ones.

        The network sees whole slices: on smaller ones its borders move, and the finder's box with them.
        """
        images = padded(in_foreground_units(slices))[:, None, None]
        rows, columns = slices.shape[1:]
        named = np.empty((len(slices), len(SEQUENCES)), np.float32)
        for index, (maps, sequences) in enumerate(in_threads(self.network, list(images), progress)):
            sums[:, index] += maps[0, :, :rows, :columns]
            named[index] = sequences[0]
        return named


def _specks(brain: np.ndarray, is_volume: bool) -> np.ndarray:
    """The small pieces of a (slice, row, column) bool brain, which lie in the face or in text."""
    structure = ndimage.generate_binary_structure(3, 1)
    structure[[0, 2]] &= is_volume
    parts, _ = ndimage.label(brain, structure)
    sizes = np.bincount(parts.ravel())
    sizes[0] = 0
    return ((sizes > 0) & (sizes < _SPECK_SHARE * sizes.max()))[parts]
