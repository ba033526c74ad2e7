"""Feature selection by the whale optimisation algorithm.

Mirjalili and Lewis, "The whale optimization algorithm", Advances in Engineering Software 95, 2016.
"""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn import config_context
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.model_selection import GroupKFold
from sklearn.svm import SVC
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

_SVM_PENALTY = 3.0


class WhaleSelector(SelectorMixin, BaseEstimator):
    """Whales swim in [0, 1] for each feature, and a whale keeps the features where it is above 0.5.

    A whale's cost is the class-balanced error of an RBF SVM, cross-validated within the rows given to `fit`,
    plus `size_penalty` times the share of features that it keeps.

    Args:
        n_whales, iterations: their product is about the number of subsets tried.
        n_folds: of the SVM's cross-validation.
        max_rows: the cost is measured on at most so many rows, since it is quadratic in them.
        standardise: scale each feature to unit variance for the SVM.

    Attributes:
        support_: (feature,) bool.
        convergence_: the lowest cost at the start and after each iteration.
    """

    def __init__(
        self,
        n_whales: int = 12,
        iterations: int = 30,
        size_penalty: float = 0.05,
        n_folds: int = 3,
        max_rows: int = 400,
        standardise: bool = True,
        random_state: int | None = 0,
    ) -> None:
        self.n_whales = n_whales
        self.iterations = iterations
        self.size_penalty = size_penalty
        self.n_folds = n_folds
        self.max_rows = max_rows
        self.standardise = standardise
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Rows of one group, such as a patient, stay in one fold of the SVM."""
        rows, labels = validate_data(self, X, y, dtype=np.float32, ensure_min_samples=2)
        check_classification_targets(labels)
        rng = check_random_state(self.random_state)
        members = np.arange(len(rows)) if groups is None else np.asarray(groups)
        cost = self._cost_on(rows, np.unique(labels, return_inverse=True)[1], members, rng)

        whales = rng.uniform(0, 1, (self.n_whales, rows.shape[1]))
        leader, lowest = whales[0], np.inf
        self.convergence_: list[float] = []
        for iteration in range(self.iterations + 1):
            costs = [cost(_kept(whale)) for whale in whales]
            if min(costs) <= lowest:
                leader, lowest = whales[np.argmin(costs)], min(costs)
            self.convergence_.append(lowest)
            whales = swim(whales, leader, 2 * (1 - iteration / max(self.iterations, 1)), rng)
        self.support_ = _kept(leader)
        return self

    def _cost_on(
        self, rows: np.ndarray, codes: np.ndarray, groups: np.ndarray, rng: np.random.RandomState
    ) -> "_SvmCost":
        if codes.max() == 0:
            raise ValueError("Selection needs at least two classes, but the data hold one class.")
        # Taking from each class in turn keeps a rare one among the rows.
        shuffled = rng.permutation(len(rows))
        turn = np.empty(len(rows), int)
        for code in np.unique(codes):
            turn[shuffled[codes[shuffled] == code]] = np.arange(np.count_nonzero(codes == code))
        chosen = np.argsort(turn, kind="stable")[: self.max_rows]
        rows, codes, groups = rows[chosen], codes[chosen], groups[chosen]
        rows = rows - rows.mean(axis=0)
        if self.standardise:
            rows /= np.where(np.ptp(rows, axis=0) > 0, rows.std(axis=0), 1)
        splitter = GroupKFold(min(self.n_folds, len(np.unique(groups))), shuffle=True, random_state=rng)
        return _SvmCost(rows, codes, list(splitter.split(rows, codes, groups)), self.size_penalty)

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


def swim(whales: np.ndarray, leader: np.ndarray, reach: float, rng: np.random.RandomState) -> np.ndarray:
    """The next (whale, feature) positions. `reach` is the paper's a, which falls from 2 to 0.

    Half of the whales spiral about the leader. The others encircle it where |A| < 1, and search about a
    random whale elsewhere.
    """
    stride, sway = rng.uniform(-reach, reach, whales.shape), rng.uniform(0, 2, whales.shape)  # A and C
    prey = np.where(np.abs(stride) < 1, leader, whales[rng.randint(len(whales), size=len(whales))])
    straight = prey - stride * np.abs(sway * prey - whales)
    turn = rng.uniform(-1, 1, whales.shape)
    spiral = leader + np.abs(leader - whales) * np.exp(turn) * np.cos(2 * np.pi * turn)
    return np.clip(np.where(rng.random((len(whales), 1)) < 0.5, straight, spiral), 0, 1)


def _kept(whale: np.ndarray) -> np.ndarray:
    return (whale > 0.5) | (np.arange(len(whale)) == whale.argmax())


class _SvmCost:
    def __init__(
        self, rows: np.ndarray, codes: np.ndarray, folds: list[tuple[np.ndarray, np.ndarray]], penalty: float
    ) -> None:
        self._by_feature = np.ascontiguousarray(rows.T)
        self._codes, self._folds, self._penalty = codes, folds, penalty
        self._weights = 1 / np.bincount(codes)[codes]
        self._known: dict[bytes, float] = {}

    def __call__(self, support: np.ndarray) -> float:
        key = np.packbits(support).tobytes()
        if key not in self._known:
            self._known[key] = self._error(support) + self._penalty * float(support.mean())
        return self._known[key]

    def _error(self, support: np.ndarray) -> float:
        kept = self._by_feature[support]
        products = (kept.T @ kept).astype(np.float64)
        distances = products.diagonal()[:, None] + products.diagonal() - 2 * products
        kernel = np.exp(-distances / (distances.mean() or 1))
        wrong = np.ones(len(kernel), bool)
        weights = self._weights / self._weights.mean()
        with config_context(assume_finite=True, skip_parameter_validation=True):
            for train, test in self._folds:
                if np.ptp(self._codes[train]):
                    svm = SVC(C=_SVM_PENALTY, kernel="precomputed")
                    svm.fit(kernel[np.ix_(train, train)], self._codes[train], weights[train])
                    wrong[test] = svm.predict(kernel[np.ix_(test, train)]) != self._codes[test]
        return float(np.mean(wrong * weights))
