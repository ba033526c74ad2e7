import numpy as np
import pytest
from scipy import ndimage

from msviewer.anatomy.structures import Structure
from msviewer.features.other_side import NoMirror, both_sides
from msviewer.features.overlays import Overlay
from msviewer.features.white_matter import NormalWhiteMatter
from msviewer.scans import Scan
from msviewer.scans.stack import SliceStack

LESION, TWIN = 1, 2


def head(symmetric=True):
    """(row, column) grey values, brain, and labels of a lesion and its twin. It is off the middle."""
    down, across = np.ogrid[-90:90, -89.5:90]
    brain = (down / 80) ** 2 + (across / 62) ** 2 < 1
    folds = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=brain.shape), 4)
    if symmetric:
        folds = folds + folds[:, ::-1]
    grey = np.where(folds > folds.std(), 30.0, 100.0) * brain
    labels = np.zeros(brain.shape, np.uint8)
    labels[50:58, 56:64], labels[50:58, -64:-56] = LESION, TWIN
    grey[labels == LESION] = 200
    return [np.pad(each, ((0, 0), (40, 0))) for each in (grey, brain, labels)]


def mirror_in(grey, brain, labels):
    stack = SliceStack.of(Scan(grey.T[..., None].astype(np.float32), None))
    anatomy = (brain[None] * Structure.WHITE_MATTER).astype(np.uint8)
    white_matter = NormalWhiteMatter(stack, anatomy, labels[None] == LESION, (0, 255))
    return both_sides(white_matter, None, 0, labels == LESION, Overlay("entropy"))[1]


@pytest.mark.parametrize("degrees", [0, 8])
def test_a_pictures_other_side_is_found_by_its_symmetry(degrees):
    grey, brain, labels = (ndimage.rotate(each * 1, degrees, order=0) for each in head())
    found = np.argwhere(mirror_in(grey, brain > 0, labels).mask).mean(axis=0)
    assert found == pytest.approx(np.argwhere(labels == TWIN).mean(axis=0), abs=2)


def test_an_oval_that_does_not_mirror_or_lies_on_its_side_has_no_other_side():
    assert mirror_in(*head(symmetric=False)) is NoMirror.NO_SYMMETRY
    assert mirror_in(*(each.T for each in head())) is NoMirror.NO_SYMMETRY
