"""A made-up head that can be scanned in any position, with the findings that a model might give."""

from functools import cache
from types import SimpleNamespace

import numpy as np
from nibabel.affines import apply_affine, from_matvec
from scipy import ndimage
from scipy.spatial.transform import Rotation

from msviewer.anatomy.structures import Structure
from msviewer.lesions.findings import Findings
from msviewer.lesions.measure import Ruler, connected
from msviewer.scans import Scan, ScanDetails
from msviewer.scans.sequence import Sequence
from msviewer.scans.stack import SliceStack

STABLE, NEW, GROWS, SHRINKS, GOES = (0, 25, 0), (20, 5, 6), (-20, 8, 0), (16, -22, -3), (-14, -20, 6)
BEFORE = {STABLE: 5, GROWS: 4, SHRINKS: 7, GOES: 4}
AFTER = {STABLE: 5, NEW: 4, GROWS: 7, SHRINKS: 4}
"""Radii by RAS+ centres in the head, in millimetres."""

_RADII_MM = np.array([48, 58, 38])


def pose(degrees=(0, 0, 0), shift_mm=(0, 0, 0)):
    """From the scanner's millimetres to the head's."""
    return from_matvec(Rotation.from_euler("xyz", degrees, True).as_matrix(), shift_mm)


TURNED = pose((9, -4, 7), (6, -11, 4))


@cache
def _folds(person):
    field = ndimage.gaussian_filter(np.random.default_rng(person).normal(size=(64, 64, 64)), 1.5)
    return field / field.std()


def scan(
    lesions, to_head=None, *, person=0, size_mm=(1.5, 1.5, 3), top_mm=51, contrast=0.6, noise=0.02, **details
):
    """Brain tissue is about 100. Each slice is the mean of three planes through it."""
    to_head = pose() if to_head is None else to_head
    corner = np.array([-66, -75, -51])
    shape = ((np.array([66, 75, top_mm]) - corner) / size_mm).astype(int)
    affine = from_matvec(np.diag(size_mm), corner - to_head[:3, 3].round())
    indices = np.moveaxis(np.indices(shape), 0, -1)
    voxels = np.zeros(shape)
    for offset in (-1 / 3, 0, 1 / 3):
        at = apply_affine(to_head @ affine, indices + np.array([0, 0, offset]))
        depth = np.linalg.norm(at / _RADII_MM, axis=-1)
        folds = ndimage.map_coordinates(_folds(person), np.moveaxis(at / 2 + 32, -1, 0), order=1)
        plane = 1 + 0.02 * folds - 0.7 * (depth > 0.72) * np.clip(folds - 0.3, 0, 1)
        for centre, radius in lesions.items():
            plane += contrast * (np.linalg.norm(at - centre, axis=-1) < radius)
        voxels += plane * (depth < 1) / 3
    voxels = 100 * np.abs(voxels + np.random.default_rng(len(lesions)).normal(0, noise, shape))
    return Scan(voxels.astype(np.float32), affine, details=ScanDetails(**details))


def read(stack, share=1.2):
    """Lesions are what is brighter than that `share` of the brain's median."""
    pixels = stack.pixels.max() - stack.pixels if stack.scan.inverted else stack.pixels - stack.pixels.min()
    smooth = ndimage.gaussian_filter(pixels, (0, 0.7, 0.7))
    level = np.median(smooth[smooth > smooth.mean()])
    brain = ndimage.binary_fill_holes(ndimage.binary_closing(smooth > 0.25 * level))
    anatomy = brain * np.uint8(Structure.WHITE_MATTER)
    labels, ruler = connected(smooth > share * level).astype(np.uint16), Ruler(stack, anatomy)
    votes = dict.fromkeys(("anfis", "hmm", "hybrid"), 0.9)
    lesions = tuple(
        ruler.lesion(number, box, labels[box] == number, votes, {})
        for number, box in enumerate(ndimage.find_objects(labels), 1)
    )
    return SimpleNamespace(
        sequence=Sequence.FLAIR, reason=None, findings=Findings(labels, anatomy, lesions, ())
    )


def visit(scan, **options):
    stack = SliceStack.of(scan)
    return stack, read(stack, **options)
