import numpy as np
import pytest


@pytest.fixture
def voxels():
    """(6, 5, 7), every voxel different, so that any flip or swap shows."""
    return np.random.default_rng(1).permutation(210).reshape(6, 5, 7).astype(np.int16) + 10


@pytest.fixture
def affine():
    """Axial, as DICOM stores it, with oblong pixels and 3 mm slices."""
    return np.array([[-0.9, 0, 0, 20], [0, -1.2, 0, 30], [0, 0, 3, -40], [0, 0, 0, 1.0]])
