"""The plots of every evaluation: confusion matrix, ROC and calibration."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.metrics import confusion_matrix, roc_curve

from msviewer.classifiers.base import balancing_weights
from msviewer.training.metrics import predictions

_CALIBRATION_BINS = 8
_LINE_STYLES = ("-", "--", "-.", ":")


def new_plot(x_label: str, y_label: str, size: tuple[float, float] = (4.6, 3.8)) -> tuple[Figure, Axes]:
    figure = Figure(size, layout="constrained")
    axes = figure.add_subplot(xlabel=x_label, ylabel=y_label)
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def outcome_plots(codes: np.ndarray, probabilities: np.ndarray, classes: Sequence[str]) -> dict[str, Figure]:
    """By caption, for (row,) true class indices and (repeat, row, class) held-out probabilities."""
    codes, pooled = np.tile(codes, len(probabilities)), np.concatenate(list(probabilities))
    names = _literal(classes)
    counts = confusion_matrix(codes, predictions(pooled))
    return {
        "Confusion matrix: held-out slices, summed over the repeats.": confusion_plot(counts, classes),
        "ROC of the held-out slices.": _roc(codes, pooled, names),
        "Calibration, with the classes weighted equally as in training.": _calibration(codes, pooled, names),
    }


def confusion_plot(counts: np.ndarray, classes: Sequence[str]) -> Figure:
    """`counts` are (truth, verdict)."""
    names = _literal(classes)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    extra = 0.25 * max(len(names) - 5, 0)
    figure, axes = new_plot("Verdict", "Truth", (4.6 + extra, 3.8 + extra))
    axes.pcolormesh(range(len(names)), range(len(names)), shares, cmap="Blues", vmin=0, vmax=1)
    axes.invert_yaxis()
    axes.set_xticks(range(len(names)), names, rotation=30, ha="right")
    axes.set_yticks(range(len(names)), names)
    for (row, column), count in np.ndenumerate(counts):
        colour = "white" if shares[row, column] > 0.6 else "black"
        axes.text(column, row, str(count), ha="center", va="center", color=colour)
    return figure


def _literal(classes: Sequence[str]) -> list[str]:
    """Between dollars, matplotlib would read a formula."""
    return [name.replace("$", r"\$") for name in classes]


def _roc(codes: np.ndarray, probabilities: np.ndarray, names: list[str]) -> Figure:
    curves = {names[k]: roc_curve(codes == k, probabilities[:, k])[:2] for k in _counted(names)}
    return _against_diagonal(curves, "1 - specificity", "Sensitivity", marker="")


def _calibration(codes: np.ndarray, probabilities: np.ndarray, names: list[str]) -> Figure:
    weights = balancing_weights(codes)
    curves = {}
    for k in _counted(names):
        bins = np.minimum(probabilities[:, k] * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(int)
        totals, said, seen = (
            np.bincount(bins, weights * each) for each in (1, probabilities[:, k], codes == k)
        )
        filled = totals > 0
        curves[names[k]] = (said[filled] / totals[filled], seen[filled] / totals[filled])
    return _against_diagonal(curves, "Vote", "Share that is of the class", marker="o")


def _counted(names: list[str]) -> range:
    """The classes that get a curve: of two, the positive one alone."""
    return range(1 if len(names) == 2 else 0, len(names))


def _against_diagonal(curves: dict[str, tuple], x_label: str, y_label: str, marker: str) -> Figure:
    figure, axes = new_plot(x_label, y_label)
    axes.plot((0, 1), (0, 1), color="0.8")
    lines = [
        axes.plot(*curve, marker=marker, linestyle=_LINE_STYLES[n % len(_LINE_STYLES)])[0]
        for n, curve in enumerate(curves.values())
    ]
    axes.legend(lines, list(curves), loc="lower right", frameon=False).set_in_layout(False)
    return figure
