"""The work of `analyze`. Help and usage errors need not wait for its imports."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import click

from msviewer.bundled import program_version
from msviewer.cli.analyze_study import StudyWriter, Task
from msviewer.cli.batch import Problems, failure_sentence
from msviewer.cli.console import plain, refusing, report
from msviewer.cli.result_folders import folder_names, make_out
from msviewer.cohorts.cases import Case, digest, file_key
from msviewer.cohorts.cohort import Cohort
from msviewer.cohorts.derivatives import describe_dataset
from msviewer.cohorts.ledger import Ledger, Status
from msviewer.cohorts.summary import foreign_tables, write_tables
from msviewer.export.sections import ExportError
from msviewer.methods.folder import ModelError
from msviewer.pipeline.batch import run_batch
from msviewer.pipeline.processes import usual_jobs
from msviewer.words import counted


class AnalyzeRun:
    """One call of the command: a folder of results for each study of a cohort, and the tables of them all."""

    def __init__(self, cohort: Cohort, writer: StudyWriter, settings: str) -> None:
        """`settings` is the `settings_stamp`."""
        self._cohort, self._writer, self._settings = cohort, writer, settings
        self._ledger = Ledger(writer.out)
        self._problems = Problems()

    def run(self, jobs: int | None, share: slice) -> int:
        """Analyse a `share` of the studies, and return the exit status."""
        for note in self._cohort.notes:
            report("Note", note)
        for problem in self._cohort.problems:
            self._problems.report(problem)
        cases = self._cohort.cases[share]
        with _writing_in(self._writer.out):
            self._prepare_out()
            self._withdraw_outdated()
            if self._writer.resume:
                cases = self._unfinished(cases)
            try:
                self._analyse(cases, min(jobs or usual_jobs(len(cases)), len(cases)))
            finally:
                write_tables(self._ledger)
                if self._writer.private:  # an earlier run's lines may name the patients
                    self._ledger.erase_history()
        return self._problems.exit_status

    def _prepare_out(self) -> None:
        make_out(self._writer.out)
        if taken := foreign_tables(self._ledger):
            raise ExportError(
                f"{taken[0]} is not of an earlier run, and is left as it is: choose another folder."
            )
        if any(case.is_bids for case in self._cohort.cases):
            if self._writer.private:
                report("Note", "BIDS derivatives are named after their subjects, and so are not written.")
            else:
                describe_dataset(self._writer.out)

    def _withdraw_outdated(self) -> None:
        """Take out the rows that the user has put right since, or a study would be counted twice.

        They are those of paths that gave no study, and of files that a table or their own tags now give
        another subject. Any other study that has left the inputs keeps its row, as its results are there.
        """
        cases = self._cohort.cases
        keys = {case.key for case in cases}
        sources = {file_key(case.source) for case in cases}
        stamps = {self._stamp(case) for case in cases}
        origins = {case.origin for case in cases if case.origin}
        for record in list(self._ledger.records().values()):
            if record.key in keys or record.status == Status.WITHDRAWN:
                continue
            is_of_these_paths = record.cohort == self._cohort.key
            is_mended = not record.folder and (is_of_these_paths or record.key in sources)
            is_renamed = (is_of_these_paths and record.stamp in stamps) or record.origin in origins
            if is_mended or is_renamed:
                self._ledger.add(replace(record, status=Status.WITHDRAWN, row={}))

    def _unfinished(self, cases: Sequence[Case]) -> list[Case]:
        records = self._ledger.records()
        left = [
            case
            for case in cases
            if case.key not in records or not self._ledger.is_finished(records[case.key], self._stamp(case))
        ]
        if len(left) < len(cases):
            report("Note", f"Finished earlier, and skipped: {len(cases) - len(left):,} of {len(cases):,}.")
        return left

    def _analyse(self, cases: Sequence[Case], jobs: int) -> None:
        writer = replace(self._writer, alone=jobs <= 1)
        began = time.monotonic()
        with refusing(ModelError):
            for done, (task, error) in enumerate(run_batch(self._tasks(cases), writer, jobs), start=1):
                if error:
                    self._fail(task, failure_sentence(task.listed.case.source, error))
                if len(cases) > 1:
                    click.echo(_progress(done, len(cases), time.monotonic() - began), err=True)

    def _tasks(self, cases: Sequence[Case]) -> Iterator[Task]:
        readable = [case for case in self._cohort.cases if not case.problem]
        names = dict(
            zip((case.key for case in readable), folder_names(readable, self._writer.private), strict=True)
        )
        for number, listed in enumerate(self._cohort.listed(set(cases)), start=1):
            key = listed.case.key
            title = f"[{number}/{len(cases)}]"
            yield Task(
                listed,
                title,
                names.get(key, "scan"),
                self._stamp(listed.case),
                self._cohort.key,
                self._ledger.records().get(key),
            )

    def _fail(self, task: Task, problem: str) -> None:
        self._problems.report(problem)
        try:
            self._writer.leave_reason(task, problem, self._ledger.records().get(task.listed.case.key))
        except (ExportError, OSError) as error:
            report("Error", str(error))

    def _stamp(self, case: Case) -> str:
        return digest((case.inputs, self._settings))


def settings_stamp(writer: StudyWriter) -> str:
    """A hash of all but the scans that results depend on. A model that does not exist ends the command."""
    options = writer.make_options()
    reviews = None
    if options.reviews:
        stored = sorted(options.reviews.folder.glob("*.json"))
        reviews = [(path.name, path.stat().st_mtime_ns) for path in stored]
    chosen = options.sequence, writer.dicom, writer.private
    return digest((program_version(), options.model.fingerprint(), chosen, reviews))


def _progress(done: int, total: int, seconds: float) -> str:
    if done == total:
        return f"{total:,} of {total:,} done in {_duration(seconds)}."
    return f"{done:,} of {total:,} done, about {_duration(seconds / done * (total - done))} left."


def _duration(seconds: float) -> str:
    minutes = round(seconds / 60)
    if minutes < 2:
        return counted(max(1, round(seconds)), "second")
    return counted(minutes, "minute") if minutes < 120 else f"{minutes / 60:.1f} hours"


@contextmanager
def _writing_in(out: Path) -> Iterator[None]:
    try:
        with refusing(ExportError):
            yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise click.ClickException(
            plain(f"Nothing can be written in {out}: {str(error.strerror).lower()}.")
        ) from error
