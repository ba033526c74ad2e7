import numpy as np
import pytest

from msviewer.classifiers import AnfisClassifier
from msviewer.classifiers.sugeno import Sugeno, fit_sugeno, subtractive_centres


def test_the_output_is_the_textbook_formula():
    rng = np.random.default_rng(0)
    system, x = Sugeno(rng.normal(size=(3, 2, 3)), rng.normal(size=(2, 4, 1))), rng.normal(size=3)
    centres, widths, slopes = system.premises[0], *np.exp(system.premises[1:])
    firing = (1 / (1 + np.abs((x - centres) / widths) ** (2 * slopes))).prod(axis=1)
    expected = firing @ (system.consequents[:, :, 0] @ [*x, 1]) / firing.sum()
    assert system.outputs(x[None]).item() == pytest.approx(expected)


def test_it_learns_jangs_sinc_surface_and_the_gradient_helps():
    def surface(points):
        return np.sinc(points / np.pi).prod(axis=1, keepdims=True)

    points, unseen = np.random.default_rng(0).uniform(-6, 6, (2, 500, 2))
    centres = np.array([(a, b) for a in (-4.5, -1.5, 1.5, 4.5) for b in (-4.5, -1.5, 1.5, 4.5)])
    fit = fit_sugeno(points, surface(points), np.ones(500), centres, np.full(2, 1.5), 60, 1e-4)
    assert fit.errors[-1] < fit.errors[0] / 2
    assert np.sqrt(np.mean((fit.system.outputs(unseen) - surface(unseen)) ** 2)) < 0.015


def test_left_out_outputs_equal_a_refit_without_the_row():
    rng = np.random.default_rng(0)
    x, y, weights = rng.normal(size=(30, 2)), rng.normal(size=(30, 1)), rng.uniform(0.5, 2, 30)
    rest = (x[:3], np.ones(2), 1, 0.5)
    without = fit_sugeno(x[:-1], y[:-1], weights[:-1], *rest).system.outputs(x[-1:])
    assert fit_sugeno(x, y, weights, *rest).left_out[-1].item() == pytest.approx(without.item(), abs=1e-5)


def test_subtractive_clustering_finds_each_blob_once():
    blobs = np.repeat([0, 1, 2], 50)
    points = np.array([[0, 0], [1, 0], [0.5, 1]])[blobs] + np.random.default_rng(0).normal(0, 0.05, (150, 2))
    assert sorted(blobs[subtractive_centres(points, np.ones(150), 0.5, 10)]) == [0, 1, 2]


def test_the_classifier_learns_exclusive_or():
    X = np.random.default_rng(0).normal(size=(800, 2))
    y = X.prod(axis=1) > 0
    assert AnfisClassifier().fit(X[:400], y[:400]).score(X[400:], y[400:]) > 0.93
