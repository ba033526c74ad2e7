"""The comparison of a scan with its prior, as a state machine.

    NO_PAIR -> ASKING or IN_CONFLICT -> WAITING -> READING_PRIOR -> COMPARING -> COMPARED

A pair whose headers leave no doubt skips the question. Whenever the current scan leaves the screen or is
analysed again, it goes back to WAITING. A pair that cannot be compared ends in REFUSED.
"""

from collections.abc import Collection
from enum import Enum, auto
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from msviewer.methods import comparison
from msviewer.methods.comparison import ComparisonError, DifferentPatients
from msviewer.pipeline.analysis import Analysis
from msviewer.scans import ScanError
from msviewer.studies import Pairing, choose_prior
from msviewer.ui.state.activity import Task
from msviewer.ui.state.analysing.analyst import Analyst
from msviewer.ui.state.analysing.series_chooser import SeriesChooser
from msviewer.ui.state.comparing.pairs import pair_for_drop, patients_studies
from msviewer.ui.state.comparing.prior import PriorReader, PriorScan
from msviewer.ui.state.events import Event, Watched
from msviewer.ui.state.modes import Layout
from msviewer.ui.state.opening.entries import Entries, Entry
from msviewer.ui.state.opening.library import Library
from msviewer.ui.state.worker import JobSlot, Worker

if TYPE_CHECKING:
    from msviewer.review.changes import Compared


class FollowUpState(Enum):
    """How far a pair has come."""

    NO_PAIR = auto()
    ASKING = auto()  # the reader is to choose the prior, or to confirm the pair
    IN_CONFLICT = auto()  # only the reader can say that this is one patient
    REFUSED = auto()
    WAITING = auto()  # for the current scan to be on screen and analysed, and for both series to be settled
    READING_PRIOR = auto()
    COMPARING = auto()
    COMPARED = auto()

    @property
    def needs_reader(self) -> bool:
        return self in (FollowUpState.ASKING, FollowUpState.IN_CONFLICT, FollowUpState.REFUSED)

    @property
    def started(self) -> bool:
        return self is not FollowUpState.NO_PAIR and not self.needs_reader


_TASKS = {FollowUpState.READING_PRIOR: "Reading the prior scan", FollowUpState.COMPARING: "Comparing"}


class _Inputs(NamedTuple):
    """All that a comparison rests on. If any of it changes, it is made again."""

    current: Analysis
    prior: Entry
    prior_frame: int
    prior_revision: int


