"""Cross-validation with its two controls, summarised as plain JSON."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from msviewer.methods.slices import Head
from msviewer.progress import Progress, no_progress, step_of
from msviewer.training import metrics
from msviewer.training.dataset import Dataset
from msviewer.training.folds import assign_folds, sides_tested
from msviewer.training.tables import DataError

Fit = Callable[[np.ndarray, np.ndarray, np.ndarray], Head]
"""Trains a head on (row, feature) vectors, class indices and groups. It sees no row of the test fold."""
Watch = Callable[[Any, np.ndarray], None]
"""Is shown each fold's trained head, and the (row,) bool mask of its test side."""


@dataclass(frozen=True, eq=False)
class Validation:
    """Held-out outputs for every slice of a dataset.

    Attributes:
        folds: (repeat, row).
        probabilities: (repeat, row, class, voter); the last voter gives the verdict.
        shuffled_codes, shuffled: the shuffled labels, and (row, class) outputs after training on them.
        area_only: (row, class) outputs from the brain's area alone.
    """

    folds: np.ndarray
    probabilities: np.ndarray
    shuffled_codes: np.ndarray
    shuffled: np.ndarray
    area_only: np.ndarray


def repeated_folds(dataset: Dataset, count: int, repeats: int, seed: int) -> np.ndarray:
    """(repeat, row). Each training side holds every class, and at least two groups for the inner folds."""
    count = max(count, 3) if dataset.groups.max() < 3 else count
    folds = np.array([assign_folds(dataset.codes, dataset.groups, count, seed + n) for n in range(repeats)])
    for train in (repeat != fold for repeat in folds for fold in np.unique(repeat)):
        if len(set(dataset.codes[train])) < len(dataset.classes) or len(set(dataset.groups[train])) < 2:
            raise DataError(f"There are too few patients of each class for {count} folds: add data or folds.")
    return folds


def held_out_probabilities(
    fit: Fit,
    vectors: np.ndarray,
    codes: np.ndarray,
    groups: np.ndarray,
    folds: np.ndarray,
    progress: Progress = no_progress,
    watch: Watch | None = None,
) -> np.ndarray:
    """(row, class, voter): each row's outputs from the head that was trained without its fold."""
    tests = sides_tested(folds)
    outputs = []
    for test in tests:
        head = fit(vectors[~test], codes[~test], groups[~test])
        outputs.append(head.probabilities(vectors[test]))
        if watch:
            watch(head, test)
        progress(len(outputs) / len(tests))
    return np.concatenate(outputs)[np.argsort(np.concatenate([np.flatnonzero(test) for test in tests]))]


def validate(
    dataset: Dataset,
    vectors: np.ndarray,
    fit: Fit,
    folds: np.ndarray,
    seed: int,
    progress: Progress,
    watch: Watch | None = None,
) -> Validation:
    """The controls and `watch` get the first repeat's folds."""
    run_count = len(folds) + 1
    real = []
    for number, repeat in enumerate(folds):
        part = step_of(progress, number, run_count)
        watcher = watch if number == 0 else None
        real.append(
            held_out_probabilities(fit, vectors, dataset.codes, dataset.groups, repeat, part, watcher)
        )
    shuffled_codes = _shuffled(dataset.codes, folds[0], seed)
    part = step_of(progress, len(folds), run_count)
    shuffled = held_out_probabilities(fit, vectors, shuffled_codes, dataset.groups, folds[0], part)
    return Validation(folds, np.array(real), shuffled_codes, shuffled[..., -1], area_only(dataset, folds[0]))


def summarise(
    dataset: Dataset, validation: Validation, voter_names: Sequence[str], seed: int
) -> dict[str, Any]:
    """Figures pooled over all held-out slices, then by voter, by scan, by fold and for the controls."""
    codes = dataset.codes
    verdicts = validation.probabilities[..., -1]

    def measured(probabilities: np.ndarray, truth: np.ndarray = codes) -> dict[str, metrics.Interval]:
        return metrics.figures_with_intervals(truth, probabilities, dataset.groups, seed)

    results: dict[str, Any] = {
        "split": dataset.split,
        "input": dataset.key,
        "classes": list(dataset.classes),
        "positive_class": dataset.classes[1] if len(dataset.classes) == 2 else None,
        "data": dataset.counts(),
        "left_out": dataset.left_out,
        "seed": seed,
        "fold_count": len(np.unique(validation.folds[0])),
        "repeats": len(validation.folds),
        "figures": measured(verdicts),
        "controls": {
            "shuffled_labels": measured(validation.shuffled[None], validation.shuffled_codes),
            "brain_area": measured(validation.area_only[None]),
        },
    }
    if len(voter_names) > 1:
        results["voters"] = {
            name: measured(validation.probabilities[..., n]) for n, name in enumerate(voter_names)
        }
    if any(np.ptp(codes[dataset.scans == scan]) for scan in np.unique(dataset.scans)):
        results["mean_over_scans"] = metrics.mean_over_scans(codes, verdicts, dataset.scans)
    said = metrics.predictions(verdicts)
    results["confusion"] = confusion_matrix(
        np.tile(codes, len(said)), said.ravel(), labels=range(len(dataset.classes))
    ).tolist()
    results["folds"] = [
        {
            "repeat": repeat + 1,
            "fold": fold + 1,
            "slices": int(np.count_nonzero(test := folds == fold)),
            "subjects": [dataset.subjects[g] for g in np.unique(dataset.groups[test]) if dataset.subjects],
            **metrics.figures(codes[test], verdicts[repeat, test]),
        }
        for repeat, folds in enumerate(validation.folds)
        for fold in np.unique(folds).tolist()
    ]
    return results


def _shuffled(codes: np.ndarray, folds: np.ndarray, seed: int) -> np.ndarray:
    """Every training side must keep every class. With many tiny classes, only shuffling within folds can."""
    rng = np.random.default_rng(seed)
    shuffled = rng.permutation(codes)
    if any(set(shuffled[folds != fold]) != set(codes) for fold in np.unique(folds)):
        for fold in np.unique(folds):
            shuffled[folds == fold] = rng.permutation(codes[folds == fold])
    return shuffled


def area_only(dataset: Dataset, folds: np.ndarray) -> np.ndarray:
    areas = dataset.areas[:, None]
    outputs = np.empty((len(folds), len(dataset.classes)))
    for test in sides_tested(folds):
        if len(known := np.unique(dataset.codes[~test])) == 1:  # such as pictures that all show a lesion
            outputs[test] = np.eye(len(dataset.classes))[known]
            continue
        model = make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced"))
        outputs[test] = model.fit(areas[~test], dataset.codes[~test]).predict_proba(areas[test])
    return outputs
