"""Texture and signal in standard deviations from one scan's own normal white matter."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from msviewer.anatomy.structures import BRAIN_TISSUE, Structure, mask_of
from msviewer.features.overlays import Overlay
from msviewer.imaging.volume import box_around
from msviewer.lesions.intensity import working_pixel_mm
from msviewer.scans.stack import SliceStack

WHITE_MATTER = (Structure.WHITE_MATTER, Structure.CORPUS_CALLOSUM)

_BORDER_MM = 1.0  # where a pixel holds two tissues
_HALO_MM = 3.0  # around a lesion
_REFERENCE_SLICES = 5
_LEAST_NORMAL_MM2 = 300.0
_ONE_DEVIATION = 34.13  # per cent of a normal distribution, between its median and one deviation from it
_DARKEST_PERCENTILE = 2
_MARGIN_PIXELS = 12  # beyond the widest window's reach


class _Norm(NamedTuple):
    """The median and the standard deviation of something in normal white matter."""

    median: float
    deviation: float

    @classmethod
    def of(cls, values: np.ndarray, sign: int) -> "_Norm":
        """By percentiles, which a missed lesion hardly moves, and on the side where lesions lie."""
        median, beyond = np.percentile(values, (50, 50 + sign * _ONE_DEVIATION))
        # In an image without noise most values are one, and any other is far from normal.
        deviation = abs(beyond - median) or values.std() or 1e-6
        return cls(float(median), float(deviation))

    def deviations(self, values: np.ndarray) -> np.ndarray:
        return (values - self.median) / self.deviation


class NormalWhiteMatter:
    """The yardstick of one stack. Use it only if it is `measurable`.

    Args:
        anatomy: (slice, row, column) of `Structure`.
        lesions: the same shape, nonzero where a lesion was proposed; None where none were looked for.
        value_range: what the grey levels of a co-occurrence matrix span.

    Attributes:
        pixel_mm: (row, column); for a picture without sizes, a guess that is never shown.
        name: "white matter"; or "brain tissue", which stands in where little is seen, as on one low slice.
    """

    def __init__(
        self,
        stack: SliceStack,
        anatomy: np.ndarray,
        lesions: np.ndarray | None,
        value_range: tuple[float, float],
    ) -> None:
        self.stack, self.anatomy = stack, anatomy
        self._lesions = np.broadcast_to(0, anatomy.shape) if lesions is None else lesions
        self._value_range = value_range
        self.pixel_mm = working_pixel_mm(stack)
        self._norms: dict[Overlay, _Norm] = {}
        self._measure_against("white matter", WHITE_MATTER)
        if not self.measurable:
            self._measure_against("brain tissue", BRAIN_TISSUE)

    @property
    def measurable(self) -> bool:
        """Whether the scan shows enough normal tissue."""
        pixels = sum(np.count_nonzero(mask) for mask in self._reference.values())
        return bool(pixels * np.prod(self.pixel_mm) >= _LEAST_NORMAL_MM2)

    def brain(self, index: int) -> np.ndarray:
        """(row, column) bool: brain tissue with its lesions, without the fluid in and around it."""
        return mask_of(self.anatomy[index], BRAIN_TISSUE) | (self._lesions[index] != 0)

    def normal(self, index: int) -> np.ndarray:
        """(row, column) bool: white matter that is clear of other tissue and of lesions."""
        inner = ndimage.minimum_filter(mask_of(self.anatomy[index], self._tissue), self._square(_BORDER_MM))
        return inner & ~ndimage.maximum_filter(self._lesions[index] != 0, self._square(_HALO_MM))

    def signal(self, index: int) -> np.ndarray:
        """(row, column) signal in standard deviations from normal white matter, brighter being more."""
        return self._signal_norm.deviations(self._polarity * self.stack.pixels[index])

    def texture(self, overlay: Overlay, index: int) -> np.ndarray:
        """(row, column) float32 map in standard deviations from normal white matter; NaN off the `brain`."""
        if overlay not in self._norms:
            normal = [self._map(overlay, at)[mask] for at, mask in self._reference.items()]
            self._norms[overlay] = _Norm.of(np.concatenate(normal), overlay.kind.sign)
        return self._norms[overlay].deviations(self._map(overlay, index))

    def _measure_against(self, name: str, tissue: tuple[Structure, ...]) -> None:
        self.name, self._tissue = name, tissue
        self._reference = {index: self.normal(index) for index in self._reference_slices()}

    def _map(self, overlay: Overlay, index: int) -> np.ndarray:
        brain = self.brain(index)
        values = np.full(brain.shape, np.nan, np.float32)
        if brain.any():
            box = box_around(brain, (_MARGIN_PIXELS, _MARGIN_PIXELS))
            raw = overlay.map_of(self._levelled(index, brain)[box], self._value_range)
            values[box] = np.where(brain[box], np.cbrt(raw) if overlay.kind.skewed else raw, np.nan)
        return values

    def _levelled(self, index: int, brain: np.ndarray) -> np.ndarray:
        """The slice with fluid, skull and dark signal set to white matter's: their edges drown lesions."""
        inner = ndimage.minimum_filter(brain, self._square(_BORDER_MM)) | (self._lesions[index] != 0)
        signal = np.maximum(self._polarity * self.stack.pixels[index], self._darkest)
        return self._polarity * np.where(inner, signal, self._signal_norm.median)

    @property
    def _polarity(self) -> int:
        return -1 if self.stack.scan.inverted else 1

    @cached_property
    def _normal_signal(self) -> np.ndarray:
        values = [self.stack.pixels[index][mask] for index, mask in self._reference.items()]
        return self._polarity * np.concatenate(values)

    @cached_property
    def _signal_norm(self) -> _Norm:
        return _Norm.of(self._normal_signal, sign=1)

    @cached_property
    def _darkest(self) -> float:
        return float(np.percentile(self._normal_signal, _DARKEST_PERCENTILE))

    def _reference_slices(self) -> list[int]:
        """A few that are spread over those with much white matter."""
        areas = np.count_nonzero(mask_of(self.anatomy[:, ::2, ::2], self._tissue), axis=(1, 2))
        areas[list(self.stack.filled_slices)] = 0
        rich = np.flatnonzero(areas >= areas.max() / 2)
        return [int(part[len(part) // 2]) for part in np.array_split(rich, min(_REFERENCE_SLICES, len(rich)))]

    def _square(self, reach_mm: float) -> list[int]:
        """The size in pixels of a filter that reaches so far each way."""
        return [2 * max(1, round(reach_mm / mm)) + 1 for mm in self.pixel_mm]
