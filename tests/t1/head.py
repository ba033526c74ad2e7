"""A small head with every kind of enhancement, and findings for it, without any model."""

from functools import cache

import numpy as np
from scipy import ndimage

from msviewer.anatomy.structures import Structure
from msviewer.lesions.findings import Findings
from msviewer.lesions.measure import Ruler

AFFINE = np.array([[1.25, 0, 0, -49.4], [0, 1.25, 0, -54.4], [0, 0, 3, -34.5], [0, 0, 0, 1]])
_MM = np.moveaxis(np.indices((80, 88, 24)), 0, -1) @ AFFINE[:3, :3].T + AFFINE[:3, 3]
# The centre of each lesion in RAS+ millimetres. They are numbered in this order.
CENTRES = {
    "solid": (22, 18, 4.5),
    "ring": (-22, 16, 4.5),
    "hole": (22, -18, 4.5),
    "beside a vein": (-22, -18, 4.5),
    "beside the plexus": (0, -21, 1.5),
    "low": (0, 14, -19.5),
}


def ball(centre, radii):
    return np.linalg.norm((_MM - centre) / radii, axis=-1) <= 1


@cache
def anatomy():
    folds = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=_MM.shape[:3]), (2.5, 2.5, 1.5))
    structures = np.zeros(folds.shape, np.uint8)
    structures[ball(0, (45, 51, 34))] = Structure.CORTEX
    structures[ball(0, (41, 47, 31)) & (folds < 0) | (labels() > 0)] = Structure.WHITE_MATTER
    for centre in CENTRES.values():
        structures[ball(centre, 10)] = Structure.WHITE_MATTER
    structures[ball((0, -2, 1.5), (7, 15, 8))] = Structure.LATERAL_VENTRICLES
    return structures


@cache
def labels():
    return sum(ball(centre, 5.5) * np.uint16(number) for number, centre in enumerate(CENTRES.values(), 1))


def _image(white, cortex, fluid, lesion):
    values = np.array([0, white, cortex, fluid], np.float32)[anatomy()]
    values[labels() > 0] = lesion
    return values


def _acquired(values, seed):
    blurred = ndimage.gaussian_filter(values, (0.6, 0.6, 0.3))
    return np.abs(blurred + np.random.default_rng(seed).normal(0, 1.5, values.shape)).astype(np.float32)


def flair():
    return _acquired(_image(100, 120, 20, 180), 1)


def t2():
    return _acquired(_image(100, 140, 300, 200), 2)


def t1(contrast=False):
    values = _image(100, 75, 25, 92)
    values[ball(CENTRES["hole"], 5.5) | ball(CENTRES["ring"], 5.5)] = 60
    if contrast:
        values[ball(CENTRES["solid"], 5.5) | ball(CENTRES["low"], 5.5)] *= 1.6
        values[ball(CENTRES["ring"], 5.5) & ~ball(CENTRES["ring"], 3)] = 140
        values[ball((-27, -18, 4.5), (1.6, 30, 2))] = 220
        values[ball((0, -12, 1.5), (4, 6, 5))] = 200
    return _acquired(values * (1 + _MM[..., 0] / 400 * contrast), 3 + contrast)


def moved(affine=AFFINE):
    """As if the head had moved by 4 mm."""
    return affine + np.pad([[2.4], [-2.4], [2.1], [0]], ((0, 0), (3, 0)))


def findings(stack):
    numbers, structures = stack.from_scan_grid(labels()), stack.from_scan_grid(anatomy())
    ruler = Ruler(stack, structures)
    lesions = [
        ruler.lesion(number, box, numbers[box] == number, {}, {})
        for number, box in enumerate(ndimage.find_objects(numbers), start=1)
    ]
    return Findings(numbers, structures, tuple(lesions), ())
