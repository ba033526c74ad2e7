import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

from msviewer.classifiers.wide import LEARNERS

CODES = np.arange(120) % 3
ROWS = (np.random.default_rng(0).normal(size=(120, 300)) + np.repeat(np.eye(3), 100, 1)[CODES] * 0.7).astype(
    "f"
)


def unseen_scores(name):
    fit, scores = LEARNERS[name]
    return scores(fit(ROWS[:60], CODES[:60], np.ones(60), 0), ROWS[60:])


@pytest.mark.parametrize("name", LEARNERS)
def test_each_learns_from_more_features_than_rows(name):
    assert (unseen_scores(name).argmax(axis=1) == CODES[60:]).mean() > 0.9


@pytest.mark.parametrize(
    ("name", "theirs"),
    [("forest", RandomForestClassifier(200, random_state=0)), ("knn", KNeighborsClassifier())],
)
def test_the_stored_arrays_answer_as_scikit_learn_does(name, theirs):
    expected = theirs.fit(
        ROWS[:60], CODES[:60], **({"sample_weight": np.ones(60)} if name == "forest" else {})
    )
    np.testing.assert_allclose(unseen_scores(name), expected.predict_proba(ROWS[60:]), atol=1e-9)


def test_training_in_the_span_of_the_rows_loses_nothing():
    scale = 10 / np.linalg.norm(ROWS[:60], axis=1).mean()
    direct = LogisticRegression(C=0.3).fit(ROWS[:60] * scale, CODES[:60])
    np.testing.assert_allclose(
        unseen_scores("logistic"), direct.decision_function(ROWS[60:] * scale), atol=0.02
    )
