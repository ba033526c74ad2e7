"""What `analyze` does with one study, in its own process or in another."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import click

from msviewer.cli.batch import report_warnings
from msviewer.cli.console import plain, progress_bars, report
from msviewer.cli.result_folders import make_out, new_folder
from msviewer.cohorts.cohort import Listed
from msviewer.cohorts.derivatives import derivative_files
from msviewer.cohorts.ledger import Ledger, Record, Status
from msviewer.cohorts.summary import findings_cells, whose
from msviewer.export.files import DICOM_FORMATS, Format, export, save, save_reason, why_not
from msviewer.export.report import Report
from msviewer.export.sections import ExportError
from msviewer.pipeline.study import AnalysedStudy, Options, analyse_study
from msviewer.scans import ScanError, Series
from msviewer.scans.captures import PaneSeries
from msviewer.studies.titles import choice_remarks

_HIDDEN_REASON = "The scan could not be opened, analysed or written."
_UNFINISHED = "The run was stopped while its files were being written."


@dataclass(frozen=True)
class Task:
    """One study to analyse.

    Attributes:
        title: its place in the run, such as "[3/40]".
        name: the name that its folder is to have.
        stamp, cohort: for its `Record`.
        earlier: what an earlier run left of it.
    """

    listed: Listed
    title: str
    name: str
    stamp: str
    cohort: str
    earlier: Record | None


@dataclass(frozen=True)
class StudyWriter:
    """Analyses a task's study, and writes its files and its record.

    Attributes:
        make_options: called once in each process, as a loaded model cannot be handed on.
        resume: an earlier run's files are replaced, and not left beside the new.
        alone: no other process writes to the console, so there is room for a progress bar.
    """

    out: Path
    make_options: Callable[[], Options]
    dicom: bool
    private: bool
    resume: bool
    alone: bool = True

    def __call__(self, task: Task) -> None:
        analysed = self._analysed(task)
        report_warnings(analysed, task.listed.problems)
        if remarks := [*choice_remarks(analysed.choice), *analysed.t1.signs.remarks]:
            report("Note", f"{analysed.choice.series.source}: {' '.join(remarks)}")
        reviews_sought = self._options.reviews is not None
        result = Report(analysed.review, self.private, choice=analysed.choice, reviews_sought=reviews_sought)
        folder = self._write(task, result)
        click.echo(f"{_title(analysed.choice.series)}: {plain(_outcome(result))} -> {plain(str(folder))}")

    def leave_reason(self, task: Task, problem: str, latest: Record | None) -> None:
        """Record that a study failed. `latest` is its record now. Raises `ExportError` and `OSError`."""
        reason = _HIDDEN_REASON if self.private else problem
        row = whose(task.listed.case, self.private) | {"reason": reason}
        record = Record(task.listed.case.key, Status.FAILED, row=row)
        try:
            if latest and latest is not task.earlier:  # it got as far as writing
                record = replace(latest, status=Status.FAILED, row=row)
            elif task.listed.study:
                record = replace(self._begun(task, [Format.JSON], {}), row=row)
            elif task.earlier and self.resume:
                record = replace(task.earlier, status=Status.FAILED, row=row)
            path = self.out / record.folder / Format.JSON.value
            if task.listed.study and not path.exists():
                save_reason(path, task.listed.case.source, self.private, reason=reason)
        finally:
            Ledger(self.out).add(replace(record, cohort=task.cohort))

    @cached_property
    def _options(self) -> Options:
        return self.make_options()

    def _analysed(self, task: Task) -> AnalysedStudy:
        study = task.listed.study
        if study is None:
            raise ScanError(task.listed.case.problem)
        if self.alone:
            with progress_bars() as stage:
                analysed = analyse_study(
                    study, self._options, stage(f"{task.title} {_title(study.choice.series)}")
                )
        else:
            analysed = analyse_study(study, self._options)
        if analysed.analysis.findings is None and analysed.analysis.reason is None:
            raise ExportError(
                "This model does not outline lesions: use it with classify, or leave out --model."
            )
        return analysed

    def _write(self, task: Task, result: Report) -> Path:
        case, assessed = task.listed.case, result.review.assessed
        turns = self._formats_in_turns(result)
        derivatives = (
            derivative_files(case, result.review) if case.is_bids and assessed and not self.private else {}
        )
        record = self._begun(task, [kind for turn in turns for kind in turn], derivatives)
        folder = self.out / record.folder
        for formats in turns:
            export(result, {kind: folder / kind.value for kind in formats})
        if derivatives:
            make_out(self.out / next(iter(derivatives)).parent)
            save({self.out / path: content for path, content in derivatives.items()}, [result.scan])

        warnings = [*result.alerts, *json.loads(result.json())["warnings"]]
        row = whose(case, self.private) | findings_cells(result, warnings)
        status = Status.ANALYSED if assessed else Status.UNSUPPORTED
        Ledger(self.out).add(replace(record, status=status, stamp=task.stamp, row=row))
        return folder

    def _begun(self, task: Task, formats: list[Format], derivatives: Mapping[Path, bytes]) -> Record:
        """Make room for a study's files, and record them before they are there.

        That is done only when there is something to write, so that an interruption leaves no empty folder.
        """
        ledger, earlier = Ledger(self.out), task.earlier
        if earlier and earlier.folder and self.resume:
            ledger.remove_files(earlier)
            if self.private and earlier.row.get("source"):  # its folders' names may tell the patient
                ledger.remove_empty_folders(earlier)
                folder = new_folder(self.out, task.name)
            else:
                folder = self.out / earlier.folder
                make_out(folder)
        else:
            if earlier:  # BIDS has one name for each file
                outside = (name for name in earlier.files if Path(name).parent != Path(earlier.folder))
                ledger.remove_files(replace(earlier, files=tuple(outside)))
            folder = new_folder(self.out, task.name)
        paths = [*(Path(folder.name, kind.value) for kind in formats), *derivatives]
        files = tuple(path.as_posix() for path in paths if not (self.out / path).exists())
        case = task.listed.case
        record = Record(
            case.key,
            Status.FAILED,
            row=whose(case, self.private) | {"reason": _UNFINISHED},
            folder=folder.name,
            files=files,
            cohort=task.cohort,
            origin=case.origin,
        )
        ledger.add(record)
        return record

    def _formats_in_turns(self, result: Report) -> list[list[Format]]:
        """In turns, so that a PDF or DICOM file that fails does not cost the mask."""
        if not result.review.assessed:
            return [[Format.JSON]]
        data = [Format.JSON, Format.MASK, Format.CSV, Format.ANATOMY]
        turns = [[kind for kind in data if not why_not(result, kind)], [Format.PDF]]
        if self.dicom and (reason := why_not(result, Format.SEG)):
            report("Note", reason)
        elif self.dicom:
            turns.append(list(DICOM_FORMATS))
        return turns


def _title(series: Series) -> str:
    shares_its_source = series.details.series_uid or isinstance(series, PaneSeries)
    return plain(f"{series.source} ({series.name})" if shares_its_source else series.source)


def _outcome(result: Report) -> str:
    if not result.review.assessed:
        return f"unsupported: {result.review.basis.reason}"
    return " ".join([*result.alerts, result.headline, *result.stored_work])
