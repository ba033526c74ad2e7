"""Ranking single features by how well they tell the classes apart."""

import numpy as np
from scipy import stats


def anova(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One-way ANOVA's F and p for each column. A constant column has 0 and 1."""
    scores, p_values = np.zeros(X.shape[1]), np.ones(X.shape[1])
    varies = np.ptp(X, axis=0) > 0
    if varies.any():
        scores[varies], p_values[varies] = stats.f_oneway(*(X[y == each][:, varies] for each in np.unique(y)))
    return np.nan_to_num(scores), np.nan_to_num(p_values, nan=1)


def rank_sum_scores(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Each column's absolute Wilcoxon rank-sum z, as a mean over each class against the rest."""
    return np.mean(
        [np.abs(stats.ranksums(X[y == each], X[y != each]).statistic) for each in np.unique(y)], axis=0
    )


def best_first(scores: np.ndarray) -> np.ndarray:
    return np.argsort(-scores, kind="stable")
