"""A block of brain with bright spots, and findings for it, without any model."""

import numpy as np
from scipy import ndimage

from msviewer.anatomy.structures import Structure
from msviewer.lesions.findings import Findings
from msviewer.lesions.measure import Ruler
from msviewer.review.basis import Basis
from msviewer.scans import Scan
from msviewer.scans.stack import SliceStack

SHAPE = (70, 64, 20)
AFFINE = np.array([[1.0, 0, 0, -34.5], [0, 1, 0, -32], [0, 0, 2, -20], [0, 0, 0, 1]])
VOTES = {"anfis": 0.91, "hmm": 0.499, "hybrid": 0.88}
# On the scan's (i, j, k).
BY_VENTRICLE = np.s_[39:45, 28:34, 9:12]  # right
DEEP = np.s_[18:22, 20:24, 12:14]  # left
LOW = np.s_[24:28, 40:44, 2:4]
FAINT = np.s_[50:54, 14:18, 14:16]
MISSED = np.s_[16:21, 42:47, 10:13]


def volume(*boxes):
    labels = np.zeros(SHAPE, np.uint16)
    for number, box in enumerate(boxes, start=1):
        labels[box] = number
    return labels


def anatomy():
    regions = np.zeros(SHAPE, np.uint8)
    regions[4:66, 4:60] = Structure.CORTEX
    regions[7:63, 7:57] = Structure.WHITE_MATTER
    regions[31:39, 20:44, 8:14] = Structure.LATERAL_VENTRICLES
    regions[4:66, 4:60, :5] = Structure.CEREBELLUM
    return regions


def voxels():
    values = np.array([0, 100, 110, 20, 100], np.float32)[anatomy()]
    values[volume(BY_VENTRICLE, DEEP, LOW, FAINT, MISSED) > 0] = 180
    return values + (np.arange(values.size).reshape(SHAPE) % 7).astype(np.float32)


def stack(**fields):
    return SliceStack.of(Scan(**{"voxels": voxels(), "affine": AFFINE, "source": "a/flair.nii"} | fields))


def findings(stack, lesions=(BY_VENTRICLE, DEEP, LOW), doubtful=(FAINT,)):
    labels, regions = stack.from_scan_grid(volume(*lesions, *doubtful)), stack.from_scan_grid(anatomy())
    ruler = Ruler(stack, regions)
    found = [
        ruler.lesion(number, box, labels[box] == number, VOTES, {"contrast": 1.8})
        for number, box in enumerate(ndimage.find_objects(labels), start=1)
    ]
    return Findings(labels, regions, tuple(found[: len(lesions)]), tuple(found[len(lesions) :]))


def basis(stack, *boxes, model="1.0", **more):
    return Basis.of(stack, findings(stack, *boxes, **more), model)


def at(stack, i, j, k):
    """The (slice, row, column) of one of the scan's voxels."""
    return tuple(np.argwhere(stack.from_scan_grid(volume((i, j, k))))[0].tolist())


def stroke(stack, *voxels, radius_mm=0.4):
    """The arguments of `brush` or `erase`, along voxels of the scan that lie on one slice of `stack`."""
    points = [at(stack, *voxel) for voxel in voxels]
    return stack, points[0][0], [point[1:] for point in points], radius_mm
