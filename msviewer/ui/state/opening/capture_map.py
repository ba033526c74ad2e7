"""The screen capture that the scan on screen is a pane of."""

from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, cast

import numpy as np

from msviewer.progress import Progress
from msviewer.scans import Series
from msviewer.scans.panes import Pane
from msviewer.scans.stack import SliceStack
from msviewer.ui.state.events import Event
from msviewer.ui.state.notices import Notices
from msviewer.ui.state.opening.editors import Editors
from msviewer.ui.state.opening.entries import Entries
from msviewer.ui.state.opening.library import Library
from msviewer.ui.state.opening.opener import Opener
from msviewer.ui.state.worker import JobSlot, Worker

if TYPE_CHECKING:  # it imports Pillow, which the window starts without
    from msviewer.scans.captures import PaneSeries

_MAP_PIXELS = 640


@dataclass(frozen=True, eq=False)
class Overview:
    """A whole capture.

    Attributes:
        grey: (row, column) uint8, reduced.
        has_stored_work: the reader has worked on it as one picture.
    """

    whole: Series
    grey: np.ndarray
    has_stored_work: bool


class CaptureMap:
    """It follows the scan on screen. `overview` is None until it has been read, and without a pane."""

    def __init__(
        self,
        worker: Worker,
        entries: Entries,
        library: Library,
        editors: Editors,
        opener: Opener,
        notices: Notices,
    ) -> None:
        self.overview: Overview | None = None
        self.changed = Event()
        self._entries, self._library, self._editors = entries, library, editors
        self._opener, self._notices = opener, notices
        self._reading = JobSlot(worker)
        library.current_changed.connect(self._follow_scan)
        editors.opened.connect(self._follow_scan)

    @property
    def pane(self) -> Pane | None:
        scan = self._library.current
        return scan.stack.scan.pane if scan else None

    def show_pane(self, number: int) -> None:
        """Put another pane of this capture on screen, unless it has been closed."""
        for entry in self._entries.all:
            series = cast("PaneSeries", entry.series)
            if self._whole and getattr(series, "whole", None) is self._whole and series.pane.number == number:
                self._library.show(entry)

    def show_whole(self) -> None:
        """Open the capture as one picture, beside its panes."""
        if whole := self._whole:
            self._opener.show([replace(whole, name=f"{whole.name}, whole")])

    @property
    def _whole(self) -> Series | None:
        scan = self._library.current
        return cast("PaneSeries", scan.entry.series).whole if scan and self.pane else None

    def _follow_scan(self) -> None:
        whole = self._whole
        self._reading.cancel()
        if self.overview and self.overview.whole is not whole:
            self.overview = None
        if whole and self._editors.current and self.overview is None:  # and so after the first image
            self._reading.submit(partial(self._read, whole), self._take, self._notices.add_file_error)
        self.changed.emit()

    def _read(self, whole: Series, progress: Progress) -> Overview:
        stack = SliceStack.of(whole.load(progress))
        stride = -(-max(stack.pixels.shape) // _MAP_PIXELS)
        pixels = stack.pixels[0, ::stride, ::stride]
        grey = np.interp(pixels, (pixels.min(), pixels.max()), (255, 0) if stack.scan.inverted else (0, 255))
        edits = self._editors.edits_on(stack)
        return Overview(whole, grey.astype(np.uint8), bool(edits.marks or edits.reviewed_at))

    def _take(self, overview: Overview) -> None:
        self.overview = overview
        self.changed.emit()
