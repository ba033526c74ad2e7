"""Each paper's experiments and protocol, on made-up vectors in which a patient's slices are alike."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import log_loss, root_mean_squared_error

from msviewer.classifiers.levenberg import Stop
from msviewer.methods.texture import FEATURE_NAMES
from msviewer.methods.vgg16_woa import Vgg16Head
from msviewer.training import recipes, slice_trainer
from msviewer.training.dataset import Dataset
from msviewer.training.experiments import simulated
from msviewer.training.experiments.composite import CompositeExperiments
from msviewer.training.experiments.paper_network import trial
from msviewer.training.experiments.texture import TextureExperiments
from msviewer.training.folds import assign_folds
from msviewer.training.request import Request

GROUPS = np.arange(60) // 10


def dataset_of(method, vectors, codes, classes=("none", "lesion")):
    subjects = tuple("abcdef")
    return Dataset(
        "FLAIR",
        classes,
        {method: vectors},
        codes,
        GROUPS,
        subjects,
        GROUPS,
        GROUPS,
        vectors,
        0,
        other_vectors={method: vectors},
    )


def evaluate(monkeypatch, dataset, **given):
    monkeypatch.setattr(slice_trainer, "load_datasets", lambda *_, **__: [dataset])
    request = Request(Path(), *dataset.vectors, folds=2, experiments=True, as_published=True, **given)
    evaluation = slice_trainer.evaluate(request)
    return json.loads(json.dumps(evaluation.results, allow_nan=False)), evaluation


def noisy(width, codes, gap):
    return np.random.default_rng(0).normal(size=(len(codes), width)) + gap * codes[:, None]


def test_the_hybrids_protocol_runs_on_our_simulated_brains_and_says_so(monkeypatch):
    monkeypatch.setattr(simulated, "NOISE_PERCENTS", (1,))
    monkeypatch.setattr(simulated, "NONUNIFORMITY_PERCENTS", (20,))
    top_slices = simulated._anatomy()[-3:]
    monkeypatch.setattr(simulated, "_anatomy", lambda: top_slices)
    monkeypatch.setattr("msviewer.training.experiments.texture._PAPER_FOLDS", 2)
    codes = np.arange(60) % 2
    dataset = dataset_of("texture", noisy(16, codes, 1), codes)
    results, evaluation = evaluate(monkeypatch, dataset, options={"tolerance": 0.6})
    studies, published = results["studies"], results["as_published"]
    assert (results["split"], published["leaked_share"]) == ("by patient", 1)
    assert [fold["epochs"] for fold in studies["voters_by_fold"]] == [1, 1]
    assert studies["tolerances"]["0.5"]["epochs"] == 1 < studies["tolerances"]["0"]["epochs"]
    for each in (studies, published["studies"]):
        assert each["simulated"]["slices_by_class"] == {"none": 9, "lesion": 9}
        assert "msviewer's own" in each["simulated"]["origin"]
    assert "msviewer's own" in " ".join(evaluation.tables[-1].notes)


def test_a_folds_rmse_is_that_of_anfis_on_its_test_side():
    codes = np.arange(60) % 2
    vectors = noisy(16, codes, 0.5)
    recipe = recipes.TextureRecipe(Request(Path(), "texture", options={"tolerance": 0.6}))
    experiments = TextureExperiments(recipe, dataset_of("texture", vectors, codes))
    test = GROUPS < 2
    head = recipe.fit(vectors[~test], codes[~test], GROUPS[~test])
    experiments.watch(head, test)
    anfis = head.voters.hybrid.anfis_
    rows = vectors[:, [FEATURE_NAMES.index(name) for name in head.voters.names]]
    outputs = anfis.system_.outputs(anfis.scaled_inputs(rows))
    for key, side in (("training_rmse", ~test), ("test_rmse", test)):
        expected = root_mean_squared_error(np.eye(2)[codes[side]].ravel(), outputs[side].ravel())
        assert experiments._by_fold[0][key] == pytest.approx(expected)


def test_the_whales_protocol_gains_from_its_leak_and_ours_does_not(monkeypatch):
    monkeypatch.setattr("msviewer.classifiers.wide._TREES", 5)
    monkeypatch.setattr(recipes.Vgg16Recipe, "whale_search", first_half)
    codes = GROUPS % 2  # Nothing but knowing the patient tells the class.
    rng = np.random.default_rng(1)
    vectors = (rng.random((6, 9 + 512))[GROUPS] + 0.05 * rng.random((60, 9 + 512))).astype(np.float32)
    results, _ = evaluate(monkeypatch, dataset_of("vgg16-woa", vectors, codes))
    ours, published = results["studies"], results["as_published"]["studies"]
    assert published["slices"] == {"training": 48, "test": 12}
    assert ours["split_80_20"]["slices"]["test"] % 10 == 0
    assert list(ours["classifiers"]) == ["ann", "svm", "forest", "knn", "logistic"]
    for selection in ("with_whales", "without_whales"):
        assert published["classifiers"]["svm"][selection]["accuracy"]["value"] == 1
        assert ours["classifiers"]["svm"][selection]["accuracy"]["value"] < 0.7
    assert list(ours["framings"]) == ["brain_cut_out", "whole_picture"]

    test = assign_folds(codes, GROUPS, 2, 0) == 0
    cnn = Vgg16Head.fit(vectors[~test], codes[~test], GROUPS[~test], 0, "cnn", calibrated=False)
    curves = ours["loss_curves"]["cnn"]
    assert len(curves["validation_loss"]) == 10 and curves["training_loss"][0] > curves["training_loss"][-1]
    expected = log_loss(codes[test], cnn.probabilities(vectors[test])[..., 0])
    assert curves["validation_loss"][-1] == pytest.approx(expected, rel=1e-4)


def first_half(recipe, vectors, codes, groups):
    return {"support": np.arange(vectors.shape[1]) < 260, "convergence": np.zeros(2)}


def test_the_papers_network_learns_its_training_side_by_heart_and_stops_at_the_least_gradient():
    codes = np.arange(45) % 3
    test = np.arange(45) < 9
    figures = trial(noisy(27, codes, 3), codes, test, (26,), np.random.RandomState(0)).figures
    assert (figures["stop"], figures["training_accuracy"]) == (Stop.GRADIENT, 1)
    assert figures["training_error"] < 1e-7 and figures["test_accuracy"] > 0.8
    assert figures["network_error"] == pytest.approx(
        0.8 * figures["training_error"] + 0.2 * figures["test_error"]
    )


def test_a_disease_taken_for_another_is_still_not_normal():
    codes = np.arange(60) % 3
    dataset = dataset_of("composite", noisy(27, codes, 0), codes, ("glioma", "normal", "stroke"))
    experiments = CompositeExperiments(recipes.CompositeRecipe(Request(Path(), "composite")), dataset)
    swapped = np.eye(3)[2 - codes][None]
    assert experiments._normal_or_not(dataset, swapped)["accuracy"]["value"] == 1
    assert experiments._normal_or_not(replace(dataset, classes=tuple("xyz")), swapped) is None
