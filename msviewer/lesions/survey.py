"""The first look at a scan: what is where, and whether the models know this kind of image."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from msviewer.anatomy.segmentation import Segmenter
from msviewer.anatomy.structures import Structure
from msviewer.bundled import MODELS
from msviewer.lesions import gate
from msviewer.lesions.intensity import signal, working_pixel_mm
from msviewer.progress import Progress, no_progress
from msviewer.scans.sequence import Sequence
from msviewer.scans.stack import SliceStack

_LEAST_BRAIN_MM2 = 300.0


@dataclass(frozen=True, eq=False)
class Survey:
    """What the first look found.

    Attributes:
        signal: (slice, row, column) float32, with air at 0.
        anatomy: (slice, row, column) uint8 of `Structure`.
        reason: why the scan gets no verdict, or None.
        pixel_mm: (row, column); for a picture, a guess that serves the networks and is never shown.
        filled: slices that were not acquired.
        coarse: as `Segmenter.coarse`.
    """

    signal: np.ndarray
    anatomy: np.ndarray
    sequence: Sequence
    reason: str | None
    pixel_mm: tuple[float, float]
    filled: frozenset[int] = frozenset()
    coarse: bool = False

    @cached_property
    def brain(self) -> np.ndarray:
        """(slice, row, column) bool: the brain with the fluid in and around it."""
        return self.anatomy != Structure.OUTSIDE

    def slice_reason(self, index: int) -> str | None:
        """Why this slice gets no verdict, or None."""
        if self.reason is None and index in self.filled:
            return "This slice is missing from the series."
        return self.reason or (None if self.brain[index].any() else "No brain is seen on this slice.")


@cache
def bundled_segmenter() -> Segmenter:
    return Segmenter((MODELS / "lesion" / "anatomy.onnx").read_bytes())


def survey(
    stack: SliceStack,
    sequence: Sequence | None = None,
    progress: Progress = no_progress,
    segmenter: Segmenter | None = None,
) -> Survey:
    """`sequence` is the reader's word, which stands above the tags and the pixels."""
    pixels = signal(stack)
    pixel_mm = working_pixel_mm(stack, pixels)
    size_mm = np.multiply(pixels.shape[1:], pixel_mm)
    if reason := gate.impossible(pixels, size_mm, stack.spacing_mm is not None):
        return Survey(pixels, np.zeros(pixels.shape, np.uint8), sequence or Sequence.OTHER, reason, pixel_mm)

    segmenter = segmenter or bundled_segmenter()
    segmentation = segmenter.segment(stack, pixels, pixel_mm, progress)
    anatomy = segmentation.on_grid(pixels.shape[1:])
    for axis in range(3):
        # The network bridges a blank slice among thin ones, in whichever plane they were stored.
        others = tuple(other for other in range(3) if other != axis)
        np.moveaxis(anatomy, axis, 0)[np.ptp(pixels, others) == 0] = Structure.OUTSIDE
    areas_mm2 = np.array([np.count_nonzero(plane) for plane in anatomy]) * np.prod(pixel_mm)
    anatomy[areas_mm2 < _LEAST_BRAIN_MM2] = Structure.OUTSIDE
    sequence, reason = gate.decide(stack, segmentation.sequences, float(areas_mm2.max()), sequence)
    return Survey(pixels, anatomy, sequence, reason, pixel_mm, stack.filled_slices, segmenter.coarse)
