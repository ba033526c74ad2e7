"""From dropped paths to entries in the list, with the likeliest FLAIR on screen."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from msviewer import bundled
from msviewer.pipeline.extras import disc_pictures
from msviewer.progress import Progress
from msviewer.scans import Listing, Series, list_series
from msviewer.studies import Study, choose_flair
from msviewer.studies.study import is_dicom
from msviewer.ui.state.activity import Task
from msviewer.ui.state.events import Event
from msviewer.ui.state.notices import Notices
from msviewer.ui.state.opening.entries import Entries, Entry
from msviewer.ui.state.opening.glimpse import glimpse_of
from msviewer.ui.state.opening.library import Library, OpenScan
from msviewer.ui.state.opening.recent import RecentList
from msviewer.ui.state.worker import Job, Worker
from msviewer.words import counted

T = TypeVar("T")


@dataclass(frozen=True)
class _Drop:
    """What can be listed at once, and the pictures that are yet to be searched for panes."""

    listing: Listing
    later: Sequence[Series] = ()


class Opener:
    """Lists what is dropped, one drop after another.

    Telling a screen capture takes its pixels, so the pictures after the first join the list a moment later.

    Attributes:
        outcome: what the last drop skipped.
        last_opened: the series of the last drop; `opened` comes when they change.
        joined: its later pictures are in the list.
    """

    def __init__(
        self,
        worker: Worker,
        entries: Entries,
        library: Library,
        recent: RecentList,
        notices: Notices,
        pair_up: Callable[[list[Entry]], Entry | None],
        awaits_prior: Callable[[], bool],
    ) -> None:
        """`pair_up` is told of new entries, and returns the later visit if they complete a pair."""
        self.outcome = ""
        self.last_opened: Sequence[Series] = ()
        self.changed = Event()
        self.opened = Event()
        self.joined = Event()
        self._pasted = itertools.count(1)
        self._worker, self._entries, self._library = worker, entries, library
        self._recent, self._notices, self._pair_up = recent, notices, pair_up
        self._awaits_prior = awaits_prior
        self._jobs: list[Job] = []
        self._glimpse: Entry | None = None
        self._waiting_pictures: dict[Job, int] = {}

    @property
    def task(self) -> Task | None:
        return Task("Looking through the files", self._jobs[0].share) if self._jobs else None

    def open(self, paths: Sequence[str]) -> None:
        if paths:
            self._notices.clear()
            if self._may_glimpse(paths):
                self._submit(partial(glimpse_of, paths[0]), self._show_glimpse)
            self._submit(partial(_list_scans, list(paths)), partial(self._take, paths))

    def open_pasted(self, content: bytes) -> None:
        """Open the bytes of a picture's file. They are written nowhere."""
        self._notices.clear()
        name = f"Pasted picture {next(self._pasted)}"
        self._submit(partial(_list_pasted, content, name), partial(self._take, ()))

    def open_sample(self) -> None:
        self.open([str(bundled.SAMPLE_SCAN)])

    def show(self, series: Sequence[Series], within: Study | None = None) -> None:
        """Open series that are listed already. With `within`, no other study's scan may come on screen."""
        self._show_one_of(self._entries.add(series), within)

    def cancel(self) -> None:
        if left_out := sum(self._waiting_pictures.get(job, 0) for job in self._jobs):
            self.outcome = f"Cancelled, with {counted(left_out, 'picture')} not opened."
        for job in self._jobs:
            job.cancel()
        self._jobs.clear()
        self._waiting_pictures.clear()
        self._close_glimpse()
        self.changed.emit()

    def _show_one_of(self, added: list[Entry], within: Study | None) -> None:
        allowed = [entry for entry in added if within is None or entry.series in within.series]
        first = self._pair_up(added)
        if first is None or (within and first not in allowed):
            first = self._entries.likeliest_flair(allowed)
        is_its_studys_choice = self._entries.to_read(self._entries.study_of(first)) is first
        self._library.show(first, otherwise=allowed, guessed=is_its_studys_choice and len(added) > 1)
        self._announce([entry.series for entry in added])

    def _may_glimpse(self, paths: Sequence[str]) -> bool:
        """Not at the cost of a scan that waits for its prior, or of entries that are open from this disc."""
        is_open = any(entry.series.source == paths[0] for entry in self._entries.all)
        return len(paths) == 1 and not (self._jobs or is_open or self._awaits_prior())

    def _show_glimpse(self, scan: OpenScan | None) -> None:
        self._jobs.pop(0)
        if scan:
            (entry,) = self._entries.add([scan.entry.series])
            entry.is_glimpse = True
            self._glimpse = scan.entry = entry
            self._library.show_loaded(scan)

    def _close_glimpse(self) -> None:
        glimpse, self._glimpse = self._glimpse, None
        if glimpse and self._library.current and self._library.current.entry is glimpse:
            self._library.close_current()
        elif glimpse:
            self._entries.remove([glimpse])

    def _follow_glimpse(self, glimpse: Entry, series: Sequence[Series]) -> None:
        """Open the whole disc. The study on screen stays there, and so does the view of its series."""
        self._entries.remove([glimpse])
        added = self._entries.add(series)
        path = glimpse.series.files[0].path
        same = next((entry for entry in added if any(file.path == path for file in entry.series.files)), None)
        if same:
            same.glimpse = glimpse
        self._show_one_of(added, self._entries.study_of(same) if same else None)

    def _submit(self, work: Callable[[Progress], T], done: Callable[[T], None]) -> None:
        self._jobs.append(self._worker.submit(work, done, self._fail))
        self.changed.emit()

    def _announce(self, series: Sequence[Series]) -> None:
        self.last_opened = series
        self.opened.emit()

    def _take(self, paths: Sequence[str], drop: _Drop) -> None:
        self._jobs.pop(0)
        listing = drop.listing
        for problem in listing.problems:
            self._notices.add_file_problem(problem)
        self.outcome = f"Skipped {counted(listing.skipped, 'file')} with no scan." if listing.skipped else ""
        self.changed.emit()
        if paths:
            self._recent.add(paths)
        glimpse, self._glimpse = self._glimpse, None
        if glimpse:
            self._follow_glimpse(glimpse, listing.series)
        else:
            self.show(listing.series)
        if drop.later:
            self._announce([*listing.series, *drop.later])
            self._submit(partial(_with_panes, drop.later), self._take_later)
            self._waiting_pictures[self._jobs[-1]] = len(drop.later)

    def _take_later(self, series: list[Series]) -> None:
        del self._waiting_pictures[self._jobs.pop(0)]
        self.changed.emit()
        if self._entries.all:  # unless all was closed meanwhile
            self._entries.add(series)
            self.joined.emit()

    def _fail(self, error: Exception) -> None:
        self._jobs.pop(0)
        self._close_glimpse()
        self.changed.emit()
        self._notices.add_file_error(error)


def _list_scans(paths: list[str], progress: Progress) -> _Drop:
    """What the paths hold, without the logos and icons of a disc's viewer."""
    listing = list_series(paths, progress)
    pictures = disc_pictures(listing.series, paths)
    scans = tuple(series for series in listing.series if series not in pictures)
    after_the_one_shown = scans[scans.index(choose_flair(scans).series) + 1 :]
    later = [one for one in after_the_one_shown if one.slice_count == 1 and not is_dicom(one)]
    waiting = set(later)
    first = _with_panes([one for one in scans if one not in waiting], progress)
    return _Drop(replace(listing, series=tuple(first), skipped=listing.skipped + len(pictures)), later)


def _list_pasted(content: bytes, name: str, progress: Progress) -> _Drop:
    from msviewer.scans.pasted import list_pasted  # imports Pillow

    return _Drop(Listing(tuple(_with_panes(list_pasted(content, name), progress))))


def _with_panes(series: Sequence[Series], progress: Progress) -> list[Series]:
    if all(one.slice_count > 1 for one in series):
        return list(series)
    from msviewer.scans.captures import with_panes  # imports Pillow

    return with_panes(series, progress)
