import numpy as np
import pytest
from scipy import ndimage

from msviewer.imaging.volume import Volume, box_around, dilated, within_mm

SPACING = (3.0, 0.7, 1.0)


def noise(seed):
    return np.random.default_rng(seed).random((19, 110, 61), np.float32)


@pytest.mark.parametrize("sigma_mm", [0.2, 1.0, 9.0, np.array([0, 2.0, 0])])
def test_blurring_is_scipys(sigma_mm):
    blurred = Volume(noise(0), np.diag([*SPACING, 1])).blurred(sigma_mm)
    expected = ndimage.gaussian_filter(noise(0), sigma_mm / np.array(SPACING), mode="nearest", truncate=3)
    np.testing.assert_allclose(blurred.values, expected, atol=1e-6)


def test_reslicing_is_scipys():
    transform = np.eye(4)
    transform[:3] += np.random.default_rng(1).normal(0, 0.1, (3, 4))
    volume = Volume(noise(1), np.eye(4))
    expected = ndimage.affine_transform(volume.values, transform, order=1, mode="nearest")
    np.testing.assert_allclose(volume.on(volume, transform), expected, atol=1e-6)


@pytest.mark.parametrize("reach_mm", [1.1, 3.0, 70.0])
def test_what_is_near_a_mask_is_what_a_distance_transform_says(reach_mm):
    mask = noise(2) > 0.9995
    expected = ndimage.distance_transform_edt(~mask, SPACING) <= reach_mm + 1e-6
    np.testing.assert_array_equal(within_mm(mask, SPACING, reach_mm), expected)


def test_a_dilated_mask_and_its_box_are_scipys():
    mask = noise(3) > 0.99997
    np.testing.assert_array_equal(dilated(mask, (0, 4, 70)), ndimage.maximum_filter(mask, (1, 9, 141)))
    assert box_around(mask, (0, 0, 0)) == ndimage.find_objects(mask.view(np.uint8))[0]
