"""Trains the bundled models of the three papers, and writes their figures into docs/comparison.md.

Run it from the repository's root: python -m recipes.papers ../shared/scans/scans.csv
"""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
import numpy as np

from msviewer.methods import vgg16_weights
from msviewer.methods.folder import MANIFEST, read_manifest, write_model
from msviewer.methods.registry import METHODS
from msviewer.progress import Progress, no_progress
from msviewer.training import metrics
from msviewer.training.cache import usual_folder
from msviewer.training.dataset import Dataset, load_datasets
from msviewer.training.experiments.vgg16 import Vgg16Experiments
from msviewer.training.folds import folds_by_image
from msviewer.training.recipes import RECIPES, Recipe, Vgg16Recipe
from msviewer.training.request import Request
from msviewer.training.result_tables import interval, span
from msviewer.training.slice_trainer import fit_model, measure
from msviewer.training.validation import held_out_probabilities
from msviewer.words import listed
from recipes.manual import table, write_figures

CREDIT = (
    "Trained on public scans with expert lesion masks, each published as CC BY. "
    "MS3SEG: Bashiri Bawil et al., doi:10.6084/m9.figshare.30393475. "
    "Ljubljana: Lesjak et al., Neuroinformatics 2017, doi:10.1007/s12021-017-9348-7. "
    "MSLesSeg: Guarnera et al., Scientific Data 12:920, 2025, doi:10.1038/s41597-025-05250-y."
)
_MODELS, _PAGE = Path("resources/models"), Path("docs/comparison.md")
_COLUMNS = {
    "AUC": "auc",
    "Balanced accuracy": "balanced_accuracy",
    "Sensitivity": "sensitivity",
    "Specificity": "specificity",
    "F-score": "f_score",
}


@click.command(help=__doc__)
@click.argument("scans", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--method", "methods", multiple=True, default=list(RECIPES), type=click.Choice(list(RECIPES)))
@click.option("--page-only", is_flag=True, help="Train nothing, and rewrite the page from the cards.")
def bundle(scans: Path, methods: tuple[str, ...], page_only: bool) -> None:
    if not page_only:
        _train(
            Request(scans, "", credit=CREDIT, cache=usual_folder(), stage=_announce, warn=click.echo), methods
        )
    measured = {method: card["measured"] for method, card in _cards().items() if "measured" in card}
    write_figures(_PAGE, _tables(measured))


def _cards() -> dict[str, Any]:
    return {m: read_manifest(_MODELS / m)["card"] for m in METHODS if (_MODELS / m / MANIFEST).exists()}


def _train(request: Request, methods: tuple[str, ...]) -> None:
    if "vgg16-woa" in methods and vgg16_weights.find() is None:
        vgg16_weights.download(request.stage("Downloading VGG16's weights"))
    recipes = {method: RECIPES[method](replace(request, method=method)) for method in methods}
    datasets = load_datasets(request, {method: recipe.describe for method, recipe in recipes.items()})
    for method, recipe in recipes.items():
        results = {}
        for dataset in datasets:
            results[dataset.key], validation = measure(recipe, dataset)
            if dataset is datasets[0]:
                results[dataset.key] |= _further_splits(recipe, dataset, validation.folds[0])
        write_model(_MODELS / method, fit_model(recipe, datasets, results), replace=True)


def _further_splits(recipe: Recipe, dataset: Dataset, patient_folds: np.ndarray) -> dict[str, Any]:
    request, slices = recipe.request, np.arange(len(dataset.codes))

    def figures(groups: np.ndarray, folds: np.ndarray) -> dict[str, metrics.Interval]:
        outputs = held_out_probabilities(recipe.fit, recipe.vectors(dataset), dataset.codes, groups, folds)
        return metrics.figures_with_intervals(dataset.codes, outputs[None, ..., -1], dataset.groups)

    # By slice, a patient's other slices are in the training set. It is measured only to show the gap.
    found = {"by_slice": figures(slices, folds_by_image(dataset.codes, request.folds, request.seed))}
    # The lesion model's networks are too slow to train on other folds, so the others go to its own.
    if fold_of := _cards().get("lesion", {}).get("fold_of"):
        folds = np.array([fold_of[subject] for subject in dataset.subjects])[dataset.groups]
        found["on_lesion_folds"] = figures(dataset.groups, folds)
    if isinstance(recipe, Vgg16Recipe):
        found["svm_on_subsets"] = Vgg16Experiments(recipe, dataset).svm_on_subsets(patient_folds, no_progress)
    return found


def _tables(measured: Mapping[str, Mapping[str, Any]]) -> str:
    papers = {method: each for method, each in measured.items() if method in RECIPES}
    flair = {method: each["FLAIR"] for method, each in papers.items()}
    rows = []
    if on_lesion_folds := {
        m: each["on_lesion_folds"] for m, each in flair.items() if "on_lesion_folds" in each
    }:
        if "lesion" in measured:
            on_lesion_folds = {"lesion": measured["lesion"]["FLAIR"]["figures"], **on_lesion_folds}
        rows += _block("FLAIR, `lesion`'s folds", {f"`{m}`": each for m, each in on_lesion_folds.items()})
    sentences = []
    for sequence, texture in papers["texture"].items():
        results = {method: each[sequence] for method, each in papers.items() if sequence in each}
        figures = {f"`{method}`": each["figures"] for method, each in results.items()}
        rows += _block(f"{sequence}, six folds", figures | {"Area": texture["controls"]["brain_area"]})
        sentences.append(_about_sequence(sequence, results))
    sentences.append(_about_splits(flair))
    if subsets := flair.get("vgg16-woa", {}).get("svm_on_subsets"):
        whales, random, every = (interval(each["auc"]["value"]) for each in subsets.values())
        sentences.append(
            f"An SVM has an AUC of {whales} on the whales' features, {random} on a random half "
            f"and {every} on all."
        )
    return table(["", *_COLUMNS], rows) + "\n" + "".join(f"- {sentence}\n" for sentence in sentences)


def _block(title: str, by_name: Mapping[str, Mapping[str, Any]]) -> list[list[str]]:
    """Rows that share their folds, under a title. The cards have the intervals left out here."""
    rows = [[f"**{title}**"]]
    for name, figures in by_name.items():
        shown = [figures[key] if key == "auc" else figures[key]["value"] for key in _COLUMNS.values()]
        rows.append([name, *map(interval, shown)])
    return rows


def _about_sequence(sequence: str, results: Mapping[str, Mapping[str, Any]]) -> str:
    data = results["texture"]["data"]
    anfis, hmm = (interval(results["texture"]["voters"][name]["auc"]["value"]) for name in ("anfis", "hmm"))
    shuffled = span([each["controls"]["shuffled_labels"]["auc"]["value"] for each in results.values()], ".2f")
    return (
        f"{sequence}: {data['patients']} patients, {data['slices']} slices, "
        f"{data['slices_by_class']['lesion']} positive. "
        f"AUC of ANFIS {anfis}, of the HMM {hmm}, with shuffled labels {shuffled}."
    )


def _about_splits(flair: Mapping[str, Mapping[str, Any]]) -> str:
    within = listed([interval(each["mean_over_scans"]["auc"]) for each in flair.values()])
    by_slice = listed([interval(each["by_slice"]["auc"]["value"]) for each in flair.values()])
    return f"On FLAIR the three AUCs are {within} within a scan, and {by_slice} when split by slice."


def _announce(title: str) -> Progress:
    click.echo(f"{title}...", err=True)
    return no_progress


if __name__ == "__main__":
    bundle()
