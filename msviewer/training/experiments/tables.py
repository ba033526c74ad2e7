"""The tables of the experiments, from their `Studies`."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from msviewer.methods.reading import VOTERS
from msviewer.training.experiments.base import Studies
from msviewer.training.experiments.vgg16 import CLASSIFIERS
from msviewer.training.result_tables import Table, interval, span, title_of

_METRICS = ("accuracy", "sensitivity", "specificity", "f_score", "auc")
_TRIAL_MEASURES = {
    "training_error": ".1e",
    "test_error": ".1e",
    "network_error": ".1e",
    "epochs": "d",
    "effective_parameters": ".0f",
    "neurons_used": ".2f",
    "training_accuracy": ".2f",
    "test_accuracy": ".2f",
}


def tables_of(studies: Studies, prefix: str = "") -> list[Table]:
    """Those of each experiment that is there, with `prefix` before their titles."""
    tables = [table for key, make in _TABLES.items() if key in studies for table in make(studies)]
    return [replace(table, title=prefix + table.title) for table in tables]


def _figures(title: str, figures: Studies, notes: list[str]) -> Table:
    rows = [
        [title_of(name), *(interval(each[metric]) for metric in _METRICS)] for name, each in figures.items()
    ]
    return Table(title, ["", *map(title_of, _METRICS)], rows, notes)


def _voters_by_fold(studies: Studies) -> list[Table]:
    folds = studies["voters_by_fold"]
    errors = ("training_rmse", "test_rmse")
    rows = [
        [
            f"Fold {number}",
            str(fold["epochs"]),
            *(f"{fold[key]:.3f}" for key in errors),
            *(interval(fold["f_score"][voter]) for voter in VOTERS),
        ]
        for number, fold in enumerate(folds, 1)
    ]
    means = [f"{np.mean([fold[key] for fold in folds]):.3f}" for key in errors]
    rows.append(["Mean", "", *means, *[""] * len(VOTERS)])
    header = [
        "",
        "Epochs",
        "Training RMSE",
        "Test RMSE",
        *(f"F-score, {title_of(voter)}" for voter in VOTERS),
    ]
    return [Table("ANFIS's error and each voter's F-score, by fold", header, rows)]


def _agreement(studies: Studies) -> list[Table]:
    rows = [
        [" and ".join(map(title_of, pair.split("_and_"))), interval(each["share"]), interval(each["kappa"])]
        for pair, each in studies["agreement"].items()
    ]
    return [Table("Agreement on held-out slices", ["", "Same verdict", "Cohen's kappa"], rows)]


def _tolerances(studies: Studies) -> list[Table]:
    rows = [
        [
            tolerance,
            f"{each['epochs']:.1f}",
            f"{each['training_rmse']:.3f}",
            f"{each['test_rmse']:.3f}",
            interval(each["accuracy"]),
        ]
        for tolerance, each in studies["tolerances"].items()
    ]
    header = ["Tolerance", "Epochs", "Training RMSE", "Test RMSE", "Accuracy"]
    return [Table("ANFIS stopped at an error tolerance, as means over the folds", header, rows)]


def _simulated(studies: Studies) -> list[Table]:
    simulated = studies["simulated"]
    counts = simulated["slices_by_class"]
    size = f"{counts['lesion']:,} slices with lesions and {counts['none']:,} without."
    rows = [
        [name.capitalize(), interval(share)] for name, share in simulated["accuracy_by_condition"].items()
    ]
    prefix = "Our simulated brains: "
    return [
        _figures(f"{prefix}The three voters", simulated["voters"], [f"{size} {simulated['origin']}"]),
        *tables_of(simulated, prefix),
        Table(f"{prefix}The hybrid by noise, non-uniformity and stage", ["", "Accuracy"], rows),
    ]


def _subsets(studies: Studies) -> list[Table]:
    note = (
        f"The whales kept {span(studies['features_kept'], ',')} of {studies['features']:,} features. "
        "Each row is an SVM; the random subset is as large."
    )
    return [_figures("Does selection help?", studies["svm_on_subsets"], [note])]


def _classifiers(studies: Studies) -> list[Table]:
    metrics = ("accuracy", "precision", "sensitivity", "f_score")
    rows = [
        [label, *(interval(figures[selection][metric]) for metric in metrics)]
        for learner, figures in studies["classifiers"].items()
        for selection, label in (
            ("with_whales", f"WOA+{CLASSIFIERS[learner]}"),
            ("without_whales", CLASSIFIERS[learner]),
        )
    ]
    notes = []
    if sizes := studies.get("slices"):
        notes.append(f"Trained on {sizes['training']:,} slices and tested on {sizes['test']:,}.")
    return [
        Table("Five classifiers, with and without the whales", ["", *map(title_of, metrics)], rows, notes)
    ]


def _framings(studies: Studies) -> list[Table]:
    return [_figures("WOA+ANN, with and without cutting out the brain", studies["framings"], [])]


def _trials(title: str, by_network: dict[str, list[Studies]], more_rows: list[list[str]]) -> Table:
    def stops(trials: list[Studies]) -> str:
        counts = Counter(each["stop"] for each in trials)
        return ", ".join(f"{stop} ({count})" for stop, count in counts.most_common())

    rows = [
        [title_of(key), *(span([each[key] for each in trials], layout) for trials in by_network.values())]
        for key, layout in _TRIAL_MEASURES.items()
    ]
    rows.append(["Stopped by", *map(stops, by_network.values())])
    return Table(title, ["", *(f"{name} units" for name in by_network)], [*more_rows, *rows])


def _networks(studies: Studies) -> list[Table]:
    networks = studies["networks"]
    pooled = [
        [f"{title_of(metric)}, all folds", *(interval(each["figures"][metric]) for each in networks.values())]
        for metric in _METRICS
    ]
    by_network = {name: each["trials"] for name, each in networks.items()}
    return [
        _trials("The paper's networks, over every run and fold", by_network, pooled),
        _trials("The paper's networks, restarted on the first fold", studies["restarts"], []),
    ]


def _parameters(studies: Studies) -> list[Table]:
    rows = [["In all", str(studies["parameters"])], ["Effective", f"{studies['effective_parameters']:.0f}"]]
    return [Table("One of our networks, trained on all slices", ["", "Parameters"], rows)]


def _without_brain(studies: Studies) -> list[Table]:
    rows = [["Left whole, as no brain was found", f"{studies['pictures_without_brain']:,}"]]
    return [Table("Wherever the brain is cut out", ["", "Pictures"], rows)]


def _times(studies: Studies) -> list[Table]:
    rows = [
        [title_of(step), f"{1000 * seconds:,.2f}"] for step, seconds in studies["seconds_per_image"].items()
    ]
    note = (
        "Selecting and training count the images of one training side. What came from the cache looks quick."
    )
    return [Table("Time for each stage", ["", "ms for each image"], rows, [note])]


_TABLES: dict[str, Callable[[Studies], list[Table]]] = {
    "voters_by_fold": _voters_by_fold,
    "agreement": _agreement,
    "tolerances": _tolerances,
    "simulated": _simulated,
    "svm_on_subsets": _subsets,
    "classifiers": _classifiers,
    "framings": _framings,
    "split_80_20": lambda studies: tables_of(studies["split_80_20"], "Split 80:20: "),
    "pictures_without_brain": _without_brain,
    "parameters": _parameters,
    "networks": _networks,
    "seconds_per_image": _times,
}
