"""The comparison of the scan in view with its prior."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from msviewer.lesions import findings
from msviewer.methods import comparison, series_choice
from msviewer.methods.comparison import ComparisonError, DifferentPatients
from msviewer.methods.reading import Model, Reading
from msviewer.progress import Progress, part_of, step_of
from msviewer.scans import ScanError
from msviewer.scans.stack import SliceStack
from msviewer.ui.state import visits
from msviewer.ui.state.analysis import Analysis, Analyst
from msviewer.ui.state.display import Layout
from msviewer.ui.state.events import Event, Watched
from msviewer.ui.state.library import Entry, Library
from msviewer.ui.state.reviewing import Reviewer
from msviewer.ui.state.worker import Latest, Worker

if TYPE_CHECKING:
    from msviewer.review.changes import Compared

_PRIOR_READ = 0.6  # of the whole work


class FollowUp:
    """A pair is first set up, and compared once it is `started`, by the reader or by unambiguous headers.

    Attributes:
        asking: the pair is on show, for the reader to confirm or change.
        stop: why this pair was not compared.
        mode: `beside`, `flicker` or `subtraction`.
        guessed: those of the pair whose headers leave open whether they are their study's FLAIR.
        prior_phase: while flickering, whether it is the prior's turn.
    """

    def __init__(
        self, worker: Worker, library: Library, analyst: Analyst, reviewer: Reviewer, layout: Watched[Layout]
    ) -> None:
        self.prior: Entry | None = None
        self.current: Entry | None = None
        self.asking = self.started = False
        self.guessed: list[Entry] = []
        self.stop: ComparisonError | ScanError | None = None
        self.mode, self.prior_phase = Watched("beside"), Watched(False)
        self.work = Latest(worker)
        self.changed = Event()
        self._library, self._analyst, self._reviewer, self._layout = library, analyst, reviewer, layout
        self._same_patient = False
        self._working_on: Analysis | None = None
        analyst.changed.connect(self._advance)
        for event in (self.changed, analyst.reading_changed):
            event.connect(lambda: reviewer.use_comparison(self.compared))
        library.current_changed.connect(self._follow_scan)
        library.entries_changed.connect(self._forget_closed)

    @property
    def active(self) -> bool:
        """Whether the scan on screen is the current one of a started pair."""
        scan = self._library.current
        return self.started and scan is not None and scan.entry is self.current

    @property
    def compared(self) -> "Compared | None":
        analysis, scan = self._analyst.analysis, self._library.current
        if not (self.active and self.prior and analysis and scan and analysis.stack is scan.stack):
            return None
        return analysis.comparisons.get((self.prior, self.prior.sequence, self.prior.frame))

    @property
    def pending(self) -> bool:
        return self.active and self.compared is None

    @property
    def can_vouch(self) -> bool:
        return isinstance(self.stop, DifferentPatients)

    @property
    def progress(self) -> tuple[str, float] | None:
        if job := self.work.job:
            if self.guessed:
                return "Looking for the FLAIR", job.share
            return "Reading the prior scan" if job.share < _PRIOR_READ else "Comparing", job.share
        return None

    def notice_drop(self, dropped: Sequence[Entry]) -> Entry | None:
        """Set up two visits that were dropped, together or in turn. Returns the scan to show, if any."""
        together, chosen = visits.likely_pair(dropped), None
        if self.asking and self.current and not (self.prior or together):  # the prior that was asked for
            together, chosen = visits.with_dropped(self.current, dropped), self.current
        pair = together or visits.likely_pair(self._library.entries)
        if pair is None or not any(entry in dropped for entry in pair):
            return None
        self.set_pair(*pair, guessed=[entry for entry in pair if entry is not chosen])
        if visits.beyond_doubt(*pair):
            self.started, self.asking = True, False
        elif self.can_vouch and not together:  # the next patient of the day
            self.dismiss()
        return pair[1] if together or self.started else None

    def toggle(self) -> None:
        """Into the comparison or out of it; with none set up, ask for the pair."""
        if self.active:
            self._layout.set("single" if self._layout.value == "compare" else "compare")
        elif scan := self._library.current:
            if self.prior and scan.entry in (self.prior, self.current):
                self.start(self._same_patient)
                return
            prior, current = visits.likely_partner(scan.entry, self._library.entries)
            self.set_pair(
                prior, current, [each for each in (prior, current) if each and each is not scan.entry]
            )
            if prior and visits.beyond_doubt(prior, current):
                self.start()

    def set_pair(self, prior: Entry | None, current: Entry | None, guessed: Sequence[Entry] = ()) -> None:
        self._halt(None)
        self.guessed = [entry for entry in guessed if visits.rivals(entry, self._library.entries)]
        self.prior, self.current, self._same_patient = None if prior is current else prior, current, False
        self._check()
        self.changed.emit()

    def swap(self) -> None:
        if self.prior:
            started, vouched = self.started, self._same_patient
            self.set_pair(self.current, self.prior, self.guessed)
            if started:
                self.start(vouched)

    def start(self, same_patient: bool = False) -> None:
        """`same_patient` is the reader's word, for identifiers that differ."""
        self._same_patient = same_patient
        if self.prior and self.current and self._check():
            self.started, self.asking = True, False
            if self.active:
                self._layout.set("compare")
                self._analyst.resume()
            else:
                self._library.show(self.current)
        self.changed.emit()

    def show_as(self, mode: str) -> None:
        """Asked for a second time, it goes back to side by side."""
        again = self._layout.value == "compare" and self.mode.value == mode
        if self.active:
            self.mode.set("beside" if again else mode)
            self._layout.set("compare")

    def cancel(self) -> None:
        self._halt(None)
        self.changed.emit()

    def dismiss(self) -> None:
        self._halt(None)
        self.prior = self.current = None
        self.asking, self.guessed = False, []
        self.changed.emit()

    def _check(self) -> bool:
        self.stop = None
        try:
            if self.prior and self.current:
                details = (self.prior.series.details, self.current.series.details)
                comparison.check_details(*details, self._same_patient)
        except ComparisonError as error:
            self.stop = error
        return self.stop is None

    def _halt(self, stop: ComparisonError | ScanError | None) -> None:
        self.work.cancel()
        self.started, self.asking, self.stop = False, True, stop
        self._leave_layout()

    def _leave_layout(self) -> None:
        if self._layout.value == "compare":
            self._layout.set("single")

    def _follow_scan(self) -> None:
        if self.active:
            self._layout.set("compare")
        else:
            self._leave_layout()
        self.changed.emit()

    def _forget_closed(self) -> None:
        if any(entry and entry not in self._library.entries for entry in (self.prior, self.current)):
            self.dismiss()

    def _advance(self) -> None:
        """The current scan's own votes come first."""
        analysis = self._analyst.analysis
        if self._working_on and (analysis is not self._working_on or not self.active):
            self._working_on = None
            self.work.cancel()
            self.changed.emit()
        scan = self._library.current
        if self.guessed and not self.work.job and scan and analysis and analysis.reading:
            self._pick(scan.entry, analysis.reading)
        if self.work.job or not (self.pending and self.prior and analysis and analysis.complete):
            return
        assert analysis.model
        assert analysis.reading
        self._working_on = analysis
        work = partial(self._compare, self.prior, analysis, analysis.model, analysis.reading)
        key = (self.prior, self.prior.sequence, self.prior.frame)
        self.work.submit(work, partial(self._take, analysis, key), self._fail)
        self.changed.emit()

    def _pick(self, shown: Entry, reading: Reading) -> None:
        """Look at the pixels of both studies, so that their FLAIRs are what is compared."""
        if shown not in (self.prior, self.current):
            return
        self.guessed = [
            entry
            for entry in self.guessed
            if not entry.sequence and (entry is not shown or reading.sequence != findings.Sequence.FLAIR)
        ]
        if studies := {entry: visits.rivals(entry, self._library.entries) for entry in self.guessed}:
            self.work.submit(partial(_pick_by_pixels, studies), self._take_picked, self._fail)
            self.changed.emit()

    def _take_picked(self, picked: dict[Entry, Entry]) -> None:
        self.guessed, shown = [], self._library.chosen
        self.prior, self.current = (each and picked.get(each, each) for each in (self.prior, self.current))
        if shown and picked.get(shown, shown) is not shown:
            self._library.show(picked[shown])
        self.changed.emit()
        self._advance()

    def _compare(
        self, prior: Entry, analysis: Analysis, model: Model, reading: Reading, progress: Progress
    ) -> "Compared":
        from msviewer.review.changes import Compared

        kept = self._library.in_memory.get(prior)
        known = kept.analyses.get(analysis.model_name) if kept else None
        if known and known.reading and known.sequence == prior.sequence:
            stack, earlier, told = known.stack, known.reading, known.sequence
        else:
            stack = SliceStack.of(prior.series.load(part_of(progress, 0, 0.05)), frame=prior.frame)
            told = prior.sequence or self._reviewer.stored_sequence(stack)
            earlier = model.read(stack, told, part_of(progress, 0.05, _PRIOR_READ))
        rest = part_of(progress, _PRIOR_READ, 1)
        return Compared.of(
            comparison.compare(
                stack, earlier, analysis.stack, reading, same_patient=self._same_patient, progress=rest
            ),
            told is not None,
            prior.frame,
        )

    def _take(self, analysis: Analysis, key: object, compared: "Compared") -> None:
        analysis.comparisons = {key: compared}
        self.changed.emit()

    def _fail(self, error: Exception) -> None:
        expected = error.with_traceback(None) if isinstance(error, ComparisonError | ScanError) else None
        self._halt(expected)
        self.guessed = []
        self.changed.emit()
        if expected is None:
            raise error


def _pick_by_pixels(studies: dict[Entry, list[Entry]], progress: Progress) -> dict[Entry, Entry]:
    """For each guess, the likeliest FLAIR among its study's series."""
    picked = {}
    for done, (guess, rivals) in enumerate(studies.items()):
        part = step_of(progress, done, len(studies))
        best = series_choice.pick_by_pixels([each.series for each in rivals or [guess]], part)
        picked[guess] = next((each for each in rivals if each.series is best), guess)
    return picked
