"""Which scan is on screen, and the few whose pixels are in memory."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from msviewer.imaging.planes import Grid, PlacedVolume
from msviewer.imaging.windowing import Presets
from msviewer.progress import Progress
from msviewer.scans import Scan
from msviewer.scans.stack import SliceStack
from msviewer.ui.state.activity import Task
from msviewer.ui.state.events import Event
from msviewer.ui.state.notices import Notices
from msviewer.ui.state.opening.entries import Entries, Entry
from msviewer.ui.state.worker import JobSlot, Worker

if TYPE_CHECKING:
    from msviewer.review.editor import Editor

MOST_SCANS_IN_MEMORY = 6
_BUDGET_BYTES = 512 << 20
_STACKS_FOR_AN_ANALYSIS = 2  # a reckoning of the memory that it takes


@dataclass(eq=False)
class OpenScan:
    """One time point of an entry, with its pixels.

    Attributes:
        grid: the stack's slices, as they were acquired.
        image: the stack's pixels, for sampling on any plane.
        editor: the reader's work on it, once that has been looked up.
    """

    entry: Entry
    frame: int
    stack: SliceStack
    grid: Grid
    image: PlacedVolume
    presets: Presets
    editor: "Editor | None" = None

    @classmethod
    def of(cls, entry: Entry, scan: Scan, frame: int) -> "OpenScan":
        """It passes over the pixels: call it in a worker."""
        stack = SliceStack.of(scan, frame=frame)
        image = PlacedVolume(stack.pixels, stack.affine)
        return cls(entry, frame, stack, Grid.of(stack), image, Presets.of(stack.pixels))

    @property
    def frame_count(self) -> int:
        return self.stack.scan.frame_count

    @property
    def size_bytes(self) -> int:
        return self.stack.scan.voxels.nbytes + self.stack.pixels.nbytes * (1 + _STACKS_FOR_AN_ANALYSIS)


class Library:
    """Loads the entry that is asked for. Until it arrives, the last one stays on screen.

    When `current` is replaced, `current_leaving` comes before, then `current_changed`, and `current_ready`
    once every part has heard of that.

    Attributes:
        wanted: the entry being loaded.
        guessed: the chosen entry is the program's guess at its study's FLAIR, and not the reader's choice.
        in_memory: the least recently shown first.
        changed: anything that the list shows.
    """

    def __init__(self, worker: Worker, entries: Entries, notices: Notices) -> None:
        self.current: OpenScan | None = None
        self.wanted: Entry | None = None
        self.guessed = False
        self.in_memory: dict[Entry, OpenScan] = {}
        self.current_leaving = Event()
        self.current_changed = Event()
        self.current_ready = Event()
        self.changed = Event()
        self._entries, self._notices = entries, notices
        self._loading = JobSlot(worker)
        entries.changed.connect(self._forget_closed)

    @property
    def chosen(self) -> Entry | None:
        """The entry that is on screen, or about to be."""
        return self.wanted or (self.current.entry if self.current else None)

    @property
    def task(self) -> Task | None:
        return Task("Loading", self._loading.job.share) if self._loading.job else None

    def show(self, entry: Entry, otherwise: Iterable[Entry] = (), guessed: bool = False) -> None:
        """Put an entry on screen or, if it cannot be opened, the first of `otherwise` that can."""
        self.cancel()
        self.guessed = guessed
        if kept := self.in_memory.get(entry):
            self._make_current(kept)
        else:
            self.wanted = entry
            self._loading.submit(
                partial(_load, entry), self._make_current, partial(self._fail, entry, otherwise)
            )

    def show_loaded(self, scan: OpenScan) -> None:
        """Put a scan on screen whose pixels have been read already."""
        self.cancel()
        self._make_current(scan)

    def cancel(self) -> None:
        self._loading.cancel()
        self.wanted, self.guessed = None, False
        self.changed.emit()

    def step(self, count: int) -> None:
        """Show a later or an earlier entry of the list."""
        self._step_among(self._entries.all, count)

    def step_lone_slices(self, count: int) -> None:
        """Show a later or an earlier one of the lone slices that belong with the chosen one."""
        if self.chosen and self.chosen in self._entries:
            self._step_among(self._entries.lone_slices_with(self.chosen), count)

    def step_frame(self, count: int) -> None:
        """Show a later or an earlier time point, round the end."""
        if (scan := self.current) and scan.frame_count > 1 and not self.wanted:
            frame = scan.entry.frame = (scan.entry.frame + count) % scan.frame_count
            self._loading.submit(
                lambda _: OpenScan.of(scan.entry, scan.stack.scan, frame), self._make_current
            )

    def close_current(self) -> None:
        """Take the scan on screen off the list, and show the one that takes its place."""
        if self.current is None:
            return
        entry = self.current.entry
        place = self._entries.all.index(entry) if entry in self._entries else 0
        self._make_current(None)
        self._entries.remove([entry])
        if left := self._entries.all:
            self.show(left[min(place, len(left) - 1)])

    def close_all(self) -> None:
        self.cancel()
        self._make_current(None)
        self._entries.remove(self._entries.all)

    def _step_among(self, entries: list[Entry], count: int) -> None:
        if self.chosen in entries:
            place = min(max(entries.index(self.chosen) + count, 0), len(entries) - 1)
            if entries[place] is not self.chosen:
                self.show(entries[place])

    def _make_current(self, scan: OpenScan | None) -> None:
        self.wanted = None
        self.current_leaving.emit()
        self.current = scan
        if scan:
            scan.entry.frame = scan.frame
            self._keep(scan)
        self.current_changed.emit()
        self.current_ready.emit()
        self.changed.emit()

    def _keep(self, scan: OpenScan) -> None:
        self.in_memory.pop(scan.entry, None)
        self.in_memory[scan.entry] = scan
        while len(self.in_memory) > 1 and self._holds_too_much():
            del self.in_memory[next(iter(self.in_memory))]

    def _holds_too_much(self) -> bool:
        size_bytes = sum(scan.size_bytes for scan in self.in_memory.values())
        return len(self.in_memory) > MOST_SCANS_IN_MEMORY or size_bytes > _BUDGET_BYTES

    def _forget_closed(self) -> None:
        self.in_memory = {entry: scan for entry, scan in self.in_memory.items() if entry in self._entries}

    def _fail(self, entry: Entry, otherwise: Iterable[Entry], error: Exception) -> None:
        guessed = self.guessed
        self.cancel()
        self._entries.remove([entry])
        if rest := [each for each in otherwise if each in self._entries]:
            first = self._entries.likeliest_flair(rest)
            self.show(first, rest, guessed)
        self._notices.add_file_error(error)


def _load(entry: Entry, progress: Progress) -> OpenScan:
    return OpenScan.of(entry, entry.series.load(progress), entry.frame)
