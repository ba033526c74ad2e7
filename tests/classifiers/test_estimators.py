import json

import numpy as np
import pytest
from scipy.special import expit
from sklearn.base import clone
from sklearn.metrics import roc_auc_score
from sklearn.utils.estimator_checks import check_estimator

from msviewer.classifiers import AnfisClassifier, HmmClassifier, HybridClassifier

QUICK = [
    AnfisClassifier(epochs=5),
    HmmClassifier(iterations=5),
    HybridClassifier(AnfisClassifier(epochs=3), HmmClassifier(iterations=3), n_folds=2),
]
each_classifier = pytest.mark.parametrize("classifier", QUICK, ids=lambda c: type(c).__name__)


def skewed(count, seed):
    """Log-normal features with far outliers, a constant and a flag; labels; their true probability."""
    rng = np.random.default_rng(seed)
    hidden = rng.normal(size=(count, 4))
    truth = expit(2 * hidden[:, 0] - 1.5 * hidden[:, 2] - 1)
    X = np.column_stack([np.exp(2 * hidden), np.ones(count), rng.random(count) < 0.2])
    X[rng.random(count) < 0.01, 1] = 1e15
    return X, rng.random(count) < truth, truth


@each_classifier
def test_scikit_learn_checks(classifier):
    check_estimator(classifier, on_skip=None)


@each_classifier
def test_probabilities_are_near_the_true_ones_on_skewed_features(classifier):
    fitted = clone(classifier).fit(*skewed(2000, 0)[:2])
    X, y, truth = skewed(2000, 1)
    votes = fitted.predict_proba(X)[:, 1]
    assert roc_auc_score(y, votes) > roc_auc_score(y, truth) - 0.05
    for low in (0, 0.25, 0.5, 0.75):
        band = (votes >= low) & (votes < low + 0.25)
        assert votes[band].mean() == pytest.approx(truth[band].mean(), abs=0.06)


@each_classifier
def test_rounding_never_moves_a_vote_far(classifier):
    X, y, _ = skewed(1000, 0)
    fitted = clone(classifier).fit(X, y)
    nudged = X * (1 + np.random.default_rng(1).uniform(-0.002, 0.002, X.shape))
    assert np.abs(fitted.predict_proba(nudged) - fitted.predict_proba(X)).max() < 0.02


@each_classifier
def test_json_state_and_refitting_give_the_same_votes(classifier):
    X, y, _ = skewed(300, 0)
    fitted = clone(classifier).fit(X, y)
    restored = type(classifier).from_dict(json.loads(json.dumps(fitted.to_dict(), allow_nan=False)))
    np.testing.assert_allclose(restored.predict_proba(X), fitted.predict_proba(X))
    np.testing.assert_allclose(clone(classifier).fit(X, y).predict_proba(X), fitted.predict_proba(X))


@each_classifier
def test_balanced_votes_treat_a_rare_class_alike(classifier):
    rng = np.random.default_rng(0)
    y = np.arange(1500) < 100
    X = rng.normal(size=(1500, 4)) + 0.8 * y[:, None]
    said = clone(classifier).set_params(balanced=True).fit(X, y).predict(X)
    assert said[y].mean() == pytest.approx((~said[~y]).mean(), abs=0.12)


def test_the_hybrid_is_not_fooled_by_features_that_only_name_the_patient():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(24), 15)
    X = rng.normal(size=(24, 8))[groups] + rng.normal(0, 0.01, (360, 8))
    y, strangers = groups % 2, rng.normal(size=(200, 8))
    by_row, by_group = (clone(QUICK[2]).fit(X, y, g).predict_proba(strangers)[:, 1] for g in (None, groups))
    assert np.abs(by_group - 0.5).mean() < 0.15 < 0.3 < np.abs(by_row - 0.5).mean()


def test_the_hybrid_gains_from_members_that_see_different_columns():
    X, y, _ = skewed(1500, 0)
    hybrid = HybridClassifier(AnfisClassifier([0], epochs=3), HmmClassifier([[1], [2], [3], [5]])).fit(X, y)
    X, y, _ = skewed(1500, 1)
    anfis, hmm, both = (roc_auc_score(y, logs) for logs in hybrid.predict_all_log_proba(X)[:, 1].T)
    assert both > max(anfis, hmm) + 0.04


def test_anfis_stops_at_the_first_epoch_below_its_tolerance():
    X = np.random.default_rng(0).normal(size=(120, 2))
    y = X[:, 0] * X[:, 1] > 0
    errors = AnfisClassifier().fit(X, y).training_errors_
    tolerance = (errors[0] + errors[-1]) / 2
    stopped = AnfisClassifier(tolerance=tolerance).fit(X, y).training_errors_
    assert stopped == errors[: len(stopped)]
    assert stopped[-1] < tolerance <= stopped[-2]


def test_logistic_consequents_give_the_true_probabilities_also_at_the_ends():
    X, y, _ = skewed(3000, 0)
    fresh, _, truth = skewed(3000, 1)
    sure = (truth < 0.05) | (truth > 0.95)

    def error(logistic):
        classifier = AnfisClassifier(max_rules=3, epochs=10, logistic=logistic).fit(X, y)
        return np.abs(classifier.predict_proba(fresh)[:, 1] - truth)[sure].mean()

    assert error(logistic=True) < min(0.01, error(logistic=False))


def test_logistic_consequents_serve_more_than_two_classes():
    X = np.random.default_rng(0).normal(size=(400, 3))
    y = X.argmax(axis=1)
    assert AnfisClassifier(epochs=3, logistic=True).fit(X[:300], y[:300]).score(X[300:], y[300:]) > 0.9
