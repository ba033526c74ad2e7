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
from msviewer.inference.windows import Window, whole_slices, windows_around
from msviewer.progress import Progress, no_progress, part_of, step_of
from msviewer.scans.sequence import Sequence
from msviewer.scans.stack import SliceStack
from msviewer.threads import in_threads

_LOOK_EVERY_MM = 2.0
_SCOUT_EVERY_MM = 12.0
_MARGIN_MM = 18.0
_WINDOW_MARGIN_MM = 9.0
_SPECK_SHARE = 0.03
_INSIDE = Structure.OUTSIDE
"""While looks are summed, this place holds the opposite, so that what was passed over stays 0."""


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
        outside = np.subtract(1, chances[_INSIDE], out=chances[Structure.OUTSIDE])
        outside[_specks(outside < 0.5, stack.spacing_mm is not None)] = 1

        # Slices with little brain say little about the sequence.
        weights = np.count_nonzero(outside < 0.5, (1, 2)).astype(float) ** 2
        sequences = weights @ named / max(weights.sum(), 1)
        return Segmentation(chances, places, dict(zip(SEQUENCES, sequences.tolist(), strict=True)))

    def _with_mirror_image(self, slices: np.ndarray, progress: Progress) -> tuple[np.ndarray, np.ndarray]:
        sums, windows = _no_chances(slices.shape), whole_slices(len(slices))
        named = self._add_chances(sums, slices, windows, step_of(progress, 0, 2))
        named += self._add_chances(sums[..., ::-1], slices[..., ::-1], windows, step_of(progress, 1, 2))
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
        margin, window_margin = round(_MARGIN_MM / self.pixel_mm), round(_WINDOW_MARGIN_MM / self.pixel_mm)

        chances = _no_chances(volume.shape)
        windows = windows_around(self._scouted(volume, part_of(progress, 0, 0.1)), window_margin, margin)
        named = self._add_chances(chances, volume, windows, part_of(progress, 0.1, 0.4))
        brain = chances[_INSIDE] > 0.5
        if not brain.any():
            return chances, named, places

        box = box_around(brain, [margin] * 3)
        upright, sums = Upright(stack.plane), chances[(slice(None), *box)]
        for done, axis in enumerate(upright.other_axes):
            turned = partial(upright.slices, axis=axis, mirrored=True)
            windows = windows_around(turned(brain[box]), window_margin, window_margin)
            part = step_of(part_of(progress, 0.4, 1), done, 2)
            self._add_chances(turned(sums), turned(volume[box]), windows, part)
        sums /= 3
        return chances, named, places

    def _scouted(self, volume: np.ndarray, progress: Progress) -> np.ndarray:
        """(slice, row, column) bool: the brain on a few slices far apart, and nothing on the others."""
        step = round(_SCOUT_EVERY_MM / self.pixel_mm)
        few = volume[::step]
        chances = _no_chances(few.shape)
        self._add_chances(chances, few, whole_slices(len(few)), progress)
        brain = np.zeros(volume.shape, bool)
        brain[::step] = chances[_INSIDE] > 0.5
        return brain

    def _add_chances(
        self, sums: np.ndarray, slices: np.ndarray, windows: list[Window], progress: Progress
    ) -> np.ndarray:
        """Add the probabilities in these windows to the (structure, slice, row, column) `sums`.

        Returns the (slice, sequence) probabilities, which are 0 on a slice without a window.
        """
        images = in_foreground_units(slices)

        def predict(window: Window) -> tuple[np.ndarray, np.ndarray]:
            image = images[window]
            maps, sequences = self.network(padded(image)[None, None])
            maps[:, _INSIDE] = 1 - maps[:, Structure.OUTSIDE]
            return maps[0, :, : image.shape[0], : image.shape[1]], sequences[0]

        named = np.zeros((len(slices), len(SEQUENCES)), np.float32)
        for window, (maps, sequences) in zip(windows, in_threads(predict, windows, progress), strict=True):
            sums[(slice(None), *window)] += maps
            named[window[0]] = sequences
        return named


def _no_chances(shape: tuple[int, ...]) -> np.ndarray:
    return np.zeros((len(Structure), *shape), np.float32)


def _specks(brain: np.ndarray, is_volume: bool) -> np.ndarray:
    """The small pieces of a (slice, row, column) bool brain, which lie in the face or in text."""
    structure = ndimage.generate_binary_structure(3, 1)
    structure[[0, 2]] &= is_volume
    parts, _ = ndimage.label(brain, structure)
    sizes = np.bincount(parts.ravel())
    sizes[0] = 0
    return ((sizes > 0) & (sizes < _SPECK_SHARE * sizes.max()))[parts]
