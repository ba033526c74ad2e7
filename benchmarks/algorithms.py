"""The papers' algorithms, each beside a library that does the same work, with the quality of both results."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.datasets import make_classification
from sklearn.metrics import roc_auc_score
from sklearn.svm import SVC

from benchmarks.scans import scan_file
from benchmarks.timing import BY_CPU, Row, duration, race, timed, use_peers, within
from msviewer import open_scans
from msviewer.classifiers import AnfisClassifier
from msviewer.classifiers.markov import HiddenMarkov, one_hot
from msviewer.features.glcm import FEATURE_NAMES, LEVEL_COUNT, quantise
from msviewer.features.glcm_maps import glcm_maps
from msviewer.selection import WhaleSelector

_WINDOW = 7
_EVERY_NTH_ROW = 16


def glcm(scratch: Path) -> Iterator[Row]:
    """The loop takes most of a minute, and the same time for each row, so it is run on some and scaled."""
    from skimage.feature import graycomatrix, graycoprops

    pixels = open_scans(scan_file(scratch, "thick"))[0].voxels[..., 10].astype(np.float32)
    span = (0.0, float(pixels.max()))
    levels = np.pad(quantise(pixels, span), _WINDOW // 2, mode="reflect").astype(np.uint8)
    looped = np.zeros((len(FEATURE_NAMES), *pixels.shape))

    def loop() -> None:
        for row in range(0, len(pixels), _EVERY_NTH_ROW):
            for column in range(pixels.shape[1]):
                window = levels[row : row + _WINDOW, column : column + _WINDOW]
                matrices = graycomatrix(window, [1], np.radians([0, 45, 90, 135]), LEVEL_COUNT, True, True)
                looped[:, row, column] = [graycoprops(matrices, name).mean() for name in FEATURE_NAMES]

    theirs = timed(loop) * _EVERY_NTH_ROW
    maps = np.array(list(glcm_maps(pixels, _WINDOW, None, span).values()))
    np.testing.assert_allclose(maps[:, ::_EVERY_NTH_ROW], looped[:, ::_EVERY_NTH_ROW], rtol=1e-4, atol=1e-4)
    (ours,) = race(9, lambda: glcm_maps(pixels, _WINDOW, None, span))
    peer, gain = f"scikit-image {duration(theirs)}", theirs / ours
    yield Row("five maps", duration(ours), peer, f"1/{gain:.0f}", "1/300", gain >= 300)


def anfis(_: Path) -> Iterator[Row]:
    """Both have up to 8 rules of bells on 3 inputs, and 50 epochs of hybrid learning on 0/1 targets."""
    use_peers()
    from anfis_toolbox import ANFISRegressor

    results = []
    for seed in range(5):
        X, y = make_classification(6000, 3, n_informative=3, n_redundant=0, flip_y=0.05, random_state=seed)
        train, test = slice(2000), slice(2000, None)
        ours = AnfisClassifier(max_rules=8, epochs=50)
        theirs = ANFISRegressor(n_mfs=2, mf_type="bell", optimizer="hybrid", epochs=50, random_state=0)
        times = [timed(lambda model=model: model.fit(X[train], y[train])) for model in (ours, theirs)]  # noqa: B023
        scores = ours.predict_proba(X[test])[:, 1], theirs.predict(X[test])
        results.append([*times, *(roc_auc_score(y[test], each) for each in scores)])
    times, (our_auc, their_auc) = np.median(results, axis=0)[:2], np.mean(results, axis=0)[2:].round(3)
    row = within("2,000 rows", times[0], "anfis-toolbox", times[1], 1)
    yield _with_results(row, f"AUC {our_auc:.3f}", f"AUC {their_auc:.3f}", our_auc >= their_auc)


def hmm(_: Path) -> Iterator[Row]:
    """hmmlearn has one table of emissions, so ours has that table at each step."""
    from hmmlearn.hmm import CategoricalHMM

    rng, (count, steps, states, symbol_count) = np.random.default_rng(0), (10_000, 4, 2, 8)
    theirs = CategoricalHMM(states, n_features=symbol_count, implementation="scaling")
    theirs.startprob_ = rng.dirichlet(np.ones(states))
    theirs.transmat_ = rng.dirichlet(np.ones(states), states)
    theirs.emissionprob_ = rng.dirichlet(np.ones(symbol_count), states)
    ours = HiddenMarkov(theirs.startprob_, theirs.transmat_, np.tile(theirs.emissionprob_, (steps, 1, 1)))
    symbols = rng.integers(symbol_count, size=(count, steps))
    works = (
        lambda: ours.log_likelihoods(one_hot(symbols, symbol_count)).sum(),
        lambda: theirs.score(symbols.reshape(-1, 1), [steps] * count),  # its quickest way: only the sum
    )
    same = bool(np.isclose(*(work() for work in works), rtol=1e-9))
    times = race(5, *works)
    row = within("10,000 sequences", times[0], "hmmlearn", times[1], 1)
    assert same, "the two give different sums"
    yield row


def whales(_: Path) -> Iterator[Row]:
    """12 whales, 30 iterations. mealpy gets the same cost on the same folds, written with scikit-learn."""
    use_peers()
    from mealpy import WOA, FloatVar

    results = []
    for seed in range(1 if BY_CPU else 3):
        X, y = make_classification(300, 200, n_informative=10, n_redundant=10, random_state=seed)
        ours, theirs = WhaleSelector(random_state=seed), WOA.OriginalWOA(epoch=30, pop_size=12)
        cost = _plain_cost(ours, X, y)
        problem = {
            "bounds": FloatVar([0] * 200, [1] * 200),
            "minmax": "min",
            "obj_func": cost,
            "log_to": None,
        }
        times = timed(lambda: ours.fit(X, y)), timed(lambda: theirs.solve(problem, seed=seed))  # noqa: B023
        results.append([*times, cost(ours.support_.astype(float)), cost(theirs.g_best.solution)])
        assert abs(results[-1][2] - ours.convergence_[-1]) < 0.02, "the two costs are not the same"
    our_time, their_time, our_cost, their_cost = np.mean(results, axis=0)
    row = within("200 features", our_time, "mealpy", their_time, 1)
    yield _with_results(row, f"cost {our_cost:.3f}", f"cost {their_cost:.3f}", our_cost <= their_cost)


def _plain_cost(selector: WhaleSelector, X: np.ndarray, y: np.ndarray):
    own = selector._cost_on(X, y, np.arange(len(X)), np.random.RandomState(selector.random_state))
    rows, codes, weights = own._by_feature.T, own._codes, own._weights / own._weights.mean()

    def cost(whale: np.ndarray) -> float:
        kept = (whale > 0.5) | (np.arange(len(whale)) == whale.argmax())
        wrong = np.zeros(len(rows))
        for train, test in own._folds:
            svm = SVC(C=3.0, gamma=1 / (2 * kept.sum())).fit(
                rows[train][:, kept], codes[train], weights[train]
            )
            wrong[test] = svm.predict(rows[test][:, kept]) != codes[test]
        return float(np.mean(wrong * weights) + selector.size_penalty * kept.mean())

    return cost


def _with_results(row: Row, ours: str, theirs: str, no_worse: bool) -> Row:
    return replace(
        row,
        ours=f"{row.ours}, {ours}",
        peer=f"{row.peer}, {theirs}",
        met=bool(row.met and no_worse),
    )
