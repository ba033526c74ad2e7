"""Bringing skewed features with far outliers to one bounded scale."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtr

_KNOT_SCORES = np.array([-2.6, -2.0, -1.3, -0.65, 0.0, 0.65, 1.3, 2.0, 2.6])
_LEAST_GAP = 2e-3


@dataclass(frozen=True, eq=False)
class NormalScores:
    """For each column, a broken line through its quantiles that makes it roughly standard normal.

    A value beyond the training data scores as their extreme. Knots are few and kept apart, so that a tiny
    change in a value is never a large change in its score.
    """

    values: list[np.ndarray]
    scores: list[np.ndarray]

    @classmethod
    def fit(cls, X: np.ndarray) -> "NormalScores":
        values, scores = [], []
        for knots in np.quantile(X, ndtr(_KNOT_SCORES), axis=0).T:
            spread = (knots[-3] - knots[2]) or (knots[-1] - knots[0])
            least_gap = max(_LEAST_GAP * spread, 1e-9 * abs(knots[len(knots) // 2]))
            merged = np.concatenate([[0], np.cumsum(np.diff(knots) > least_gap)])
            sizes = np.bincount(merged)
            values.append(np.bincount(merged, knots) / sizes)
            scores.append(np.bincount(merged, _KNOT_SCORES) / sizes)
        return cls(values, scores)

    def transform(self, X: np.ndarray) -> np.ndarray:
        return np.column_stack([self.transform_column(index, X[:, index]) for index in range(X.shape[1])])

    def transform_column(self, index: int, values: np.ndarray) -> np.ndarray:
        return np.interp(values, self.values[index], self.scores[index])

    def medians(self) -> np.ndarray:
        """Each column's median in training."""
        return np.array(list(map(_median, self.values, self.scores)))

    def to_dict(self) -> dict[str, Any]:
        return {"values": [v.tolist() for v in self.values], "scores": [s.tolist() for s in self.scores]}

    @classmethod
    def from_dict(cls, state: dict[str, Any]) -> "NormalScores":
        return cls(*([np.array(knots, float) for knots in state[key]] for key in ("values", "scores")))


def _median(values: np.ndarray, scores: np.ndarray) -> float:
    """The knot that holds the middle quantile. A knot's score is the mean of those that were merged in it."""
    left = _KNOT_SCORES
    for value, score in zip(values, scores, strict=True):
        means = np.cumsum(left) / np.arange(1, len(left) + 1)
        left = left[np.abs(means - score).argmin() + 1 :]
        if 0 not in left:
            return float(value)
    return float(values[-1])
