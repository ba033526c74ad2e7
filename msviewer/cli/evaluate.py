"""`msviewer evaluate`: cross-validated figures and plots."""

import os
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from msviewer.cli.console import plain
from msviewer.cli.train import running, training_options
from msviewer.training.request import trainer


@click.command()
@training_options
@click.option("--experiments", is_flag=True, help="Add the slow experiments of the method's paper.")
@click.option(
    "--as-published",
    is_flag=True,
    help="Also run the paper's own protocol, leaks included, and set it beside the paper's figures and ours. "
    "For composite that is 75 runs, or as many as --repeats.",
)
def evaluate(out: Path, overwrite: bool, experiments: bool, as_published: bool, **given: Any) -> None:
    """Cross-validate a method on DATA: class folders, or a table of scans.

    Writes evaluation.json and evaluation.html. Folds are by patient, where the patients are known.
    """
    from msviewer.training.page import JSON_NAME, PAGE_NAME, headline, write_evaluation

    experiments = experiments or as_published
    if experiments and given["method"] == "lesion":
        raise click.UsageError(
            "--experiments and --as-published are for the papers' methods, not for lesion."
        )
    repeats_given = click.get_current_context().get_parameter_source("repeats") is not ParameterSource.DEFAULT
    runs = given["repeats"] if repeats_given else None
    nearest = next(each for each in (out.absolute(), *out.absolute().parents) if os.path.lexists(each))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise click.ClickException(
            plain(f"Nothing can be saved in {out}: {nearest} is not a writable folder.")
        )
    if not overwrite and any(os.path.lexists(out / name) for name in (JSON_NAME, PAGE_NAME)):
        raise click.ClickException(
            plain(f"{out} already holds an evaluation: name another folder, or pass --overwrite.")
        )
    with running(out, experiments=experiments, as_published=as_published, runs=runs, **given) as request:
        evaluation = trainer(request.method).evaluate(request)
    try:
        write_evaluation(evaluation, out)
    except OSError as error:
        raise click.ClickException(
            plain(f"The evaluation could not be saved in {out}: {error.strerror}.")
        ) from error
    click.echo(headline(evaluation.results))
    for table in evaluation.tables:
        click.echo("\n".join(["", *map(plain, table.lines())]))
    if evaluation.tables:
        click.echo()
    click.echo(plain(f"The figures and plots are in {out / PAGE_NAME}."))
