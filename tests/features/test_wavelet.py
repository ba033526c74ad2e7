import numpy as np
import pytest
import pywt
from scipy import ndimage

from msviewer.features.wavelet import DIRECTIONS, wavelet_energy_map


@pytest.mark.parametrize("direction", DIRECTIONS)
@pytest.mark.parametrize("level", [1, 2, 3, 4])
def test_the_map_sits_on_an_impulse(level, direction):
    pixels = np.zeros((171, 180))
    pixels[83, 94] = 1
    energy = wavelet_energy_map(pixels, level, direction)
    np.testing.assert_allclose(ndimage.center_of_mass(energy), (83, 94), atol=0.01)
    assert np.unravel_index(energy.argmax(), energy.shape) == (83, 94)


def test_the_map_holds_the_energy_of_the_stationary_transform():
    pixels = np.pad(np.random.default_rng(0).random((32, 32)).cumsum(axis=0), 48)
    details = pywt.swt2(pixels, "db4", 2)[0][1]
    for direction, band in zip(DIRECTIONS, details, strict=True):
        assert wavelet_energy_map(pixels, 2, direction).sum() == pytest.approx((band**2).sum(), rel=1e-4)
