"""Has the pipeline analyse the scan on screen, and then the lone slices that wait in the list."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

from msviewer.imaging.planes import PlacedVolume
from msviewer.lesions.findings import Findings
from msviewer.methods.folder import ModelError
from msviewer.methods.reading import Judgement, Model
from msviewer.methods.registry import DEFAULT_MODEL
from msviewer.pipeline.analysis import Analysis, analyse
from msviewer.pipeline.cache import Cache
from msviewer.pipeline.model import LazyModel
from msviewer.progress import Progress
from msviewer.scans import ScanError
from msviewer.scans.sequence import Sequence
from msviewer.scans.stack import SliceStack
from msviewer.ui.state.activity import Task
from msviewer.ui.state.analysing.votes import corrected_summary, summarise
from msviewer.ui.state.events import Event
from msviewer.ui.state.notices import Notices
from msviewer.ui.state.opening.editors import Editors
from msviewer.ui.state.opening.entries import Entries, Entry, Summary
from msviewer.ui.state.opening.library import Library, OpenScan
from msviewer.ui.state.viewing.viewport import Viewport
from msviewer.ui.state.worker import RANK_BACKGROUND, RANK_ON_SCREEN, JobSlot, Worker

MODEL_TITLES = {"lesion": "Lesion", "texture": "Texture"}

_BATCH_SECONDS = 0.05


@dataclass(eq=False)
class ModelRun:
    """How far one model has come with one stack.

    Attributes:
        told: the reader's word on the sequence.
        anatomy: the analysis' map, for sampling on any plane.
        judgements: the window's own copy of the votes by slice, as a worker adds to the analysis'.
    """

    stack: SliceStack
    model: LazyModel
    told: Sequence | None
    analysis: Analysis | None = None
    anatomy: PlacedVolume | None = None
    judgements: dict[int, Judgement] = field(default_factory=dict)
    failed: bool = False

    @property
    def complete(self) -> bool:
        return len(self.judgements) == len(self.stack)


class _LoneSlice(NamedTuple):
    """What is learnt of a slice in the list, by the names that `Entry` gives it."""

    summary: Summary
    corrected: Summary | None
    sequence: Sequence | None
    review_key: str


class Analyst:
    """Runs the chosen model on the scan on screen, once its stored review has been looked up.

    Attributes:
        run: always of the scan on screen.
        analysis_changed: `run` was replaced, or got its analysis.
        changed: that, or a vote came, or the work started or stopped.
    """

    def __init__(
        self,
        worker: Worker,
        entries: Entries,
        library: Library,
        editors: Editors,
        viewport: Viewport,
        notices: Notices,
        load: Callable[[str], Model],
        results: Cache | None,
    ) -> None:
        self.model_name = DEFAULT_MODEL
        self.run: ModelRun | None = None
        self.paused = False
        self.analysis_changed = Event()
        self.changed = Event()
        self._entries, self._library, self._viewport, self._notices = entries, library, viewport, notices
        self._editors = editors
        self.model_named = cache(partial(LazyModel, load=load))
        self._results = results
        self._runs: WeakKeyDictionary[OpenScan, ModelRun] = WeakKeyDictionary()
        self._on_screen = JobSlot(worker, RANK_ON_SCREEN)
        self._in_list = JobSlot(worker, RANK_BACKGROUND)
        library.current_changed.connect(self.resume)
        editors.opened.connect(self.resume)

    @property
    def running(self) -> bool:
        return self.task is not None

    @property
    def task(self) -> Task | None:
        run, job = self.run, self._on_screen.job
        if run and job and run.analysis:
            return Task("Judging slices", len(run.judgements) / len(run.stack))
        if run and not (run.complete or self.paused):
            share = job.share if job else 0.0
            return Task("Reading the scan" if share else "Starting the model", share)
        if self._in_list.job and (lone := [entry for entry in self._entries.all if entry.is_lone_slice]):
            return Task("Judging the list", sum(entry.summary is not None for entry in lone) / len(lone))
        return None

    @property
    def analysis(self) -> Analysis | None:
        return self.run.analysis if self.run else None

    @property
    def findings(self) -> Findings | None:
        return self.analysis.findings if self.analysis else None

    @property
    def judgement(self) -> Judgement | None:
        """The votes on the slice on screen."""
        return self.run.judgements.get(self._viewport.index) if self.run else None

    def go_to_next(self, wanted: Callable[[Judgement], bool], step: int = 1) -> None:
        """To the next slice, upwards or downwards and round the end, whose votes are `wanted`."""
        if self.run is None:
            return
        here, count = self._viewport.index, len(self.run.stack)
        for distance in range(1, count):
            index = (here + step * distance) % count
            if (judgement := self.run.judgements.get(index)) and wanted(judgement):
                self._viewport.go_to(index)
                return

    def take_up_list(self) -> None:
        """Judge the lone slices that have joined the list while the scan on screen stayed."""
        self._advance()

    def forget_review(self, key: str) -> None:
        """Take a deleted review's traces off the list, also where its scan is no longer in memory."""
        self._in_list.cancel()
        for entry in self._entries.all:
            if entry.review_key == key and entry not in self._library.in_memory:
                entry.summary = None if entry.sequence else entry.summary
                entry.corrected = entry.sequence = None
        self._library.changed.emit()
        self._advance()

    def use_model(self, name: str) -> None:
        if name != self.model_name:
            self.model_name = name
            self._in_list.cancel()
            for entry in self._entries.all:
                entry.summary = None
            self._library.changed.emit()
            self.resume()

    def cancel(self) -> None:
        self.paused = True
        self._on_screen.cancel()
        self._in_list.cancel()
        self.changed.emit()

    def resume(self) -> None:
        """Go on with the scan on screen, from the start if it, its sequence or the model changed."""
        scan = self._library.current
        run = self._run_of(scan) if scan else None
        if run is not self.run:
            self._on_screen.cancel()
            self._in_list.cancel()
            self.run = run
            self._summarise_run()
            self.analysis_changed.emit()
        self.paused = False
        self._advance()

    def _run_of(self, scan: OpenScan) -> ModelRun:
        model, told = self.model_named(self.model_name), scan.entry.sequence
        kept = self._runs.get(scan)
        if kept is None or kept.failed or (kept.model, kept.told) != (model, told):
            kept = self._runs[scan] = ModelRun(scan.stack, model, told)
        return kept

    def _advance(self) -> None:
        run, scan = self.run, self._library.current
        if run and scan and scan.editor and not (self.paused or self._on_screen.job):
            if run.analysis is None:
                self._on_screen.submit(
                    partial(self._analyse, run), partial(self._take_analysis, run), self._fail
                )
            elif run.complete:
                self._judge_next_in_list()
            else:
                left = set(range(len(run.stack))) - run.judgements.keys()
                work = partial(self._judge_batch, run.analysis, left)
                self._on_screen.submit(work, partial(self._take_judgements, run), self._fail)
        self.changed.emit()

    def _analyse(self, run: ModelRun, progress: Progress) -> Analysis:
        analysis = analyse(run.stack, run.model, run.told, self._results, progress)
        analysis.basis  # noqa: B018 (made here, and not on the window's thread)
        if not analysis.from_cache:  # so that the first votes are painted with the outlines
            progress(1.0)  # ends the job here if another scan has come on screen
            analysis.judge_slice(min(self._viewport.index, len(run.stack) - 1), progress)
        return analysis

    def _take_analysis(self, run: ModelRun, analysis: Analysis) -> None:
        run.analysis, run.judgements = analysis, dict(analysis.judgements)
        if analysis.findings:
            run.anatomy = PlacedVolume(analysis.findings.anatomy, run.stack.affine, labels=True)
        self._summarise_run()
        self.analysis_changed.emit()
        self._advance()

    def _judge_batch(self, analysis: Analysis, left: set[int], progress: Progress) -> dict[int, Judgement]:
        """A short batch, from the slice that is on screen at this moment outwards."""
        judged: dict[int, Judgement] = {}
        deadline = time.monotonic() + _BATCH_SECONDS
        while left and (not judged or time.monotonic() < deadline):
            progress(0.0)
            index = min(left, key=lambda each: abs(each - self._viewport.index))
            judged[index] = analysis.judge_slice(index, progress)
            left.remove(index)
        return judged

    def _take_judgements(self, run: ModelRun, judged: dict[int, Judgement]) -> None:
        run.judgements |= judged
        self._summarise_run()
        self._advance()

    def _summarise_run(self) -> None:
        if (run := self.run) and (scan := self._library.current):
            summary = (
                summarise(run.judgements.values(), run.analysis) if run.analysis and run.complete else None
            )
            self._set_summary(scan.entry, summary)

    def _set_summary(self, entry: Entry, summary: Summary | None) -> None:
        if summary != entry.summary:
            entry.summary = summary
            self._library.changed.emit()

    def _fail(self, error: Exception) -> None:
        if self.run:
            self.run.failed = True
        self.cancel()
        if not isinstance(error, ModelError):
            raise error
        self._notices.add(str(error))

    def _judge_next_in_list(self) -> None:
        waiting = (entry for entry in self._entries.all if entry.is_lone_slice and entry.summary is None)
        if not self._in_list.job and (entry := next(waiting, None)):
            work = partial(self._judge_lone_slice, entry, self.model_named(self.model_name))
            self._in_list.submit(work, partial(self._take_lone_slice, entry), partial(self._pass_over, entry))

    def _judge_lone_slice(self, entry: Entry, model: LazyModel, progress: Progress) -> _LoneSlice:
        from msviewer.review.state import Review

        stack = SliceStack.of(entry.series.load(progress), frame=entry.frame)
        key, edits = self._editors.key_and_edits(stack)
        analysis = analyse(stack, model, edits.sequence, self._results, progress)
        summary = summarise(map(analysis.judge_slice, range(len(stack))), analysis)
        has_work = edits.marks or edits.reviewed_at
        corrected = corrected_summary(Review(analysis.basis, edits)) if has_work else None
        return _LoneSlice(summary, corrected, edits.sequence, key)

    def _take_lone_slice(self, entry: Entry, judged: _LoneSlice) -> None:
        entry.corrected, entry.sequence, entry.review_key = (
            judged.corrected,
            judged.sequence,
            judged.review_key,
        )
        self._take_summary(entry, judged.summary)

    def _take_summary(self, entry: Entry, summary: Summary) -> None:
        self._set_summary(entry, summary)
        self._advance()

    def _pass_over(self, entry: Entry, error: Exception) -> None:
        unreadable = isinstance(error, ScanError)
        self._take_summary(entry, Summary("Cannot be opened" if unreadable else "Analysis failed"))
        if not unreadable:
            raise error
