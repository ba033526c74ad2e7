"""`train` and `evaluate` for the three papers' methods."""

from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any

from msviewer.methods.familiarity import Familiarity
from msviewer.methods.folder import StoredModel
from msviewer.methods.slices import PICTURES
from msviewer.training.dataset import Dataset, load_datasets
from msviewer.training.recipes import RECIPES, Recipe
from msviewer.training.request import Evaluation, Request
from msviewer.training.validation import Validation, Watch, repeated_folds, summarise, validate


def train(request: Request) -> StoredModel:
    """A model fitted on all the data, whose card has the cross-validated figures of its recipe."""
    recipe = RECIPES[request.method](request)
    datasets = load_datasets(request, {request.method: recipe.describe})
    return fit_model(recipe, datasets, {each.key: measure(recipe, each)[0] for each in datasets})


def evaluate(request: Request) -> Evaluation:
    # These import matplotlib, which `train` does without.
    from msviewer.training import plots
    from msviewer.training.experiments import running

    recipe = RECIPES[request.method](request)
    describers = {request.method: recipe.describe}
    (dataset,) = load_datasets(request, describers, commonest_only=True, framings=running.framings(request))
    experiments = running.EXPERIMENTS[request.method](recipe, dataset)
    results, validation = measure(recipe, dataset, experiments.watch)
    drawn = plots.outcome_plots(dataset.codes, validation.probabilities[..., -1], dataset.classes)
    results = {"method": request.method, "settings": recipe.settings, **results}
    return running.with_experiments(Evaluation(results, drawn), experiments, validation)


def measure(
    recipe: Recipe, dataset: Dataset, watch: Watch | None = None
) -> tuple[dict[str, Any], Validation]:
    """Cross-validate on the folds that the recipe's request asks for."""
    request = recipe.request
    folds = repeated_folds(dataset, request.folds, request.repeats, request.seed)
    progress = request.stage(f"Cross-validating {request.method} on {dataset.key}")
    validation = validate(dataset, recipe.vectors(dataset), recipe.fit, folds, request.seed, progress, watch)
    return summarise(dataset, validation, recipe.model_class.voter_names, request.seed), validation


def fit_model(
    recipe: Recipe, datasets: Sequence[Dataset], results: Mapping[str, Mapping[str, Any]]
) -> StoredModel:
    """`results` are those of `measure`, by each dataset's key."""
    request = recipe.request
    heads = {}
    progress = request.stage(f"Training {request.method} on all the data")
    for dataset in datasets:
        heads[dataset.key] = recipe.fit(recipe.vectors(dataset), dataset.codes, dataset.groups)
        progress(len(heads) / len(datasets))
    first = datasets[0]
    card = {
        "method": request.method,
        "settings": recipe.settings,
        "classes": first.classes,
        "credit": request.credit,
        "made_with": f"msviewer {version('msviewer')}",
        # A model is passed on, and the folds name the patients.
        "measured": {key: {k: v for k, v in each.items() if k != "folds"} for key, each in results.items()},
    }
    familiarity = Familiarity.fit(first.profiles, first.modalities) if first.key == PICTURES else None
    return recipe.model_class(card, first.classes, heads, familiarity).to_stored()
