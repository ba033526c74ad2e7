"""Trains the bundled lesion model, and writes its figures into docs/accuracy.md.

Run it from the repository's root: python -m recipes.lesion ../shared --work DIR
Stopped and run again with the same DIR, it goes on where it was.
"""

from dataclasses import replace
from pathlib import Path

import click
import numpy as np
from tqdm import tqdm

from msviewer.methods.folder import write_model
from msviewer.methods.lesion import METHOD, LesionModel
from msviewer.progress import Progress
from msviewer.training.lesion.cross_validation import CrossValidation
from msviewer.training.lesion.trials import FoldNetworks, Form, Trial
from recipes.lesion import calibration
from recipes.lesion.card import card
from recipes.lesion.page import CALIBRATION_PLOT, figures_as_markdown
from recipes.lesion.recipe import FOLDS, Recipe
from recipes.manual import write_figures

_MODELS, _PAGE = Path("resources/models"), Path("docs/accuracy.md")


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--work", required=True, type=click.Path(file_okay=False, path_type=Path), help="Takes 4 GB.")
@click.option("--seed", default=0, show_default=True)
def bundle(data: Path, work: Path, seed: int) -> None:
    recipe = Recipe(data, work / f"seed-{seed}", seed, _bar)
    segmenter, finders = recipe.segmenter(None), (recipe.final_finder(),)
    networks = [FoldNetworks(recipe.segmenter(fold), recipe.finder(fold)) for fold in range(FOLDS)]
    validation = CrossValidation(held_out_trials(recipe, networks), recipe.fold_of, seed)
    model = LesionModel(segmenter, finders, validation.final_voters(), {})
    facts = card(validation, networks, model, data)
    write_model(_MODELS / METHOD, replace(model, card=facts).to_stored().with_version(), replace=True)
    write_figures(_PAGE, figures_as_markdown(facts))
    calibration.plot(facts["calibration"]).savefig(_PAGE.parent / CALIBRATION_PLOT)


def held_out_trials(recipe: Recipe, networks: list[FoldNetworks]) -> list[Trial]:
    trials: list[Trial] = []
    for number, row in enumerate(tqdm(recipe.corpus.rows, "Reading held-out patients", disable=None)):
        # The pictures are known to be T2, so one that the gate mistakes still counts among them.
        files = {"t2" if column == "image" else column: path for column, path in row.files.items()}
        rng = np.random.default_rng((recipe.seed, number))
        unseen_by = networks[recipe.fold_of[row.subject]]
        trials += unseen_by.trials(replace(row, files=files), rng, (Form.HEALED, Form.NOISY))
    return trials


def _bar(title: str) -> Progress:
    bar = tqdm(desc=title, total=1000, disable=None, leave=False)
    return lambda share: bar.update(round(1000 * share) - bar.n)


if __name__ == "__main__":
    bundle()
