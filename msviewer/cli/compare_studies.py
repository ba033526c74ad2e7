"""The work of `compare`. Help and usage errors need not wait for its imports."""

import json
import os
from contextlib import suppress
from pathlib import Path

import click

from msviewer import storage
from msviewer.cli.console import plain, progress_bars, refusing, report
from msviewer.export.files import DICOM_FORMATS, Format, export, save_reason, why_not
from msviewer.export.report import Report
from msviewer.export.sections import ExportError
from msviewer.methods.comparison import (
    ComparisonError,
    DifferentPatients,
    PoorRegistration,
    UnsupportedScans,
    WrongOrder,
    check_details,
)
from msviewer.methods.folder import ModelError
from msviewer.pipeline.extras import only_study
from msviewer.pipeline.follow_up import compare_analyses
from msviewer.pipeline.named_t1 import named_t1
from msviewer.pipeline.study import Options, analyse_study
from msviewer.review.store import StoreError
from msviewer.scans import ScanError, list_series
from msviewer.studies import Study
from msviewer.studies.titles import choice_remarks

_FORMATS = (Format.JSON, Format.CHANGES, Format.PDF)
_STOPS = {
    DifferentPatients: "different_patients",
    WrongOrder: "wrong_order",
    UnsupportedScans: "unsupported",
    PoorRegistration: "poor_registration",
}


def compare_studies(
    prior: str,
    current: str,
    out: Path,
    options: Options,
    same_patient: bool,
    private: bool,
    t1: tuple[str | None, str | None] = (None, None),
    dicom: bool = False,
) -> None:
    """Compare the studies at two paths, and write the results or why there are none into `out`.

    `t1` has the paths of the current visit's T1 before and after contrast, where the user names them.
    """
    paths = {kind: out / kind.value for kind in (*_FORMATS, *(DICOM_FORMATS if dicom else ()))}
    if taken := [path.name for path in paths.values() if os.path.lexists(path) and not _is_stop(path)]:
        raise click.ClickException(plain(f"{out} already holds {', '.join(taken)}: choose another folder."))
    with refusing(ScanError, ExportError, ModelError, StoreError):
        try:
            studies = _study_at(prior), _study_at(current).with_stated(named_t1(*t1))
            result = _compared(*studies, options, same_patient, private)
        except ComparisonError as error:
            _make_room(paths[Format.JSON])
            save_reason(paths[Format.JSON], current, private, reason=str(error), stopped=_STOPS[type(error)])
            can_vouch = isinstance(error, DifferentPatients)
            hint = " If they are one patient's, pass --same-patient." if can_vouch else ""
            raise click.ClickException(plain(f"{error}{hint}")) from error
        _make_room(paths[Format.JSON])
        if dicom and (reason := why_not(result, Format.SEG)):
            report("Note", reason)
            paths = {kind: paths[kind] for kind in _FORMATS}
        export(result, paths)
    assert result.comparison is not None
    for warning in result.comparison.warnings:
        report("Note", warning)
    click.echo(plain(f"{' '.join([*result.alerts, result.change_headline, *result.stored_work])} -> {out}"))


def _study_at(path: str) -> Study:
    listing = list_series([path])
    for problem in listing.problems:
        report("Warning", problem)
    return only_study(listing.series, path)


def _compared(prior: Study, current: Study, options: Options, same_patient: bool, private: bool) -> Report:
    check_details(prior.details, current.details, same_patient)
    with progress_bars() as stage:
        before = analyse_study(prior, options, stage("Reading the prior scan"), t1=False)
        after = analyse_study(current, options, stage("Reading the current scan"))
    for analysed in (before, after):
        scan = analysed.analysis.stack.scan
        if remarks := [*choice_remarks(analysed.choice), *analysed.t1.signs.remarks]:
            report("Note", f"{scan.source}: {' '.join(remarks)}")
        for warning in scan.warnings:
            report("Warning", f"{scan.source}: {warning}")
    with progress_bars() as stage:
        compared = compare_analyses(
            before.analysis,
            after.analysis,
            before.edits,
            same_patient=same_patient,
            prior_choice=before.choice,
            progress=stage("Comparing"),
        )
    reviews_sought = options.reviews is not None
    return Report(
        after.review, private, compared=compared, choice=after.choice, reviews_sought=reviews_sought
    )


def _is_stop(path: Path) -> bool:
    """Whether it only says why an earlier run stopped, and so need not bar the corrected one."""
    with suppress(OSError, ValueError, AttributeError):
        return (
            path.name == Format.JSON.value and json.loads(path.read_bytes()).get("stopped") in _STOPS.values()
        )
    return False


def _make_room(findings: Path) -> None:
    try:
        findings.parent.mkdir(parents=True, exist_ok=True)
        if _is_stop(findings):
            storage.remove(findings)
    except OSError as error:
        raise ExportError(
            f"Nothing can be written in {findings.parent}: {str(error.strerror).lower()}."
        ) from error
