"""A lesion's signal and texture beside those of the same place in the other hemisphere."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache

import numpy as np

from msviewer.anatomy.midline import Midline
from msviewer.anatomy.structures import Structure
from msviewer.features.overlays import TEXTURE_MAPS, Overlay
from msviewer.features.picture_midline import picture_midline
from msviewer.features.white_matter import NormalWhiteMatter
from msviewer.lesions.intensity import signal
from msviewer.scans.stack import SliceStack

SIGNAL = "signal"

_LEAST_BRAIN_SHARE = 0.5
_MOST_OWN_SHARE = 0.25


class NoMirror(StrEnum):
    """Why a lesion has no other side to be compared with."""

    NO_MIDLINE = "The midline is not known, so there is no other side to compare with."
    NO_SYMMETRY = "This picture has no plain upright midline, so there is no other side to compare with."
    AT_MIDLINE = "It lies at the midline, so it is its own mirror image."
    NOT_SCANNED = "Its mirror image lies where the scan has no slice."


@dataclass(frozen=True, eq=False)
class Patch:
    """A (row, column) bool `mask` on the slice `index`, measured against normal white matter.

    Attributes:
        deviations: its mean `SIGNAL` and each of `TEXTURE_MAPS`, in standard deviations; empty where most
            of it is not brain tissue.
        texture: the whole slice's (row, column) map of the overlay that was asked for, likewise.
        structure: what most of it lies in.
    """

    index: int
    mask: np.ndarray
    deviations: Mapping[str, float]
    texture: np.ndarray
    structure: Structure


def both_sides(
    white_matter: NormalWhiteMatter, midline: Midline | None, index: int, mask: np.ndarray, overlay: Overlay
) -> tuple[Patch, Patch | NoMirror]:
    """A lesion's (row, column) bool `mask` on one slice, and its mirror image.

    Every map takes the settings of `overlay`. A picture has no `midline`, and its own symmetry stands in.
    """
    texture = cache(white_matter.texture)  # both are mostly on one slice

    def measured(index: int, mask: np.ndarray) -> Patch:
        tissue = mask & white_matter.brain(index)
        deviations = {}
        if tissue.sum() >= _LEAST_BRAIN_SHARE * mask.sum():
            maps = {name: texture(replace(overlay, feature=name), index) for name in TEXTURE_MAPS}
            maps = {SIGNAL: white_matter.signal(index), **maps}
            deviations = {name: float(values[tissue].mean()) for name, values in maps.items()}
        structure = Structure(int(np.bincount(white_matter.anatomy[index][mask]).argmax()))
        return Patch(index, mask, deviations, texture(overlay, index), structure)

    stack = white_matter.stack
    if stack.affine is None:
        mirror = _mirror_in_picture(white_matter, index, mask)
    else:
        mirror = mirror_image(stack, midline, index, mask)
    return measured(index, mask), mirror if isinstance(mirror, NoMirror) else measured(*mirror)


def mirror_image(
    stack: SliceStack, midline: Midline | None, index: int, mask: np.ndarray
) -> tuple[int, np.ndarray] | NoMirror:
    """The slice and (row, column) mask of a region's mirror image; in a tilted head, another slice."""
    if midline is None or stack.spacing_mm is None:
        return NoMirror.NO_MIDLINE
    return _mirrored(stack, np.array(stack.spacing_mm), midline, index, mask)


def _mirror_in_picture(
    white_matter: NormalWhiteMatter, index: int, mask: np.ndarray
) -> tuple[int, np.ndarray] | NoMirror:
    stack, brain = white_matter.stack, white_matter.anatomy[index] != Structure.OUTSIDE
    midline = picture_midline(signal(stack)[index], brain, white_matter.pixel_mm)
    if midline is None:
        return NoMirror.NO_SYMMETRY
    return _mirrored(stack, np.array([1.0, *white_matter.pixel_mm]), midline, index, mask)


def _mirrored(
    stack: SliceStack, spacing_mm: np.ndarray, midline: Midline, index: int, mask: np.ndarray
) -> tuple[int, np.ndarray] | NoMirror:
    def mirrored(voxels: np.ndarray) -> np.ndarray:
        offsets_mm = (voxels * spacing_mm - midline.point_mm) @ midline.normal
        return np.round(voxels - 2 * offsets_mm[:, None] * midline.normal / spacing_mm).astype(int)

    voxels = np.insert(np.argwhere(mask), 0, index, axis=1)
    other_index = int(mirrored(voxels.mean(axis=0, keepdims=True))[0, 0])
    if not 0 <= other_index < len(stack) or other_index in stack.filled_slices:
        return NoMirror.NOT_SCANNED

    # Each pixel there looks up its own mirror image, which leaves no holes.
    twins = mirrored(voxels)[:, 1:]
    reach = 1 + int(np.ceil(spacing_mm[0] / spacing_mm[1:].min()))  # a tilt shifts them from slice to slice
    first = np.clip(twins.min(axis=0) - reach, 0, mask.shape)
    end = np.clip(twins.max(axis=0) + reach + 1, 0, mask.shape)
    rows, columns = np.indices(tuple(end - first)).reshape(2, -1) + first[:, None]
    sources = mirrored(np.column_stack([np.full_like(rows, other_index), rows, columns]))[:, 1:]
    inside = ((sources >= 0) & (sources < mask.shape)).all(axis=1)
    other = np.zeros(mask.shape, bool)
    other[rows[inside], columns[inside]] = mask[tuple(sources[inside].T)]
    if not other.any():
        return NoMirror.NOT_SCANNED
    if other_index == index and (other & mask).sum() > _MOST_OWN_SHARE * mask.sum():
        return NoMirror.AT_MIDLINE
    return other_index, other
