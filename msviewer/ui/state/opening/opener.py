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
from msviewer.ui.state.opening.library import Library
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
    """

    def __init__(
        self,
        worker: Worker,
        entries: Entries,
        library: Library,
        recent: RecentList,
        notices: Notices,
        pair_up: Callable[[list[Entry]], Entry | None],
    ) -> None:
        """`pair_up` is told of new entries, and returns the later visit if they complete a pair."""
        self.outcome = ""
        self.last_opened: Sequence[Series] = ()
        self.changed = Event()
        self.opened = Event()
        self._pasted = itertools.count(1)
        self._worker, self._entries, self._library = worker, entries, library
        self._recent, self._notices, self._pair_up = recent, notices, pair_up
        self._jobs: list[Job] = []

    @property
    def task(self) -> Task | None:
        return Task("Looking through the files", self._jobs[0].share) if self._jobs else None

    def open(self, paths: Sequence[str]) -> None:
        if paths:
            self._notices.clear()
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
        added = self._entries.add(series)
        allowed = [entry for entry in added if within is None or entry.series in within.series]
        first = self._pair_up(added)
        if first is None or (within and first not in allowed):
            first = self._entries.likeliest_flair(allowed)
        is_its_studys_choice = self._entries.to_read(self._entries.study_of(first)) is first
        self._library.show(first, otherwise=allowed, guessed=is_its_studys_choice and len(added) > 1)
        self._announce(series)

    def cancel(self) -> None:
        for job in self._jobs:
            job.cancel()
        self._jobs.clear()
        self.changed.emit()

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
        self.show(listing.series)
        if drop.later:
            self._announce([*listing.series, *drop.later])
            self._submit(partial(_with_panes, drop.later), self._take_later)

    def _take_later(self, series: list[Series]) -> None:
        self._jobs.pop(0)
        self.changed.emit()
        if self._entries.all:  # unless all was closed meanwhile
            self._entries.add(series)

    def _fail(self, error: Exception) -> None:
        self._jobs.pop(0)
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
