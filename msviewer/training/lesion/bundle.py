"""Trains the bundled lesion model and the survey network, and writes their figures into docs/accuracy.md.

Run it from the repository's root: python -m msviewer.training.lesion.bundle ../shared --work DIR
Stopped and run again with the same DIR, it goes on where it was.
"""

from dataclasses import replace
from pathlib import Path

import click
import numpy as np
from safetensors.numpy import save_file
from tqdm import tqdm

from msviewer.methods.folder import write_model
from msviewer.methods.lesion import METHOD, stored_model
from msviewer.progress import Progress
from msviewer.training.lesion.card import card, figures_as_markdown
from msviewer.training.lesion.recipe import FOLDS, Recipe
from msviewer.training.lesion.study import Study
from msviewer.training.lesion.trials import Reader, Trial
from msviewer.training.manual import write_figures

_MODELS, _PAGE = Path("resources/models"), Path("docs/accuracy.md")


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--work", required=True, type=click.Path(file_okay=False, path_type=Path), help="Takes 8 GB.")
@click.option("--seed", default=0, show_default=True)
def bundle(data: Path, work: Path, seed: int) -> None:
    recipe = Recipe(data, work / f"seed-{seed}", seed, _bar)
    survey, finders = recipe.survey(None), [recipe.final_finder(fold) for fold in range(FOLDS)]
    study = Study(held_out_trials(recipe), recipe.fold_of, seed)
    facts = card(study, finders)
    write_model(_MODELS / METHOD, stored_model(finders, study.final_voters(), facts), replace=True)
    save_file(survey.weights(), _MODELS / "survey.safetensors")
    write_figures(_PAGE, figures_as_markdown(facts))


def held_out_trials(recipe: Recipe) -> list[Trial]:
    readers = [Reader(recipe.survey(fold).frozen(), [recipe.finder(fold).frozen()]) for fold in range(FOLDS)]
    trials: list[Trial] = []
    for number, row in enumerate(tqdm(recipe.rows, "Reading held-out patients", disable=None)):
        # The pictures are known to be T2, so one that the gate mistakes still counts among them.
        files = {"t2" if column == "image" else column: path for column, path in row.files.items()}
        rng = np.random.default_rng((recipe.seed, number))
        trials += readers[recipe.fold_of[row.subject]].trials(
            replace(row, files=files), rng, with_healed=True
        )
    return trials


def _bar(title: str) -> Progress:
    bar = tqdm(desc=title, total=1000, disable=None, leave=False)
    return lambda share: bar.update(round(1000 * share) - bar.n)


if __name__ == "__main__":
    bundle()
