"""The plane between the hemispheres. A scanner's x = 0 can lie centimetres from it."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage, optimize

from msviewer.lesions.intensity import signal
from msviewer.scans.stack import SliceStack

_BOTH_HEMISPHERES_MM = 100.0
_GRID_MM = 2.5
_POINTS = 4000


@dataclass(frozen=True)
class Midline:
    """A plane in RAS+ millimetres, by a point on it and its unit normal towards the patient's right."""

    point_mm: np.ndarray
    normal: np.ndarray

    def rightwards_mm(self, position_mm: np.ndarray) -> float:
        return float((position_mm - self.point_mm) @ self.normal)


def find_midline(stack: SliceStack, brain: np.ndarray) -> Midline | None:
    """The plane about which the brain is most nearly its own mirror image.

    None where the file does not say which side is left, or sagittal slices do not cover both sides.
    """
    if stack.affine is None or stack.spacing_mm is None or not brain.any():
        return None
    across = 0 if stack.plane == "sagittal" else 2
    if across == 0 and brain.any((1, 2)).sum() * stack.spacing_mm[0] < _BOTH_HEMISPHERES_MM:
        return None
    steps = np.maximum(1, np.round(_GRID_MM / np.array(stack.spacing_mm))).astype(int)
    coarse = tuple(slice(None, None, step) for step in steps)
    affine = stack.affine @ np.diag([*steps, 1])
    spacing = steps * stack.spacing_mm
    inside, image = brain[coarse], signal(stack)[coarse]
    if not inside.any():
        return None
    image = ndimage.gaussian_filter(np.minimum(image, np.median(image[inside])) * inside, _GRID_MM / spacing)

    voxels = np.argwhere(inside)
    centre = voxels.mean(0)
    voxels = voxels[:: max(1, len(voxels) // _POINTS)]
    values, offsets = image[tuple(voxels.T)], (voxels - centre) * spacing
    # A few slices cannot show a tilt against the slice axis.
    free = [axis for axis in range(3) if axis != across and np.ptp(offsets[:, axis]) > 30]

    def normal(plane: np.ndarray) -> np.ndarray:
        direction = np.eye(3)[across]
        direction[free] = plane[1:] / 100
        return direction / np.linalg.norm(direction)

    def asymmetry(plane: np.ndarray) -> float:
        mirrored = offsets - 2 * (offsets @ normal(plane) - plane[0])[:, None] * normal(plane)
        twins = ndimage.map_coordinates(image, (mirrored / spacing + centre).T, order=1, mode="nearest")
        return float(np.abs(twins - values).mean())

    start = np.zeros(1 + len(free))
    options = {
        "initial_simplex": np.vstack([start, np.diag([3.0, 12, 12][: len(start)])]),
        "xatol": 0.2,
        "fatol": np.inf,
    }
    plane = optimize.minimize(asymmetry, start, method="Nelder-Mead", options=options).x
    point = affine @ (*(centre + plane[0] * normal(plane) / spacing), 1)
    world_normal = np.linalg.inv(affine[:3, :3]).T @ (normal(plane) * spacing)
    return Midline(point[:3], world_normal * np.sign(world_normal[0]) / np.linalg.norm(world_normal))