class FollowUp:
    """One pair of scans at a time. `objection` says why it is in conflict, or was refused."""

    def __init__(
        self,
        worker: Worker,
        entries: Entries,
        library: Library,
        analyst: Analyst,
        chooser: SeriesChooser,
        prior_reader: PriorReader,
        layout: Watched[Layout],
    ) -> None:
        self.state = FollowUpState.NO_PAIR
        self.prior: Entry | None = None
        self.current: Entry | None = None
        self.objection: ComparisonError | ScanError | None = None
        self.changed = Event()
        self._entries, self._library, self._analyst = entries, library, analyst
        self._chooser, self._prior_reader, self._layout = chooser, prior_reader, layout
        self._work = JobSlot(worker)
        self._guessed: set[Entry] = set()  # of the pair, those that stand for their study's FLAIR
        self._vouched_for = False
        self._inputs: _Inputs | None = None
        self._result: tuple[_Inputs, Compared] | None = None
        analyst.changed.connect(self._advance)
        chooser.changed.connect(self._advance)
        library.current_changed.connect(self._follow_scan)
        entries.changed.connect(self._forget_closed)
        entries.choice_changed.connect(self._follow_choice)

    @property
    def active(self) -> bool:
        """Whether the scan on screen is the current one of a started pair."""
        scan = self._library.current
        return self.state.started and scan is not None and scan.entry is self.current

    @property
    def compared(self) -> "Compared | None":
        """The comparison of the scan on screen, and never of another."""
        if self.state is FollowUpState.COMPARED and self._result:
            inputs, compared = self._result
            return compared if inputs == self._present_inputs() else None
        return None

    @property
    def pending(self) -> bool:
        return self.active and self.compared is None

    @property
    def task(self) -> Task | None:
        return Task(_TASKS[self.state], self._work.job.share) if self._work.job else None

    @property
    def awaits_prior(self) -> bool:
        """Whether the reader has been asked to drop one."""
        return self.state is FollowUpState.ASKING and not self.prior

    def notice_drop(self, dropped: list[Entry]) -> Entry | None:
        """Set up two visits that were dropped, together or in turn. Returns the scan to show, if any."""
        asked_about = self.current if self.awaits_prior else None
        if (pairing := pair_for_drop(self._entries, dropped, asked_about)) is None:
            return None
        self._propose(pairing, keep=asked_about)
        if pairing.beyond_doubt and self.state is FollowUpState.ASKING:
            self._enter(FollowUpState.WAITING)
        return self.current if self.state.started or asked_about or self.current in dropped else None

    def toggle(self) -> None:
        """Into the comparison or out of it; with none set up, look for the pair."""
        if (scan := self._library.current) is None:
            return
        if self.active:
            self._layout.set(Layout.SINGLE if self._layout.value is Layout.COMPARE else Layout.COMPARE)
        elif self.prior and scan.entry in (self.prior, self.current):
            self.start()
        elif pairing := choose_prior(
            self._entries.study_of(scan.entry), patients_studies(self._entries), or_later=True
        ):
            self._propose(pairing, keep=scan.entry)
            if pairing.beyond_doubt:
                self.start()
        else:
            self.set_pair(None, scan.entry)

    def set_pair(self, prior: Entry | None, current: Entry | None, guessed: Collection[Entry] = ()) -> None:
        """Put a pair to the reader. Those in `guessed` give way if another series is their study's FLAIR."""
        self.prior = None if prior is current else prior
        self.current = current
        self._guessed, self._vouched_for, self._result = set(guessed), False, None
        self._stop(self._header_objection())

    def swap(self) -> None:
        if self.prior:
            started, vouched_for = self.state.started, self._vouched_for
            self.set_pair(self.current, self.prior, self._guessed)
            if started:
                self.start(vouched_for)

    def start(self, vouch: bool = False) -> None:
        """Compare the pair. To `vouch` is the reader's word that identifiers in conflict are one person's."""
        self._vouched_for |= vouch
        if not (self.prior and self.current):
            return
        if objection := self._header_objection():
            self._stop(objection)
            return
        self._enter(FollowUpState.WAITING)
        if self.active:
            self._layout.set(Layout.COMPARE)
            self._analyst.resume()
        else:
            self._library.show(self.current, guessed=self.current in self._guessed)

    def cancel(self) -> None:
        self._stop(None)

    def dismiss(self) -> None:
        self.prior = self.current = self._result = None
        self._enter(FollowUpState.NO_PAIR)

    def _enter(self, state: FollowUpState, objection: ComparisonError | ScanError | None = None) -> None:
        if state not in _TASKS:
            self._work.cancel()
        if state in (FollowUpState.WAITING, FollowUpState.NO_PAIR):
            self._inputs = None
        self.state, self.objection = state, objection
        if not state.started:
            self._leave_layout()
        self.changed.emit()

    def _stop(self, objection: ComparisonError | ScanError | None) -> None:
        """Hand the pair back to the reader."""
        if isinstance(objection, DifferentPatients):
            self._enter(FollowUpState.IN_CONFLICT, objection)
        else:
            self._enter(FollowUpState.REFUSED if objection else FollowUpState.ASKING, objection)

    def _propose(self, pairing: Pairing, keep: Entry | None) -> None:
        """Set up two studies' series to read; in its own study, the reader's choice `keep` stands."""
        prior, current = (
            keep if keep and keep.series in study.series else self._entries.to_read(study)
            for study in (pairing.prior, pairing.current)
        )
        self.set_pair(prior, current, guessed=[entry for entry in (prior, current) if entry is not keep])

    def _header_objection(self) -> ComparisonError | None:
        try:
            if self.prior and self.current:
                prior, current = self.prior.series.details, self.current.series.details
                comparison.check_details(prior, current, self._vouched_for)
        except ComparisonError as error:
            return error.with_traceback(None)
        return None

    def _leave_layout(self) -> None:
        if self._layout.value is Layout.COMPARE:
            self._layout.set(Layout.SINGLE)

    def _follow_scan(self) -> None:
        if self.active:
            self._layout.set(Layout.COMPARE)
        else:
            self._leave_layout()
        self.changed.emit()

    def _forget_closed(self) -> None:
        if any(entry and entry not in self._entries for entry in (self.prior, self.current)):
            self.dismiss()

    def _follow_choice(self) -> None:
        better = {entry: self._entries.to_read(self._entries.study_of(entry)) for entry in self._guessed}
        if self.prior and self.current:
            self.prior = better.get(self.prior, self.prior)
            self.current = better.get(self.current, self.current)
            self._guessed = set(better.values())
            self.changed.emit()

    def _present_inputs(self) -> _Inputs | None:
        """None until the current scan is on screen with all its own votes, which come first."""
        run, scan = self._analyst.run, self._library.current
        if not (self.active and self.prior and scan and run and run.stack is scan.stack):
            return None
        if not (run.analysis and run.complete):
            return None
        return _Inputs(run.analysis, self.prior, self.prior.frame, self.prior.revision)

    def _is_settled(self, entry: Entry | None, analysis: Analysis | None = None) -> bool:
        return entry is None or entry not in self._guessed or self._chooser.settle(entry, analysis)

    def _advance(self) -> None:
        inputs = self._present_inputs()
        if not self.state.started or inputs == self._inputs:
            return
        self._enter(FollowUpState.WAITING)
        if not (inputs and self._is_settled(self.current, inputs.current) and self._is_settled(self.prior)):
            return
        self._inputs = inputs
        if self._result and self._result[0] == inputs:
            self._enter(FollowUpState.COMPARED)
        else:
            work = partial(self._prior_reader.read, inputs.prior, inputs.current.model)
            self._work.submit(work, partial(self._take_prior, inputs), self._fail)
            self._enter(FollowUpState.READING_PRIOR)

    def _take_prior(self, inputs: _Inputs, prior: PriorScan) -> None:
        # The analysis may have found that a series named as the FLAIR is none.
        if not self._is_settled(inputs.prior, prior.analysis):
            self._enter(FollowUpState.WAITING)
            return
        choice = self._entries.choice_of(inputs.prior)
        work = partial(prior.compare, inputs.current, choice, self._vouched_for)
        self._work.submit(work, partial(self._take_comparison, inputs), self._fail)
        self._enter(FollowUpState.COMPARING)

    def _take_comparison(self, inputs: _Inputs, compared: "Compared") -> None:
        self._result = inputs, compared
        self._enter(FollowUpState.COMPARED)

    def _fail(self, error: Exception) -> None:
        if isinstance(error, ComparisonError | ScanError):
            self._stop(error.with_traceback(None))  # the traceback would hold on to both scans
        else:
            self._stop(None)
            raise error
