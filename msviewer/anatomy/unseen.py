"""The parts of the brain that a scan does not show."""

from enum import StrEnum

import numpy as np

from msviewer.scans.stack import SliceStack


class Unseen(StrEnum):
    """Each value names a part, and fits a sentence such as "Not seen: ..."."""

    TOP = "the top of the brain"
    BASE = "the base of the brain"
    FRONT = "the front of the brain"
    BACK = "the back of the brain"
    LEFT = "the left side of the brain"
    RIGHT = "the right side of the brain"
    BEYOND_THE_EDGE = "the part of the brain beyond the scan's edge"
    GAP = "the part of the brain on blank or missing slices"
    OTHER_SLICES = "the brain beyond this one slice"


_SIDES = ((Unseen.LEFT, Unseen.RIGHT), (Unseen.BACK, Unseen.FRONT), (Unseen.BASE, Unseen.TOP))
_STRIDE_MM = 3.0
_USUAL_SLICE_MM = 5.0
_ABRUPT_SHARE = 0.05
# A whole brain tapers like a ball of this radius, and its cerebellum like a smaller one.
_RADIUS_MM, _BASE_RADIUS_MM = 70.0, 48.0
_TOLERATED_MM = 10.0  # routine slices often stop this short of the top
_PLENTY_MM2 = 1500.0


def unseen_parts(stack: SliceStack, brain: np.ndarray, pixel_mm: tuple[float, float]) -> tuple[Unseen, ...]:
    """Where the (slice, row, column) bool `brain` ends abruptly, at the scan's edge or within it."""
    if len(stack) == 1:
        return (Unseen.OTHER_SLICES,)
    spacing_mm = assumed_spacing_mm(stack, pixel_mm)
    found = set()
    for axis, step_mm in enumerate(spacing_mm):
        others = tuple(other for other in range(3) if other != axis)
        areas_mm2 = np.count_nonzero(brain, others) * np.prod(spacing_mm) / step_mm
        if _has_gap(areas_mm2):
            found.add(Unseen.GAP)
        for direction in (1, -1):
            side = _side(stack, axis, direction)
            if _ends_abruptly(
                areas_mm2[::direction], step_mm, _BASE_RADIUS_MM if side is Unseen.BASE else _RADIUS_MM
            ):
                found.add(side)
    if stack.scan.filled_slices and _gaps_cross_brain(stack, brain):
        found.add(Unseen.GAP)
    return tuple(part for part in Unseen if part in found)


def assumed_spacing_mm(stack: SliceStack, pixel_mm: tuple[float, float]) -> tuple[float, float, float]:
    """The stack's own spacing; for pictures, usual slices with the guessed `pixel_mm`."""
    return stack.spacing_mm or (_USUAL_SLICE_MM, *pixel_mm)


def _has_gap(areas_mm2: np.ndarray) -> bool:
    """Whether a section with next to no brain lies between two with plenty."""
    before, after = np.maximum.accumulate(areas_mm2), np.maximum.accumulate(areas_mm2[::-1])[::-1]
    around = np.minimum(before, after)
    return bool(((around > _PLENTY_MM2) & (areas_mm2 < _ABRUPT_SHARE * around)).any())


def _ends_abruptly(areas_mm2: np.ndarray, step_mm: float, radius_mm: float) -> bool:
    """Whether a section too large for the brain's tip is followed by next to none, and no more after that."""
    stride = max(1, round(_STRIDE_MM / step_mm))
    tip_mm2 = 2 * np.pi * radius_mm * (_TOLERATED_MM + (stride + 1) * step_mm / 2)
    largest_later = np.pad(np.maximum.accumulate(areas_mm2[::-1])[::-1], (0, stride))[stride:]
    return bool(((areas_mm2 > tip_mm2) & (largest_later < _ABRUPT_SHARE * areas_mm2)).any())


def _side(stack: SliceStack, axis: int, direction: int) -> Unseen:
    if stack.affine is None:
        return Unseen.BEYOND_THE_EDGE
    outwards = direction * stack.affine[:3, axis]
    nearest = int(np.abs(outwards).argmax())
    return _SIDES[nearest][int(outwards[nearest] > 0)]


def _gaps_cross_brain(stack: SliceStack, brain: np.ndarray) -> bool:
    on_scan_grid = stack.to_scan_grid(brain)
    return any(on_scan_grid[..., max(0, gap - 1) : gap + 2].any() for gap in stack.scan.filled_slices)
