"""From dropped paths to entries in the list, with the likeliest FLAIR on screen."""

from collections.abc import Sequence
from functools import partial

from msviewer.lesions import findings
from msviewer.methods import series_choice
from msviewer.scans import Listing, ScanError, Series, list_series
from msviewer.ui.state.analysis import RANK_ASKED_FOR, Analyst
from msviewer.ui.state.events import Event
from msviewer.ui.state.follow_up import FollowUp
from msviewer.ui.state.library import Entry, Library, belong_together
from msviewer.ui.state.notices import Notices
from msviewer.ui.state.recent import RecentList
from msviewer.ui.state.worker import Job, Latest, Workers
from msviewer.words import counted


class Opener:
    """`outcome` says what the last drop held."""

    def __init__(
        self,
        workers: Workers,
        library: Library,
        analyst: Analyst,
        follow_up: FollowUp,
        notices: Notices,
        recent: RecentList,
    ) -> None:
        self.jobs: list[Job] = []
        self.outcome = ""
        self.changed = Event()
        self._worker, self._library, self._analyst = workers.listing, library, analyst
        self._follow_up, self._notices, self._recent = follow_up, notices, recent
        self.picking = Latest(workers.analysis, RANK_ASKED_FOR)
        self._guess: Entry | None = None
        self._rivals: list[Entry] = []
        analyst.reading_changed.connect(self._check_guess)

    def open(self, paths: Sequence[str]) -> None:
        if paths:
            self._notices.clear()
            work = partial(list_series, list(paths))
            self.jobs.append(self._worker.submit(work, partial(self._take, paths), self._fail))
            self.changed.emit()

    def cancel(self) -> None:
        for job in self.jobs:
            job.cancel()
        self.jobs.clear()
        self.picking.cancel()
        self.changed.emit()

    def _take(self, paths: Sequence[str], listing: Listing) -> None:
        self.jobs.pop(0)
        for problem in listing.problems:
            self._notices.add_file_problem(problem)
        self.outcome = f"Skipped {counted(listing.skipped, 'file')} with no image." if listing.skipped else ""
        self.changed.emit()
        self._recent.add(paths)
        entries = self._library.add(listing.series)
        best = series_choice.best_series(listing.series)
        current = self._follow_up.notice_drop(entries)
        guess = self._guess = current or next(entry for entry in entries if entry.series is best)
        self._rivals = [each for each in entries if belong_together(each, guess) and not each.is_lone_slice]
        self._library.show(guess, otherwise=entries)

    def _fail(self, error: Exception) -> None:
        self.jobs.pop(0)
        self.changed.emit()
        if not isinstance(error, ScanError):
            raise error
        self._notices.add_file_problem(str(error))

    def _check_guess(self) -> None:
        """If the headers' choice turns out not to be FLAIR, look at the pixels of the whole study."""
        self.picking.cancel()
        analysis, scan = self._analyst.analysis, self._library.current
        if self._library.wanted is self._guess is not None:
            return
        if scan is None or scan.entry is not self._guess or (analysis and analysis.sequence):
            self._guess = None
        elif analysis and analysis.reading:
            self._guess = None
            if scan.entry in self._follow_up.guessed:  # it looks at both studies
                return
            if analysis.reading.sequence != findings.Sequence.FLAIR and len(self._rivals) > 1:
                work = partial(series_choice.pick_by_pixels, [entry.series for entry in self._rivals])
                self.picking.submit(work, self._show_picked)
                self.changed.emit()

    def _show_picked(self, picked: Series) -> None:
        entry = next((each for each in self._library.entries if each.series is picked), None)
        if entry and entry is not self._library.chosen and not self._library.wanted:
            self._library.show(entry)
            self.outcome = "Moved to the series that looks most like FLAIR."
            self.changed.emit()
