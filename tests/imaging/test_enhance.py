import numpy as np
import pytest

from msviewer.imaging.enhance import Enhancement, enhance


def test_gamma_keeps_the_ends_of_the_range_and_bends_the_middle():
    pixels = np.array([[-100.0, 0.0, 300.0]])
    result = enhance(pixels, Enhancement("gamma", gamma=0.5), (-100, 300))
    np.testing.assert_allclose(result, [[-100, 100, 300]], atol=1e-3)


def test_median_removes_a_speck_and_leaves_the_input_alone():
    pixels = np.full((9, 9), 5, np.float32)
    pixels[4, 4] = 900
    assert (enhance(pixels, Enhancement(median_size=3), (0, 900)) == 5).all()
    assert pixels[4, 4] == 900


def test_clahe_raises_faint_texture_more_with_a_higher_limit():
    pixels = np.random.default_rng(0).normal(200, 10, (96, 96))
    pixels[:, 48:] += 600
    gentle, strong = (enhance(pixels, Enhancement("clahe", limit, 16), (0, 1000)) for limit in (2, 8))
    assert pixels[:, :24].std() < gentle[:, :24].std() < strong[:, :24].std()
    assert strong.min() >= 0 and strong.max() <= 1000


@pytest.mark.parametrize("mode", ["original", "clahe", "gamma"])
@pytest.mark.parametrize("shape", [(1, 1), (1, 7), (3, 2), (40, 50)])
def test_a_blank_or_tiny_slice_stays_finite(mode, shape):
    enhancement = Enhancement(mode, median_size=3)
    assert (enhance(np.zeros(shape), enhancement, (0, 0)) == 0).all()
    assert np.isfinite(enhance(np.random.default_rng(0).random(shape), enhancement, (0, 1))).all()


def test_an_even_median_is_refused():
    with pytest.raises(ValueError, match="odd"):
        Enhancement(median_size=4)
