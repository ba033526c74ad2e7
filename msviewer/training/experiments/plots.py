"""The plots that each paper makes of its own method, from the numbers of its experiments."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from msviewer.methods.reading import VOTERS
from msviewer.training.experiments import simulated
from msviewer.training.experiments.vgg16 import CLASSIFIERS
from msviewer.training.plots import confusion_plot, new_plot
from msviewer.training.result_tables import title_of

_MEMBERSHIP_COLUMNS = 4
_MOST_NAMED_FOLDS = 10  # Beyond this the colours repeat.


def draw(studies: Mapping[str, Any], prefix: str = "") -> dict[str, Figure]:
    """By caption, the plots of each experiment that is there, with `prefix` before their captions."""
    drawn = {prefix + caption: plot(studies[key]) for key, plot, caption in _PLOTS if key in studies}
    if "simulated" in studies:
        drawn |= draw(studies["simulated"], f"{prefix}Our simulated brains: ")
    if "simulated" in studies and not prefix:
        drawn["Some of the simulated brains, which are msviewer's own."] = _simulated_examples()
    if "split_80_20" in studies:
        drawn |= draw(studies["split_80_20"], f"{prefix}Split 80:20: ")
    return drawn


def _bars(scores: Mapping[str, float], label: str, colours: list[str] | str = "C0") -> Figure:
    figure, axes = new_plot(label, "", (4.6, 1 + 0.18 * len(scores)))
    axes.barh([name.replace("_", " ") for name in scores], list(scores.values()), color=colours)
    axes.tick_params(axis="y", labelsize="small")
    axes.invert_yaxis()
    return figure


def _anova(tests: Mapping[str, Any]) -> Figure:
    scores = {
        f"{'* ' if test['kept'] else ''}{name} (p = {test['p']:.1g})": min(test["f"], 1e9)
        for name, test in tests.items()
    }
    return _bars(scores, "F", ["C0" if test["kept"] else "0.75" for test in tests.values()])


def _ranks(scores: Mapping[str, float]) -> Figure:
    return _bars(dict(sorted(scores.items(), key=lambda pair: -pair[1])), "|z| of the rank sum")


def _memberships(inputs: Mapping[str, Any]) -> Figure:
    figure = Figure((9.4, 4.2), layout="constrained")
    rows = -(-len(inputs) // _MEMBERSHIP_COLUMNS)
    for number, (name, each) in enumerate(inputs.items(), 1):
        axes = figure.add_subplot(
            rows, _MEMBERSHIP_COLUMNS, number, xlabel=name.replace("_", " "), ylim=(0, 1.05)
        )
        axes.plot(each["positions"], np.transpose(each["curves"]))
    return figure


def _training_error(errors: list[float]) -> Figure:
    figure, axes = new_plot("Epoch", "RMSE")
    _by_epoch(axes, errors)
    return figure


def _accuracy_by_count(accuracies: Mapping[str, Any]) -> Figure:
    figure, axes = new_plot("Features kept", "Held-out accuracy")
    counts = list(map(int, accuracies))
    value, low, high = ([each[key] for each in accuracies.values()] for key in ("value", "low", "high"))
    axes.fill_between(counts, low, high, alpha=0.2)
    axes.plot(counts, value, marker="o")
    return figure


def _convergence(curves: list[list[float]]) -> Figure:
    figure, axes = new_plot("Iteration", "Cost of the best whale")
    axes.plot(np.transpose(curves))
    return figure


def _error_by_fold(folds: list[Mapping[str, Any]]) -> Figure:
    figure, axes = new_plot("Epoch", "RMSE")
    for number, fold in enumerate(folds, 1):
        _by_epoch(axes, fold["rmse_by_epoch"], label=f"Fold {number}")
    if len(folds) <= _MOST_NAMED_FOLDS:
        _legend_above(figure, axes)
    return figure


def _f_score_by_fold(folds: list[Mapping[str, Any]]) -> Figure:
    scores = {title_of(voter): [fold["f_score"][voter] for fold in folds] for voter in VOTERS}
    return _grouped_bars([str(number + 1) for number in range(len(folds))], scores, "Fold", "F-score")


def _simulated_examples() -> Figure:
    stages = [None, *simulated.LESION_COUNTS]
    figure = Figure((9.4, 2.7), layout="constrained")
    rng = np.random.default_rng(0)
    for number, (stage, noise) in enumerate(zip(stages, (1, 3, 5, 9), strict=True), 1):
        brain = simulated.Brain(noise, 20, stage)
        slices = list(simulated.pictures(brain, rng))
        axes = figure.add_subplot(1, len(stages), number, title=f"{stage or 'healthy'}, noise {noise}%")
        axes.imshow(slices[len(slices) * 2 // 3].image, cmap="gray", vmin=0, vmax=1)
        axes.set_axis_off()
    return figure


def _classifier_accuracies(classifiers: Mapping[str, Any]) -> Figure:
    accuracies = {
        title_of(selection): [each[selection]["accuracy"]["value"] for each in classifiers.values()]
        for selection in ("with_whales", "without_whales")
    }
    return _grouped_bars([CLASSIFIERS[name] for name in classifiers], accuracies, "", "Held-out accuracy")


def _loss_curves(networks: Mapping[str, Any]) -> Figure:
    figure = Figure((9.4, 0.4 + 2.5 * len(networks)), layout="constrained")
    grid = figure.subplots(len(networks), 2, squeeze=False)
    for row, (name, curves) in zip(grid, networks.items(), strict=True):
        for axes, measure in zip(row, ("loss", "accuracy"), strict=True):
            axes.set(xlabel="Epoch", ylabel=f"{name.upper()}: {measure}")
            axes.spines[["top", "right"]].set_visible(False)
            _by_epoch(axes, curves[f"training_{measure}"], label="Training")
            _by_epoch(axes, curves[f"validation_{measure}"], label="Validation", linestyle="--")
    _legend_above(figure, grid[0, 0])
    return figure


def _confusion(confusion: Mapping[str, Any]) -> Figure:
    return confusion_plot(np.array(confusion["counts"]), confusion["classes"])


def _runs(networks: Mapping[str, Any]) -> Figure:
    figure, axes = new_plot("Run", "Test accuracy of each fold")
    for number, (name, network) in enumerate(networks.items()):
        runs = [trial["run"] + 0.2 * number - 0.1 for trial in network["trials"]]
        _accuracy_dots(axes, runs, network["trials"], name, number)
    axes.set_xlim(0.5, max(runs) + 0.5)
    _legend_above(figure, axes)
    return figure


def _restarts(networks: Mapping[str, Any]) -> Figure:
    figure, axes = new_plot("Restart", "Test accuracy")
    for number, (name, trials) in enumerate(networks.items()):
        _accuracy_dots(axes, list(range(1, len(trials) + 1)), trials, name, number)
    _legend_above(figure, axes)
    return figure


def _accuracy_dots(axes: Axes, places: list[float], trials: list[Any], network: str, number: int) -> None:
    accuracies = [trial["test_accuracy"] for trial in trials]
    axes.plot(places, accuracies, "ox"[number], markersize=4, label=f"{network} units")
    axes.set_ylim(0, 1.02)
    _whole_ticks(axes)


def _grouped_bars(groups: list[str], series: Mapping[str, list], x_label: str, y_label: str) -> Figure:
    """A share that is None gets no bar."""
    figure, axes = new_plot(x_label, y_label)
    width = 0.8 / len(series)
    for number, (name, shares) in enumerate(series.items()):
        offset = width * (number - (len(series) - 1) / 2)
        axes.bar(np.arange(len(groups)) + offset, np.array(shares, float), width, label=name)
    axes.set_xticks(range(len(groups)), groups)
    axes.set_ylim(0, 1)
    _legend_above(figure, axes)
    return figure


def _by_epoch(axes: Axes, values: list[float], **style: Any) -> None:
    # A training that stopped at once is a single point, which a line would not show.
    axes.plot(range(1, len(values) + 1), values, marker="o" if len(values) == 1 else "", **style)
    _whole_ticks(axes)


def _whole_ticks(axes: Axes) -> None:
    axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))


def _legend_above(figure: Figure, axes: Axes) -> None:
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=3, frameon=False)


_PLOTS: list[tuple[str, Callable[[Any], Figure], str]] = [
    ("anova", _anova, "ANOVA on all slices, which it takes as independent. A star marks the features kept."),
    ("memberships", _memberships, "ANFIS's memberships after training on all slices: a curve for each rule."),
    ("feature_ranks", _ranks, "Features ranked by Wilcoxon's test on all slices."),
    (
        "accuracy_by_features_kept",
        _accuracy_by_count,
        "Accuracy of a single network against the number of features, ranked inside each training fold.",
    ),
    ("training_error", _training_error, "Training error on all slices."),
    ("voters_by_fold", _error_by_fold, "ANFIS's training error in each fold."),
    ("voters_by_fold", _f_score_by_fold, "Each voter's F-score in each fold."),
    ("whale_convergence", _convergence, "Convergence of the whales, in each training fold."),
    ("classifiers", _classifier_accuracies, "Five classifiers, with and without the whales."),
    ("ann_confusion", _confusion, "Confusion matrix of WOA+ANN."),
    ("loss_curves", _loss_curves, "Loss curves, with the first held-out side as validation set."),
    ("networks", _runs, "The paper's networks in each run."),
    ("restarts", _restarts, "The paper's networks, restarted from other weights on the first fold."),
]
