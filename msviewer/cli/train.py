"""`msviewer train`, and the options that it shares with `evaluate`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import click

from msviewer.cli.console import plain, progress_bars, refusing, report
from msviewer.cli.models import fetch_vgg16_weights
from msviewer.cli.options import weights_option
from msviewer.methods.folder import ModelError, check_destination, write_model
from msviewer.methods.registry import check_torch
from msviewer.training.columns import parse_labels
from msviewer.training.request import OWN_OPTIONS, TRAINERS, Request, trainer

CLASSIFIERS = ("ann", "svm", "forest", "knn", "logistic", "cnn")
_MOST_NEURONS = 40


def _merges(context: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> list[tuple[str, str]]:
    pairs = [text.partition("=")[::2] for text in texts]
    if not all(name.strip() and pattern for name, pattern in pairs):
        raise click.BadParameter("write NAME=FOLDER, as in 'MS=MS *'.")
    return [(name.strip(), pattern) for name, pattern in pairs]


def _layers(context: click.Context, option: click.Parameter, text: str | None) -> tuple[int, ...] | None:
    if text is None:
        return None
    sizes = tuple(int(part) if part.strip().isdecimal() else 0 for part in text.split(","))
    if len(sizes) > 2 or not all(1 <= size <= _MOST_NEURONS for size in sizes):
        raise click.BadParameter(f"there are one or two layers of 1 to {_MOST_NEURONS}, as in 20 or 25,10.")
    return sizes


def _tolerance(context: click.Context, option: click.Parameter, error: float | None) -> float | None:
    if error is not None and not 0 <= error <= 1:
        raise click.BadParameter("it is an RMSE from 0 to 1, as in 0.2.")
    return error


def _labels(context: click.Context, option: click.Parameter, text: str | None) -> frozenset[int] | None:
    try:
        return None if text is None else parse_labels(text)
    except ValueError as error:
        raise click.BadParameter(str(error)) from error


_SHARED_OPTIONS = (
    click.argument("data", type=click.Path(exists=True, path_type=Path)),
    click.option("--method", required=True, type=click.Choice(list(TRAINERS))),
    click.option(
        "--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="The folder to write."
    ),
    click.option("--overwrite", is_flag=True, help="Replace an earlier result in that folder."),
    click.option("--seed", default=0, show_default=True, type=click.IntRange(0, 2**31 - 1)),
    click.option("--folds", default=6, show_default=True, type=click.IntRange(2)),
    click.option(
        "--repeats", default=1, show_default=True, type=click.IntRange(1, 100), help="Of the folds."
    ),
    click.option(
        "--class",
        "merges",
        multiple=True,
        metavar="NAME=FOLDER",
        callback=_merges,
        help="Put class folders in one class; * stands for any text. May be repeated.",
    ),
    click.option(
        "--labels", metavar="N[,N]", callback=_labels, help="In masks with several labels, the lesions'."
    ),
    click.option("--by-image", is_flag=True, help="Use a table whose patients cannot be told."),
    click.option("--positive", metavar="NAME", help="Of two classes, the one that sensitivity is about."),
    click.option(
        "--sequence", type=click.Choice(["FLAIR", "T2"], case_sensitive=False), help="Use these scans alone."
    ),
    click.option(
        "--tolerance",
        type=float,
        metavar="RMSE",
        callback=_tolerance,
        help="texture: ANFIS stops training below this error.  [default: 0]",
    ),
    click.option(
        "--hidden", metavar="N[,N]", callback=_layers, help="composite: neurons in each layer.  [default: 20]"
    ),
    click.option(
        "--keep", type=click.IntRange(1, 27), help="composite: best-ranked features.  [default: 27]"
    ),
    click.option(
        "--steps", type=click.IntRange(1), help="lesion: steps for each finder.  [default: 500; 2000 if new]"
    ),
    click.option(
        "--from-scratch",
        is_flag=True,
        default=None,
        help="lesion: a new finder, not the bundled one fine-tuned.",
    ),
    click.option("--classifier", type=click.Choice(CLASSIFIERS), help="For vgg16-woa.  [default: ann]"),
    click.option("--no-cache", is_flag=True, help="Keep no VGG16 features on disk."),
    weights_option,
)


def training_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_SHARED_OPTIONS):
        command = option(command)
    return command


@contextmanager
def running(out: Path, data: Path, method: str, no_cache: bool, **given: Any) -> Iterator[Request]:
    """The request of a command's options, with progress bars, and a sentence for each expected failure."""
    from msviewer.training.cache import usual_folder
    from msviewer.training.tables import DataError

    own = {name: given.pop(name) for names in OWN_OPTIONS.values() for name in names}
    options = {name: value for name, value in own.items() if value is not None}
    if foreign := [name for name in options if name not in OWN_OPTIONS.get(method, ())]:
        raise click.UsageError(f"--{foreign[0].replace('_', '-')} is not an option of {method}.")
    if data.is_dir() and out.resolve().is_relative_to(data.resolve()):
        raise click.UsageError(
            "--out is inside DATA, where it would be taken for a class: name another folder."
        )
    cache = None if no_cache else usual_folder()
    with refusing(DataError, ModelError):
        check_torch()
        if method == "vgg16-woa":
            fetch_vgg16_weights()
        with progress_bars() as stage:
            yield Request(
                data,
                method,
                options=options,
                cache=cache,
                stage=stage,
                warn=partial(report, "Warning"),
                **given,
            )


@click.command()
@training_options
@click.option("--credit", default="", help="Whose data these are, for the model's card.")
def train(out: Path, overwrite: bool, **given: Any) -> None:
    """Train a model on DATA: class folders, or a table of scans.

    The model's card gets cross-validated figures. Use the model with classify --model, or in the window.
    """
    from msviewer.training.page import headline

    with refusing(ModelError):
        check_destination(out, overwrite)
    with running(out, **given) as request:
        model = trainer(request.method).train(request)
        write_model(out, model, overwrite)
    for results in model.card.get("measured", {}).values():
        click.echo(headline(results))
    click.echo(plain(f"The model is in {out}."))
