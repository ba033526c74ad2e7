"""Adds to an evaluation the experiments that its request asks for."""

from typing import Any

from msviewer.training.dataset import Dataset
from msviewer.training.experiments import plots
from msviewer.training.experiments.base import Experiments, PublishedRun, Studies
from msviewer.training.experiments.composite import CompositeExperiments
from msviewer.training.experiments.papers import PAPERS
from msviewer.training.experiments.tables import tables_of
from msviewer.training.experiments.texture import TextureExperiments
from msviewer.training.experiments.vgg16 import Vgg16Experiments
from msviewer.training.pictures import Framing
from msviewer.training.request import Evaluation, Request
from msviewer.training.result_tables import Table
from msviewer.training.validation import Validation
from msviewer.words import counted

EXPERIMENTS: dict[str, type[Experiments]] = {
    "texture": TextureExperiments,
    "composite": CompositeExperiments,
    "vgg16-woa": Vgg16Experiments,
}
_PUBLISHED = "As published: "
_OUR_FRAMINGS = {
    Framing.BRAIN: "Unlike the paper, the last column cuts out the brain, as msviewer does to find lesions.",
    Framing.WHOLE: "Unlike the paper, the last column keeps pictures whole, as msviewer does for classes.",
}


def framings(request: Request) -> set[Framing]:
    """Those in which the request's experiments need the slices."""
    experiments = EXPERIMENTS[request.method]
    if request.experiments and experiments.compares_framings:
        return set(Framing)
    return {experiments.paper_framing} if request.as_published else set()


def with_experiments(evaluation: Evaluation, experiments: Experiments, validation: Validation) -> Evaluation:
    request = experiments.request
    dataset = experiments.dataset
    times = {"seconds_per_image": request.stopwatch.seconds_per_image()}
    studies = experiments.quick(validation, request.stage("Making the paper's plots"))
    if request.experiments:
        studies |= experiments.slow(validation)
    studies |= times
    if dataset.brainless:
        studies["pictures_without_brain"] = dataset.brainless
    results = {**evaluation.results, "studies": studies}
    drawn = {**evaluation.plots, **plots.draw(studies)}
    tables = tables_of(studies)
    if request.as_published:
        run = experiments.as_published()
        published = _beside_the_paper(request.method, dataset, run, run.studies | times, studies)
        results["as_published"] = published
        drawn |= plots.draw(run.studies, _PUBLISHED)
        tables += [*tables_of(run.studies, _PUBLISHED), _comparison(published, dataset)]
    return Evaluation(results, drawn, tables)


def _beside_the_paper(
    method: str, dataset: Dataset, run: PublishedRun, theirs: Studies, ours: Studies
) -> dict[str, Any]:
    paper = PAPERS[method]
    counts = dataset.counts()
    here = counted(counts["slices"], "slice")
    if dataset.subjects:
        here += f" of {counted(counts['patients'], 'patient')}"
    notes = list(paper.notes)
    if dataset.framing is not EXPERIMENTS[method].paper_framing:
        notes.append(_OUR_FRAMINGS[dataset.framing])
    return {
        "paper": paper.title,
        "data_differ": f"The data differ, so the paper's figures cannot be compared with the others. It used "
        f"{paper.data}. The last two columns are on these {here}, in {len(dataset.classes)} classes.",
        "protocol": paper.protocol,
        "runs": run.runs,
        "leaks": list(paper.leaks),
        "leaked_share": run.leaked_share,
        "notes": notes,
        "table": [
            {
                "measure": finding.measure,
                "paper": finding.figure,
                "source": finding.source,
                "as_published": finding.read(theirs),
                "ours": finding.read(ours),
            }
            for finding in paper.findings
        ],
        "studies": run.studies,
    }


def _comparison(published: dict[str, Any], dataset: Dataset) -> Table:
    share = f"{published['leaked_share']:.0%} of its test images"
    if dataset.subjects:
        measured_leak = f"Here, {share} were of a patient who was also trained on."
    else:
        measured_leak = (
            f"Here, {share} had a near-duplicate, or a slice of their scan, on the training side. The "
            "patients are not known, so the last column leaks too."
        )
    runs = f" Here it had {counted(published['runs'], 'run')}." if published["runs"] else ""
    notes = [
        f'The paper is "{published["paper"]}".',
        published["data_differ"],
        f"Its protocol: {published['protocol']}{runs}",
        f"What leaks: {' '.join(published['leaks'])} {measured_leak}",
        *published["notes"],
    ]
    header = ["", "The paper", "From its", "Its protocol here", f"Ours, {dataset.split}"]
    rows = [list(row.values()) for row in published["table"]]
    return Table("Beside the paper", header, rows, notes, sums_up=True)
