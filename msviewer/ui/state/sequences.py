"""Other sequences of the study, resliced onto the slice in view, so that outlines and zoom hold for all."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np

from msviewer.progress import Progress
from msviewer.scans import ScanError
from msviewer.scans.stack import SliceStack
from msviewer.ui.state import visits
from msviewer.ui.state.display import Layout
from msviewer.ui.state.events import Event, Watched
from msviewer.ui.state.library import Entry, Library, OpenScan
from msviewer.ui.state.notices import Notices
from msviewer.ui.state.windowing import Presets, Window
from msviewer.ui.state.worker import Latest, Worker

PLACES = 3


@dataclass(eq=False)
class Companion:
    """One other sequence, with a window of its own. `to_own` is (4, 4), from the main stack's indices."""

    entry: Entry
    stack: SliceStack
    presets: Presets
    window: Window
    to_own: np.ndarray
    shape: tuple[int, ...]
    _last: dict[int, np.ndarray] = field(default_factory=dict)

    @property
    def resliced(self) -> bool:
        """False where its voxels lie on the main scan's, in some order."""
        return not np.allclose(self.to_own, np.rint(self.to_own), atol=0.01)

    def on_slice(self, index: int) -> np.ndarray:
        """(row, column) of the main stack; black where this sequence does not reach."""
        from scipy import ndimage

        if index not in self._last:
            rows, columns = np.indices(self.shape, np.float32, sparse=True)
            places = [a * index + b * rows + c * columns + d for a, b, c, d in self.to_own[:3].tolist()]
            values = ndimage.map_coordinates(self.stack.pixels, places, order=1, mode="nearest")
            for at, size in zip(places, self.stack.pixels.shape, strict=True):
                values[np.abs(at - (size - 1) / 2) > size / 2] = self.presets.full.span[
                    self.stack.scan.inverted
                ]
            self._last = {index: values}
        return self._last[index]


class Sequences:
    """`chosen` and `companions` have an item for each place beside the main view."""

    def __init__(self, worker: Worker, library: Library, layout: Watched[Layout], notices: Notices) -> None:
        self.chosen: list[Entry | None] = [None] * PLACES
        self.companions: list[Companion | None] = [None] * PLACES
        self.changed = Event()
        self._library, self._layout, self._notices = library, layout, notices
        self._loading = [Latest(worker, rank=1) for _ in range(PLACES)]
        self._scan: OpenScan | None = None
        for event in (layout.changed, library.current_changed, library.entries_changed):
            event.connect(self._follow)

    @property
    def offered(self) -> list[Entry]:
        scan = self._library.current
        if scan is None or scan.stack.affine is None:
            return []
        return visits.other_sequences(scan.entry, self._library.entries)

    def choose(self, place: int, entry: Entry | None) -> None:
        self._loading[place].cancel()
        self.chosen[place], self.companions[place] = entry, None
        if entry and self._scan:
            self._loading[place].submit(
                partial(_load, entry, self._scan.stack),
                partial(self._take, place),
                partial(self._fail, place),
            )
        self.changed.emit()

    def drag_window(self, place: int, right: float, down: float) -> None:
        if companion := self.companions[place]:
            companion.window = companion.window.dragged(right, down, companion.presets.usual)
            self.changed.emit()

    def use_preset(self, name: str) -> None:
        for companion in filter(None, self.companions):
            companion.window = getattr(companion.presets, name)
        self.changed.emit()

    def _follow(self) -> None:
        scan = self._library.current if self._layout.value == "sequences" else None
        offered = self.offered
        if scan is self._scan and any(self.chosen) and all(each in (None, *offered) for each in self.chosen):
            return
        self._scan = scan
        likely = [each for each in offered if scan and visits.worth_showing_beside(scan.entry, each)]
        for place in range(PLACES):
            self.choose(place, likely[place] if place < len(likely) else None)

    def _take(self, place: int, companion: Companion) -> None:
        self.companions[place] = companion
        self.changed.emit()

    def _fail(self, place: int, error: Exception) -> None:
        self.choose(place, None)
        if not isinstance(error, ScanError):
            raise error
        self._notices.add_file_problem(str(error))


def _load(entry: Entry, main: SliceStack, progress: Progress) -> Companion:
    stack = SliceStack.of(entry.series.load(progress), frame=entry.frame)
    if stack.affine is None or main.affine is None:
        raise ScanError(f"{entry.series.name} does not say where its pixels lie, so it cannot be linked.")
    presets, to_own = Presets.of(stack.pixels), np.linalg.solve(stack.affine, main.affine)
    return Companion(entry, stack, presets, presets.usual, to_own, main.pixels.shape[1:])
