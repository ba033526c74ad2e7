import numpy as np
import pytest

from msviewer.features.composite import COMPOSITE_NAMES, ENERGY_NAMES, composite_features


def test_the_22_energies_add_up_to_the_images_own():
    image = np.random.default_rng(0).random((256, 256))
    features = composite_features(image)
    assert tuple(features) == COMPOSITE_NAMES and (len(ENERGY_NAMES), len(features)) == (22, 27)
    assert sum(features[name] for name in ENERGY_NAMES) == pytest.approx((image**2).sum())


def test_upright_stripes_give_the_papers_formulae():
    features = composite_features(np.tile([0.0, 3.5 / 32], (256, 128)))  # Grey levels 0 and 3.
    by_hand = {"contrast": 9, "correlation": -1, "energy": 0.5, "homogeneity": 1 / 4}
    assert {name: features[name] for name in by_hand} == pytest.approx(by_hand)
    assert features["standard_deviation"] == pytest.approx(3.5 / 64)
    assert features["vertical_1"] > 1e6 * features["horizontal_1"]
