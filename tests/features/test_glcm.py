import numpy as np
import pytest
from skimage.feature import graycomatrix, graycoprops

from msviewer.features.glcm import ANGLES, FEATURE_NAMES, cooccurrence, glcm_features, quantise
from msviewer.features.glcm_maps import glcm_maps


def reference(levels, level_count):
    return graycomatrix(levels.astype(np.uint8), [1], -np.radians(ANGLES), level_count, True, True)


def test_matrices_and_features_match_scikit_image():
    levels = np.random.default_rng(0).integers(0, 8, (20, 31)).cumsum(axis=1) % 8
    expected = reference(levels, 8)
    matrices = cooccurrence(levels, 8)
    np.testing.assert_allclose(matrices, expected[:, :, 0].transpose(2, 0, 1))
    for name, values in glcm_features(matrices).items():
        np.testing.assert_allclose(values, graycoprops(expected, name)[0], atol=1e-12)


def test_45_degrees_runs_up_and_to_the_right():
    rows, columns = np.indices((8, 8))
    contrast = glcm_features(cooccurrence((rows + columns) % 4, 4))["contrast"]
    assert contrast[ANGLES.index(45)] == 0 < contrast[ANGLES.index(135)]


def test_a_mask_counts_only_pairs_inside_it():
    levels = np.random.default_rng(1).integers(0, 4, (12, 12))
    mask = np.zeros((12, 12), bool)
    assert not cooccurrence(levels, 4, mask).any()
    mask[2:7, 3:11] = True
    np.testing.assert_allclose(cooccurrence(levels, 4, mask), cooccurrence(levels[2:7, 3:11], 4))


def test_quantising_clips_to_the_range():
    assert quantise(np.array([-5, 0, 24.9, 25, 100, 900]), (0, 100), 4).tolist() == [0, 0, 0, 1, 3, 3]


@pytest.mark.parametrize("window", [3, 7, 13])
def test_maps_match_a_loop_over_scikit_image(window):
    pixels = np.random.default_rng(2).random((9, 12))
    pixels[:5, :5] = 0.5
    padded = np.pad(quantise(pixels, (0, 1), 8), window // 2, mode="reflect")
    maps = {angle: glcm_maps(pixels, window, angle, (0, 1), level_count=8) for angle in (*ANGLES, None)}
    for row, column in np.ndindex(pixels.shape):
        matrices = reference(padded[row : row + window, column : column + window], 8)
        for name in FEATURE_NAMES:
            expected = graycoprops(matrices, name)[0]
            found = [by_name[name][row, column] for by_name in maps.values()]
            np.testing.assert_allclose(found, [*expected, expected.mean()], atol=2e-5)


@pytest.mark.parametrize("name", FEATURE_NAMES)
def test_a_map_is_centred_on_an_impulse(name):
    pixels = np.zeros((31, 40))
    pixels[12, 25] = 1
    found = glcm_maps(pixels, 5, None, (0, 1), [name])[name]
    changed = np.argwhere(np.abs(found - found[0, 0]) > 1e-6)
    assert changed.mean(axis=0).tolist() == [12, 25]
