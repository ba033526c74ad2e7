"""The finder run over a whole scan: in its own plane, and in all three where slices are thin."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import ndimage

from msviewer.anatomy.midline import Midline, find_midline
from msviewer.imaging.volume import Box, box_around
from msviewer.inference.network import Network
from msviewer.inference.planes import Upright, is_thin
from msviewer.inference.resampling import nearest, padded, resized
from msviewer.inference.windows import Window, whole_slices, windows_around
from msviewer.lesions.finder_input import NEIGHBOUR_MM, PIXEL_MM, finder_input, in_white_matter_units
from msviewer.lesions.survey import Survey
from msviewer.progress import Progress, no_progress, step_of
from msviewer.scans.stack import SliceStack
from msviewer.threads import in_threads

_FARTHEST_NEIGHBOUR_MM = 10.0
_MARGIN_MM = 6.0
_WINDOW_MARGIN = 2  # pixels, beyond the 3 that are kept around the brain


@dataclass(frozen=True, eq=False)
class Maps:
    """The finder's output in the box around the brain, on the stack's own pixels: (slice, row, column).

    Attributes:
        box: where the arrays lie in the stack.
        image: signal, with white matter at 1.
        lesion: probability, the mean over planes, mirror images and networks.
        ventricle, cortex: probabilities.
        acquired: bool, false where a gap in the series was filled.
        planes: 1, or 3 where slices are thin.
        spacing_mm: (3,); where the slices' is not known, too far for them to be neighbours.
        midline: from the box's corner; None where it is not known.
    """

    box: Box
    image: np.ndarray
    lesion: np.ndarray
    ventricle: np.ndarray
    cortex: np.ndarray
    acquired: np.ndarray
    planes: int
    spacing_mm: np.ndarray
    midline: Midline | None

    @property
    def midline_on_stack(self) -> Midline | None:
        """`midline`, from the stack's corner."""
        corner_mm = self.spacing_mm * [part.start for part in self.box]
        return None if self.midline is None else self.midline.from_origin(-corner_mm)


def find(
    stack: SliceStack, seen: Survey, finders: Sequence[Network], progress: Progress = no_progress
) -> Maps:
    """The maps of a scan that the survey let in."""
    box = box_around(seen.brain, (0, *(round(_MARGIN_MM / mm) for mm in seen.pixel_mm)))
    image, brain, anatomy = seen.signal[box], seen.brain[box], seen.anatomy[box]
    if seen.coarse:  # such a model knows no white matter, and learnt in units of the brain's median
        image = image / max(float(np.median(image[brain])), np.finfo(np.float32).tiny)
    else:
        image = in_white_matter_units(image, anatomy, seen.sequence)

    thin = is_thin(stack)
    spacing_mm = np.array(
        (stack.spacing_mm[0] if stack.spacing_mm else 2 * _FARTHEST_NEIGHBOUR_MM, *seen.pixel_mm)
    )
    scale = spacing_mm / PIXEL_MM if thin else np.array((1, *spacing_mm[1:] / PIXEL_MM))
    shape = tuple(np.maximum(1, np.round(image.shape * scale)).astype(int).tolist())
    near_brain = ndimage.uniform_filter(resized(brain, shape), (1, 7, 7), mode="constant") > 0.1
    volumes = [resized(image, shape) * near_brain, nearest(anatomy, shape)]

    midline = find_midline(stack, seen.signal, seen.brain) if len(stack) > 1 else None
    working_mm = spacing_mm * image.shape / shape
    if midline is not None:
        midline = midline.from_origin([part.start for part in box] * spacing_mm)
        on_working_grid = midline.from_origin((working_mm - spacing_mm) / 2)
        volumes += [
            on_working_grid.mirrored(volumes[0], working_mm),
            on_working_grid.offsets_mm(shape, working_mm),
        ]

    gap_mm = PIXEL_MM if thin else spacing_mm[0]
    step = max(1, round(NEIGHBOUR_MM / gap_mm)) if gap_mm <= _FARTHEST_NEIGHBOUR_MM else 0
    upright = Upright(stack.plane if thin else None)
    looks = _looks(finders, thin)
    sums = np.zeros((3, *shape), np.float32)
    for done, look in enumerate(looks):
        turned = partial(upright.slices, axis=look.axis, mirrored=look.mirrored)
        near, view = turned(near_brain), turned(sums)
        windows = whole_slices(len(near)) if seen.coarse else windows_around(near, _WINDOW_MARGIN)
        predict = partial(_summed_maps, look.finders, [turned(volume) for volume in volumes], step, seen)
        answers = in_threads(predict, windows, step_of(progress, done, len(looks)))
        for window, maps in zip(windows, answers, strict=True):
            view[(slice(None), *window)] += maps
    sums /= sum(len(look.finders) for look in looks)
    lesion, ventricle, cortex = in_threads(partial(resized, shape=image.shape), list(sums))
    return Maps(
        box,
        image,
        lesion * brain,
        ventricle,
        cortex,
        ~stack.filled_mask()[box],
        3 if thin else 1,
        spacing_mm,
        midline,
    )


@dataclass(frozen=True)
class _Look:
    """The finders that are shown the slices across one axis, as they are or mirrored."""

    axis: int
    mirrored: bool
    finders: Sequence[Network]


def _looks(finders: Sequence[Network], thin: bool) -> list[_Look]:
    if not thin:
        return [_Look(0, mirrored, finders) for mirrored in (False, True)]
    # Three planes already give three opinions, so there the mirror image takes turns.
    looks = [
        _Look(axis, mirrored, finders[(axis + mirrored) % 2 :: 2])
        for axis in range(3)
        for mirrored in (False, True)
    ]
    return [look for look in looks if look.finders]


def _summed_maps(
    finders: Sequence[Network], volumes: list[np.ndarray], step: int, seen: Survey, window: Window
) -> np.ndarray:
    """(3, row, column): the sum of the finders' maps in one window. Its neighbours are `step` slices away.

    `volumes` are the signal and the anatomy, then the other side's signal and offsets where they are known.
    """
    image, *others = volumes
    index, rows, columns = window
    with_neighbours = np.clip([index - step, index, index + step], 0, len(image) - 1)
    slices = image[with_neighbours, rows, columns]
    anatomy, *other_side = (padded(volume[window])[None] for volume in others)
    inputs = finder_input(padded(slices)[None], anatomy, seen.sequence, tuple(other_side) or None)
    maps = np.sum([finder(inputs)[0][0] for finder in finders], axis=0)
    return maps[:, : slices.shape[1], : slices.shape[2]]
