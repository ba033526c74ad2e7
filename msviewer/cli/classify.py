"""`msviewer classify`: the votes on every slice."""

import json
from typing import Any

import click

from msviewer.cli.console import plain, refusing
from msviewer.cli.options import model_option, paths_argument, reviews_option, sequence_option, weights_option
from msviewer.methods.folder import ModelError
from msviewer.methods.reading import (
    LESION,
    NONE,
    UNSUPPORTED,
    Judgement,
    shown_vote,
    shows_whole_brain,
    unseen_remarks,
)
from msviewer.pipeline.analysis import Analysis
from msviewer.scans.sequence import Sequence
from msviewer.studies import Study

_VERDICT_WORDS = {LESION: "lesion seen", NONE: "none seen"}


@click.command()
@paths_argument
@model_option
@sequence_option
@reviews_option
@weights_option
@click.option(
    "--json", "as_json", is_flag=True, help="Print one JSON object a line; its slices count from 0."
)
@click.pass_context
def classify(
    context: click.Context,
    paths: tuple[str, ...],
    model_name: str,
    sequence: Sequence | None,
    reviews: bool,
    as_json: bool,
) -> None:
    """Print the votes on every slice.

    A vote is the probability that a lesion is visible or, from a model of classes, that of a class. It is
    the model's own, so of a stored review only a corrected sequence applies.
    """
    from msviewer.cli.batch import ConsoleBatch, pipeline_options
    from msviewer.pipeline.study import analyse_study

    options = pipeline_options(model_name, sequence, reviews, cache=False)
    with refusing(ModelError):
        options.model.loaded()
    batch = ConsoleBatch(paths, every_series=True)
    print_votes = _print_json if as_json else _print_text

    def classify_study(study: Study) -> None:
        analysed = analyse_study(study, options)
        batch.report_warnings(analysed)
        print_votes(analysed.analysis, reviews_applied=bool(analysed.analysis.told and not sequence))

    batch.run(classify_study)
    context.exit(batch.exit_status)


def _print_json(analysis: Analysis, reviews_applied: bool) -> None:
    stack, findings = analysis.stack, analysis.findings
    for index in range(len(stack)):
        judgement = analysis.judge_slice(index)
        centre = stack.slice_centre_mm(index)
        line: dict[str, Any] = {
            "source": stack.scan.source,
            "series": stack.scan.name,
            "slice": index,
            "position_mm": centre and [round(mm, 3) for mm in centre],
            "verdict": judgement.verdict,
        }
        line |= {"reason": judgement.reason} if judgement.reason else {"votes": dict(judgement.votes)}
        if findings:
            line |= {"whole_brain": shows_whole_brain(stack.scan, findings), "unseen": findings.unseen}
        if stack.scan.pane:
            line["pane"] = stack.scan.pane.data()
        click.echo(json.dumps(line | {"reviews_applied": reviews_applied}))


def _print_text(analysis: Analysis, reviews_applied: bool) -> None:
    stack = analysis.stack
    read_as = "" if analysis.sequence is Sequence.OTHER else f"read as {analysis.sequence}"
    facts = [stack.scan.name, read_as, "by the stored review" if reviews_applied else "", stack.plane]
    click.echo(plain(f"{stack.scan.source} ({', '.join(filter(None, facts))})"))
    if analysis.reason:
        click.echo(f"  {UNSUPPORTED}: {plain(analysis.reason)}")
        return
    for lesion in analysis.findings.lesions if analysis.findings else ():
        if lesion.mass_like:
            click.echo(f"  A mass-like lesion is seen, largest on slice {lesion.focus[0] + 1}.")
    for unseen in unseen_remarks(stack.scan, analysis.findings):
        click.echo(f"  {unseen}")
    digits = len(str(len(stack)))
    for index in range(len(stack)):
        click.echo(plain(f"  slice {index + 1:>{digits}}  {_words(analysis.judge_slice(index))}"))


def _words(judgement: Judgement) -> str:
    if judgement.reason:
        return f"{UNSUPPORTED}: {judgement.reason}"
    votes = "  ".join(f"{name} {shown_vote(vote):.2f}" for name, vote in judgement.votes.items())
    return f"{_VERDICT_WORDS.get(judgement.verdict, judgement.verdict):<11}  {votes}"
