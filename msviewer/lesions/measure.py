"""A lesion's size, side, region and McDonald location."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage

from msviewer.anatomy.midline import Midline, find_midline
from msviewer.anatomy.regions import Lobes, Region, region_of_structures
from msviewer.anatomy.structures import INFRATENTORIAL, LATERAL_VENTRICLES, Structure, mask_of
from msviewer.imaging.volume import Box, within_mm
from msviewer.imports import Deferred
from msviewer.inference.planes import THIN_MM
from msviewer.lesions.findings import Findings, Lesion, Location, Side
from msviewer.lesions.intensity import signal, working_pixel_mm
from msviewer.scans.stack import SliceStack

spatial = Deferred("scipy.spatial")  # slow to import, and a picture seldom needs it

LEAST_LESION_MM = 3.0
LEAST_LESION_MM2 = 7.0
LEAST_LESION_MM3 = 14.0
"""A disc and a ball 3 mm across."""

_VENTRICLE_GAP_MM = 3.0  # the blurred wall between bright lesion and dark fluid belongs to neither
_VENTRICLE_GAP_IN_FORMAT_1_MM = 2.0
_CORTEX_GAP_MM = 1.1
_MIDLINE_MM = 1.5
_MOST_PAIRED_POINTS = 200
_IN_SLICE = ndimage.generate_binary_structure(2, 1)[None]
MASS_MM = 20.0
"""What holds a ball this wide is too thick for an ordinary plaque."""


def connected(mask: np.ndarray) -> np.ndarray:
    """The 26-connected parts of a volume, numbered from 1."""
    return ndimage.label(mask, np.ones((3, 3, 3)))[0]


def is_mass_like(mask: np.ndarray, spacing_mm: np.ndarray, on_lone_slice: bool) -> bool:
    """Whether a region holds a ball of `MASS_MM`, with any core that it encloses; on a lone slice, a disc."""
    if (spacing_mm[1:] * mask.shape[1:]).min() < MASS_MM:
        return False
    solid = np.stack([ndimage.binary_fill_holes(plane) for plane in mask])
    through_slices = 0 if on_lone_slice else 1
    depth_mm = ndimage.distance_transform_edt(np.pad(solid, [(through_slices,), (1,), (1,)]), spacing_mm)
    return bool(2 * depth_mm.max() >= MASS_MM)


def widened(
    box: Box, mask: np.ndarray, margins: tuple[int, ...], shape: tuple[int, ...]
) -> tuple[Box, np.ndarray]:
    """`box` with `margins` more voxels each way, as far as `shape` goes, and `mask` inside it."""
    wide = tuple(
        slice(max(0, part.start - margin), min(size, part.stop + margin))
        for part, margin, size in zip(box, margins, shape, strict=True)
    )
    return wide, np.pad(mask, [(a.start - b.start, b.stop - a.stop) for a, b in zip(box, wide, strict=True)])


@dataclass(frozen=True, eq=False)
class Ruler:
    """Measures regions of one stack, each given as a bool `mask` inside the slices `box`.

    Attributes:
        anatomy: (slice, row, column) of `Structure`; all `OUTSIDE` where it is not known.
        coarse: as `Findings.coarse`.
        known_midline, known_pixel_mm: without them, each is worked out when it is first needed.
    """

    stack: SliceStack
    anatomy: np.ndarray
    coarse: bool = False
    known_midline: Midline | None = None
    known_pixel_mm: tuple[float, float] | None = None

    @classmethod
    def of(cls, stack: SliceStack, findings: Findings | None) -> "Ruler":
        """The ruler that measures as these findings were measured."""
        if findings is None:
            return cls(stack, np.zeros(stack.pixels.shape, np.uint8))
        return cls(stack, findings.anatomy, findings.coarse, findings.midline)

    def lesion(
        self, id: int, box: Box, mask: np.ndarray, votes: Mapping[str, float], features: Mapping[str, float]
    ) -> Lesion:
        corner = np.array([part.start for part in box])
        centre = np.argwhere(mask).mean(0) + corner
        centre_mm = self.stack.position_mm(*centre)
        touches = self._touches(box, mask)
        return Lesion(
            id=id,
            focus=focus(box, mask),
            centre_mm=centre_mm,
            volume_mm3=self._volume_mm3(mask),
            longest_mm=None if self.stack.spacing_mm is None else self._longest_in_slice_mm(mask),
            longest_3d_mm=None if self.stack.spacing_mm is None else self._longest_mm(mask),
            location=touches[0] if touches else Location.DEEP,
            touches=touches,
            side=self._side(centre),
            votes=votes,
            features=features,
            region=self._region(self.anatomy[box][mask], centre_mm),
            mass_like=self._is_mass_like(mask),
        )

    def counts(self, mask: np.ndarray) -> bool:
        """Whether its long axis is at least 3 mm. Across thick slices, no length is known that finely."""
        if self.stack.spacing_mm is None or self.stack.spacing_mm[0] >= THIN_MM:
            return self._longest_in_slice_mm(mask) >= LEAST_LESION_MM
        return self._longest_mm(mask) >= LEAST_LESION_MM

    def fills_a_ball(self, mask: np.ndarray) -> bool:
        """Whether it is as long and as large as a ball of 3 mm; on a lone slice, as large as a disc."""
        volume = self._volume_mm3(mask)
        if volume is None:
            return bool(mask.sum((1, 2)).max() * np.prod(self._pixel_mm) >= LEAST_LESION_MM2)
        return volume >= LEAST_LESION_MM3 and self._longest_mm(mask) >= LEAST_LESION_MM

    @cached_property
    def voxel_mm3(self) -> float | None:
        """None without millimetres, and on a lone slice."""
        if self.stack.spacing_mm is None or len(self.stack) == 1:
            return None
        return float(abs(np.linalg.det(self._steps_mm)))

    @cached_property
    def _pixel_mm(self) -> tuple[float, float]:
        return self.known_pixel_mm or working_pixel_mm(self.stack)

    @cached_property
    def _steps_mm(self) -> np.ndarray:
        """(3, 3): a column for each of the stack's axes."""
        if self.stack.affine is not None:
            return self.stack.affine[:3, :3]
        return np.diag(self.stack.spacing_mm or (1.0, *self._pixel_mm))

    @cached_property
    def midline(self) -> Midline | None:
        if self.known_midline is not None or self.stack.affine is None:
            return self.known_midline
        return find_midline(self.stack, signal(self.stack), self.anatomy != Structure.OUTSIDE)

    @cached_property
    def _lobes(self) -> Lobes | None:
        if self.stack.affine is None or self.midline is None:
            return None
        rightwards = self._steps_mm @ (self.midline.normal / self.stack.spacing_mm)
        return Lobes.fit(self.anatomy, self.stack.affine, rightwards / np.linalg.norm(rightwards))

    def _region(self, structures: np.ndarray, centre_mm: tuple[float, float, float] | None) -> Region | None:
        if self.coarse:
            return None
        if (region := region_of_structures(structures)) is not None:
            return region
        return None if self._lobes is None else self._lobes.at(np.array(centre_mm))

    def _is_mass_like(self, mask: np.ndarray) -> bool | None:
        if self.stack.spacing_mm is None:
            return None
        return is_mass_like(mask, np.array(self.stack.spacing_mm), on_lone_slice=len(self.stack) == 1)

    def _volume_mm3(self, mask: np.ndarray) -> float | None:
        return None if self.voxel_mm3 is None else float(mask.sum() * self.voxel_mm3)

    def _longest_in_slice_mm(self, mask: np.ndarray) -> float:
        """What a ruler gives on the slice where it is longest."""
        rims = mask & ~ndimage.binary_erosion(mask, _IN_SLICE)
        return max((self._span_mm(np.argwhere(rim) @ self._steps_mm[:, 1:].T) for rim in rims), default=0.0)

    def _longest_mm(self, mask: np.ndarray) -> float:
        """In any direction, also across slices."""
        return self._span_mm(np.argwhere(mask & ~ndimage.binary_erosion(mask)) @ self._steps_mm.T)

    def _span_mm(self, points: np.ndarray) -> float:
        """Between the farthest of (n, 3) voxel centres, plus a pixel for the two half pixels beyond them."""
        if len(points) > _MOST_PAIRED_POINTS:
            points = points[spatial.ConvexHull(points, qhull_options="QJ").vertices]
        squares = sum((along[:, None] - along) ** 2 for along in points.T)
        return float(np.sqrt(np.max(squares, initial=0)) + np.mean(self._pixel_mm))

    def _side(self, centre: np.ndarray) -> Side | None:
        if self.midline is None:
            return None
        rightwards = self.midline.offset_mm(centre * self.stack.spacing_mm)
        return "midline" if abs(rightwards) < _MIDLINE_MM else "right" if rightwards > 0 else "left"

    def _touches(self, box: Box, mask: np.ndarray) -> tuple[Location, ...]:
        if mask_of(self.anatomy[box][mask], INFRATENTORIAL).mean() > 0.5:
            return (Location.INFRATENTORIAL,)
        # The next thick slice is too far away to be touched, and coarse pixels still touch their neighbours.
        slice_mm = self.stack.spacing_mm[0] if self.stack.spacing_mm else 100.0
        spacing = (slice_mm, *np.minimum(self._pixel_mm, _CORTEX_GAP_MM))
        margins = tuple(int(_VENTRICLE_GAP_MM / mm) for mm in spacing)
        box, mask = widened(box, mask, margins, self.anatomy.shape)
        touching = {
            Location.PERIVENTRICULAR: (
                LATERAL_VENTRICLES,
                _VENTRICLE_GAP_IN_FORMAT_1_MM if self.coarse else _VENTRICLE_GAP_MM,
            ),
            Location.JUXTACORTICAL: ((Structure.CORTEX,), _CORTEX_GAP_MM),
        }
        touched = []
        for location, (structures, gap_mm) in touching.items():
            target = mask_of(self.anatomy[box], structures)
            if target.any() and within_mm(target, spacing, gap_mm)[mask].any():
                touched.append(location)
        return tuple(touched)


def focus(box: Box, mask: np.ndarray) -> tuple[int, int, int]:
    """(slice, row, column) of the voxel deepest inside a region's largest slice."""
    index = int(mask.sum((1, 2)).argmax())
    depth = ndimage.distance_transform_edt(np.pad(mask[index], 1))[1:-1, 1:-1]
    row, column = np.unravel_index(depth.argmax(), depth.shape)
    return box[0].start + index, box[1].start + int(row), box[2].start + int(column)
