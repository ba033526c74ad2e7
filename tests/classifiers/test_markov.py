from itertools import product

import numpy as np
from hmmlearn.hmm import CategoricalHMM

from msviewer.classifiers import HmmClassifier
from msviewer.classifiers.markov import HiddenMarkov, one_hot

RNG = np.random.default_rng(0)
MODEL = HiddenMarkov(RNG.dirichlet([2, 2]), RNG.dirichlet([2, 2], 2), RNG.dirichlet([1, 1, 1], (4, 2)))
SYMBOLS = RNG.integers(0, 3, (40, 4))
STEPS = np.arange(4)


def joint_probabilities(model, paths, symbols):
    moving = model.start[paths[:, 0]] * model.transitions[paths[:, :-1], paths[:, 1:]].prod(axis=1)
    return moving * model.emissions[STEPS, paths, symbols].prod(axis=1)


def test_likelihoods_and_paths_match_hmmlearn():
    ours = HiddenMarkov(MODEL.start, MODEL.transitions, MODEL.emissions[[0, 0, 0, 0]])
    theirs = CategoricalHMM(2, n_features=3)
    theirs.startprob_, theirs.transmat_, theirs.emissionprob_ = (
        ours.start,
        ours.transitions,
        ours.emissions[0],
    )
    observations = one_hot(SYMBOLS, 3)
    np.testing.assert_allclose(
        ours.log_likelihoods(observations), [theirs.score(s[:, None]) for s in SYMBOLS]
    )
    best = joint_probabilities(ours, ours.state_paths(observations), SYMBOLS)  # Paths themselves can tie.
    np.testing.assert_allclose(np.log(best), [theirs.decode(s[:, None])[0] for s in SYMBOLS])


def test_a_baum_welch_step_matches_enumerated_paths():
    start, moves, emitted = np.zeros(2), np.zeros((2, 2)), np.zeros((4, 2, 3))
    paths = np.array(list(product((0, 1), repeat=4)))
    for symbols in SYMBOLS:
        joint = joint_probabilities(MODEL, paths, symbols)
        for path, share in zip(paths, joint / joint.sum(), strict=True):
            start[path[0]] += share
            np.add.at(moves, (path[:-1], path[1:]), share)
            emitted[STEPS, path, symbols] += share
    found = MODEL.trained(SYMBOLS, 1, 0)
    for table, counts in ((found.start, start), (found.transitions, moves), (found.emissions, emitted)):
        np.testing.assert_allclose(table, counts / counts.sum(axis=-1, keepdims=True))


def test_the_classifier_tells_classes_that_differ_only_in_how_steps_follow_each_other():
    rng = np.random.default_rng(1)
    y = np.arange(1200) % 2
    signs = rng.choice([-1, 1], (1200, 1)) * np.where(y[:, None], [1, -1, 1, -1], 1)
    X = signs + rng.normal(0, 0.4, (1200, 4))
    assert HmmClassifier().fit(X[:600], y[:600]).score(X[600:], y[600:]) > 0.95
