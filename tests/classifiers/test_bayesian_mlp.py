import json
from itertools import pairwise

import numpy as np
import pytest
import torch
from sklearn.datasets import make_blobs
from sklearn.utils.estimator_checks import check_estimator

from msviewer.classifiers import BayesianMlpClassifier
from msviewer.classifiers.levenberg import Curvature, TanhNetwork, train_network


def test_scikit_learn_checks():
    check_estimator(BayesianMlpClassifier((4,), epochs=8, n_networks=1), on_skip=None)


@pytest.mark.parametrize("sizes", [(3, 4, 1), (3, 5, 4, 2)])
def test_the_jacobian_matches_autograd(sizes):
    rng = np.random.RandomState(0)
    network, inputs = TanhNetwork.random(sizes, rng), rng.normal(size=(6, 3))

    def outputs(parameters):
        values = torch.tensor(inputs)
        for flat in parameters.split([(a + 1) * b for a, b in pairwise(sizes)]):
            layer = flat.reshape(values.shape[1] + 1, -1)
            values = torch.tanh(values @ layer[:-1] + layer[-1])
        return values

    expected = torch.autograd.functional.jacobian(outputs, torch.tensor(network.parameters))
    np.testing.assert_allclose(network.jacobian(inputs), expected.numpy(), atol=1e-12)


@pytest.mark.parametrize("shape", [(5, 12), (12, 5)])
def test_the_curvature_matches_the_textbook_with_few_targets_or_many(shape):
    rng = np.random.default_rng(0)
    jacobian, vector = rng.normal(size=shape), rng.normal(size=shape[1])
    hessian = jacobian.T @ jacobian
    eigenvalues = np.linalg.eigvalsh(hessian)
    curvature = Curvature(jacobian)
    assert curvature.effective_parameters(0.7) == pytest.approx(np.sum(eigenvalues / (eigenvalues + 0.7)))
    expected = np.linalg.solve(hessian + 0.7 * np.eye(shape[1]), vector)
    np.testing.assert_allclose(curvature.solve(vector, 0.7), expected)


def test_an_oversized_network_uses_no_more_parameters_than_a_small_one():
    rng = np.random.RandomState(0)
    inputs = np.linspace(-2, 2, 120)[:, None]
    truth = 0.4 * np.sin(2 * inputs)
    noisy = truth + rng.normal(0, 0.05, truth.shape)
    small, huge = (
        train_network(TanhNetwork.random((1, n, 1), rng), inputs, noisy, np.ones(120), 150) for n in (5, 40)
    )
    assert len(huge.network.parameters) == 121
    assert huge.effective_parameters < small.effective_parameters + 4 < 16
    assert np.abs(huge.network.outputs(inputs) - truth).mean() < 0.02


def test_two_layers_learn_five_classes_and_survive_json():
    X, y = make_blobs(400, 4, centers=5, random_state=0)
    fitted = BayesianMlpClassifier((6, 4), n_networks=2).fit(X[:200], y[:200])
    restored = BayesianMlpClassifier.from_dict(json.loads(json.dumps(fitted.to_dict())))
    assert restored.score(X[200:], y[200:]) > 0.93
    np.testing.assert_allclose(restored.predict_proba(X), fitted.predict_proba(X))
