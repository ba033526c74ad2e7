"""Figures of merit, with intervals from resampling whole patients."""

import numpy as np

METRICS = ("accuracy", "balanced_accuracy", "sensitivity", "specificity", "precision", "f_score", "auc")
_RESAMPLES = 1000

Interval = dict[str, float | None]


def figures(codes: np.ndarray, probabilities: np.ndarray) -> dict[str, float | None]:
    """Each of `METRICS`, or None where the rows do not define it.

    Of two classes the second is the positive one. Of more, a figure is the mean of each against the rest.

    Args:
        codes, probabilities: (row,) true class indices, and (row, class).
    """
    values = _weighted_figures(codes, probabilities, np.ones((1, len(codes))))[:, 0]
    return {name: _plain(value) for name, value in zip(METRICS, values, strict=True)}


def figures_with_intervals(
    codes: np.ndarray, probabilities: np.ndarray, groups: np.ndarray, seed: int = 0
) -> dict[str, Interval]:
    """`value`, `low` and `high` of each of `METRICS`: 95% of bootstrap samples of the groups lie between.

    `probabilities` is (repeat, row, class), and a figure is its mean over the repeats.
    """
    members = np.unique(groups, return_inverse=True)[1]
    count = members.max() + 1
    draws = np.random.default_rng(seed).multinomial(count, np.full(count, 1 / count), _RESAMPLES)
    weights = np.vstack([np.ones(count), draws])[:, members]
    values = np.mean([_weighted_figures(codes, repeat, weights) for repeat in probabilities], axis=0)
    result = {}
    for name, (value, *resampled) in zip(METRICS, values, strict=True):
        defined = [each for each in resampled if np.isfinite(each)]
        # Every resampling of a single group is that group, which would feign an interval of no width.
        low, high = np.percentile(defined, (2.5, 97.5)) if defined and count > 1 else (np.nan, np.nan)
        result[name] = {"value": _plain(value), "low": _plain(low), "high": _plain(high)}
    return result


def mean_over_scans(
    codes: np.ndarray, probabilities: np.ndarray, scans: np.ndarray
) -> dict[str, float | None]:
    """Each figure within a scan, as a mean over the scans that define it and over the repeats."""
    each = [
        figures(codes[scans == s], repeat[scans == s]) for repeat in probabilities for s in np.unique(scans)
    ]
    defined = {name: [value for scan in each if (value := scan[name]) is not None] for name in METRICS}
    return {name: _plain(sum(values) / len(values)) if values else None for name, values in defined.items()}


def predictions(probabilities: np.ndarray) -> np.ndarray:
    """The verdicts as a model gives them: of two classes, a tie goes to the positive one."""
    if probabilities.shape[-1] == 2:
        return (probabilities[..., 1] >= 0.5).astype(int)
    return probabilities.argmax(axis=-1)


def agreement(first: np.ndarray, second: np.ndarray) -> dict[str, float | None]:
    """The `share` of two (row,) verdicts that are the same, and Cohen's `kappa`."""
    same = np.mean(first == second)
    by_chance = sum(np.mean(first == verdict) * np.mean(second == verdict) for verdict in np.unique(first))
    kappa = (same - by_chance) / (1 - by_chance) if by_chance < 1 else np.nan
    return {"share": _plain(same), "kappa": _plain(kappa)}


def _weighted_figures(codes: np.ndarray, probabilities: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(metric, sample), for (sample, row) weights."""
    classes = np.arange(probabilities.shape[1])
    true = codes[:, None] == classes
    said = predictions(probabilities)[:, None] == classes
    hits, actual, called = (weights @ each for each in (true & said, true, said))
    total = weights.sum(axis=1, keepdims=True)
    counted = classes[1:] if len(classes) == 2 else classes
    with np.errstate(invalid="ignore", divide="ignore"):
        recall = hits / actual
        by_class = (
            recall,
            1 - (called - hits) / (total - actual),
            hits / np.maximum(called, 1),
            2 * hits / (actual + called),
        )
        auc = np.mean([_auc(true[:, k], probabilities[:, k], weights) for k in counted], axis=0)
    means = [each[:, counted].mean(axis=1) for each in by_class]
    return np.array([hits.sum(axis=1) / total[:, 0], recall.mean(axis=1), *means, auc])


def _auc(positive: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The chance that a positive outscores a negative, a tie counting half."""
    order = np.argsort(scores[~positive])
    negatives = scores[~positive][order]
    below = np.pad(weights[:, ~positive][:, order].cumsum(axis=1), ((0, 0), (1, 0)))
    beaten = (
        sum(below[:, np.searchsorted(negatives, scores[positive], side)] for side in ("left", "right")) / 2
    )
    return (beaten * weights[:, positive]).sum(axis=1) / (below[:, -1] * weights[:, positive].sum(axis=1))


def _plain(value: float) -> float | None:
    return round(float(value), 4) if np.isfinite(value) else None
