import numpy as np
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from msviewer.selection import WhaleSelector
from msviewer.selection.ranking import anova, best_first, rank_sum_scores

PLANTED = [3, 11, 24, 37]


def planted(count, seed):
    X = np.random.default_rng(seed).normal(size=(count, 40))
    return X, X[:, PLANTED].sum(axis=1) > 0


def test_scikit_learn_checks():
    check_estimator(WhaleSelector(n_whales=2, iterations=1), on_skip=None)


def test_it_recovers_planted_features_and_beats_all_features_and_a_random_subset():
    (X, y), (unseen, truth) = planted(150, 0), planted(1000, 1)
    selector = WhaleSelector().fit(X, y)
    kept = selector.get_support()
    assert kept[PLANTED].all() and kept.sum() <= 14
    assert (
        np.all(np.diff(selector.convergence_) <= 0) and selector.convergence_[-1] < selector.convergence_[0]
    )
    subsets = (kept, np.ones(40, bool), np.random.default_rng(0).permutation(kept))
    whales, everything, chance = (SVC().fit(X[:, s], y).score(unseen[:, s], truth) for s in subsets)
    assert whales > everything + 0.05 > chance


def test_the_seed_decides_the_subset():
    first, again, other = (WhaleSelector(4, 2, random_state=seed).fit(*planted(60, 0)) for seed in (0, 0, 1))
    assert first.support_.tolist() == again.support_.tolist() != other.support_.tolist()


def test_both_rankings_put_the_planted_features_first_and_bear_a_constant():
    X, y = planted(400, 0)
    X[:, 0] = 1
    for scores in (anova(X, y)[0], rank_sum_scores(X, y)):
        assert sorted(best_first(scores)[:4]) == PLANTED
        assert scores[0] == 0
