"""What a contact sheet keeps of a lone slice: the votes, and a small packed picture with its outlines."""

import zlib
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from msviewer.lesions.findings import Findings
from msviewer.methods.reading import Judgement, unseen_remarks
from msviewer.remarks import Remark
from msviewer.scans.stack import SliceStack

_PIXELS = 256  # along the longer side
_ROOM_AROUND_BRAIN = 1.25
_WHITE_PERCENTILE = 99.7


class Layers(NamedTuple):
    """A tile's (row, column) arrays with square pixels: uint8 `grey`, and two bool masks."""

    grey: np.ndarray
    lesions: np.ndarray
    brain: np.ndarray


@dataclass(frozen=True, eq=False)
class Tile:
    """A model's own answer on one slice. It takes some 30 kB, so there can be thousands.

    Attributes:
        lesion_count: None where the model outlined nothing.
        remarks: what the reader must know of the slice, such as where it lies in a screen capture.
    """

    judgement: Judgement
    lesion_count: int | None
    remarks: tuple[Remark, ...]
    _shape: tuple[int, int]
    _packed: bytes

    @classmethod
    def of(cls, stack: SliceStack, findings: Findings | None, judgement: Judgement) -> "Tile":
        """Of a stack of one slice."""
        pixels = stack.pixels[0]
        brain = findings.anatomy[0] > 0 if findings else np.zeros(pixels.shape, bool)
        sample = _sample_around(brain, stack.spacing_mm[1:] if stack.spacing_mm else (1.0, 1.0))
        values = -pixels[sample] if stack.scan.inverted else pixels[sample]
        grey = np.interp(values, np.percentile(values, (0, _WHITE_PERCENTILE)), (0, 255))
        counted = [lesion.id for lesion in findings.lesions] if findings else []
        lesions = np.isin(findings.labels[0][sample], counted) if findings else brain[sample]
        layers = np.stack([grey, lesions, brain[sample]]).astype(np.uint8)
        remarks = tuple(dict.fromkeys([*stack.scan.warnings, *unseen_remarks(stack.scan, findings)]))
        count = len(counted) if findings else None
        return cls(judgement, count, remarks, values.shape, zlib.compress(layers.tobytes(), 1))

    def layers(self) -> Layers:
        grey, lesions, brain = np.frombuffer(zlib.decompress(self._packed), np.uint8).reshape(3, *self._shape)
        return Layers(grey, lesions > 0, brain > 0)


def _sample_around(brain: np.ndarray, pixel_mm: tuple[float, ...]) -> tuple[np.ndarray, ...]:
    """An index that takes the brain with its head, or without one the whole slice, in square pixels."""
    spans = []
    for axis, size in enumerate(brain.shape):
        lines = np.flatnonzero(brain.any(axis=1 - axis))
        first, last = (lines[0], lines[-1]) if lines.size else (0, size - 1)
        middle, reach = (first + last) / 2, _ROOM_AROUND_BRAIN * (last - first) / 2
        spans.append((max(0, middle - reach), min(size - 1, middle + reach)))
    extents_mm = (np.ptp(spans, axis=1) + 1) * pixel_mm
    step_mm = max(extents_mm.max() / _PIXELS, min(pixel_mm))
    counts = np.ceil(extents_mm / step_mm).astype(int)
    lines_taken = (
        np.linspace(*span, count).round().astype(int) for span, count in zip(spans, counts, strict=True)
    )
    return np.ix_(*lines_taken)
