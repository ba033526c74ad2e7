"""All the state of one window."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from msviewer import bundled
from msviewer.imaging.enhance import MODES, Mode
from msviewer.lesions.findings import Lesion
from msviewer.methods.reading import Model
from msviewer.methods.registry import load_model
from msviewer.ui.state.analysis import Analyst
from msviewer.ui.state.display import Display
from msviewer.ui.state.events import Watched
from msviewer.ui.state.faults import log_fault
from msviewer.ui.state.inspection import Inspection
from msviewer.ui.state.layers import Layers
from msviewer.ui.state.library import Library
from msviewer.ui.state.notices import Notices
from msviewer.ui.state.opening import Opener
from msviewer.ui.state.recent import RecentList
from msviewer.ui.state.thumbnails import Thumbnails
from msviewer.ui.state.viewport import Point, Viewport
from msviewer.ui.state.worker import Deliver, Workers

DEFAULT_TOOL = "window"


class Session:
    """`private` is whether patient details are hidden; `pointer` is where the mouse is on the slice."""

    def __init__(
        self, deliver: Deliver, data_folder: Path, load: Callable[[str], Model] = load_model
    ) -> None:
        self.workers = Workers(deliver)
        self.notices = Notices()
        self.recent = RecentList(data_folder)
        self.display = Watched(Display())
        self.private = Watched(False)
        self.tool = Watched(DEFAULT_TOOL)
        self.pointer: Watched[Point | None] = Watched(None)
        self.viewport = Viewport()
        self.library = Library(self.workers.loading, self.viewport, self.notices)
        self.thumbnails = Thumbnails(self.workers.thumbnails)
        self.layers = Layers(self.workers.display, self.viewport, self.display)
        self.analyst = Analyst(self.workers.analysis, self.library, self.viewport, self.notices, load)
        self.inspection = Inspection(self.workers, self.viewport, self.analyst)
        self.opener = Opener(self.workers, self.library, self.analyst, self.notices, self.recent)
        self.fault_log = data_folder / "errors.log"

    @property
    def outlined_lesions(self) -> tuple[Lesion, ...]:
        findings, display = self.analyst.findings, self.display.value
        if findings is None or not display.outlines:
            return ()
        return findings.lesions + (findings.doubtful if display.doubtful else ())

    @property
    def progress(self) -> tuple[str, float] | None:
        """The work that the reader is waiting for, and the share of it that is done."""
        if self.opener.jobs:
            return "Looking through the files", self.opener.jobs[0].share
        if job := self.library.loading.job:
            return "Loading", job.share
        if job := self.opener.picking.job:
            return "Looking for the FLAIR", job.share
        return self.analyst.progress

    def stop_or_resume(self) -> None:
        if self.opener.jobs or self.opener.picking.job:
            self.opener.cancel()
        elif self.library.loading.job:
            self.library.stop_loading()
        elif self.analyst.running:
            self.analyst.cancel()
        else:
            self.analyst.resume()

    def open_sample(self) -> None:
        self.opener.open([str(bundled.SAMPLE_SCAN)])

    def enhance(self, **fields: object) -> None:
        """Replace some fields of the enhancement."""
        self.display.update(enhancement=replace(self.display.value.enhancement, **fields))  # type: ignore[arg-type]

    def overlay(self, **fields: object) -> None:
        """Replace some fields of the overlay."""
        self.display.update(overlay=replace(self.display.value.overlay, **fields))  # type: ignore[arg-type]

    def cycle_enhancement(self) -> None:
        mode: Mode = self.display.value.enhancement.mode
        self.enhance(mode=MODES[(MODES.index(mode) + 1) % len(MODES)])

    def toggle_median(self) -> None:
        self.enhance(median_size=1 if self.display.value.enhancement.median_size > 1 else 3)

    def toggle_side_by_side(self) -> None:
        display = self.display.value
        if not display.side_by_side and not self.layers.enhanced.wanted and not display.overlay.feature:
            self.enhance(mode="clahe")  # two copies of the original would look like a fault
        self.display.update(side_by_side=not display.side_by_side)

    def toggle_private(self) -> None:
        self.private.set(not self.private.value)

    def leave_tool(self) -> None:
        """The first time back to window and level; after that, clear the marks."""
        if self.tool.value != DEFAULT_TOOL:
            self.tool.set(DEFAULT_TOOL)
        else:
            self.viewport.adjust(crosshair=None)
            self.inspection.clear()
            self.notices.clear()

    def report_fault(self, error: BaseException) -> None:
        log_fault(error, self.fault_log)
        self.notices.add(
            f"Something unexpected went wrong ({type(error).__name__}). You can go on working. "
            f"Where it happened is noted, without patient data, in {self.fault_log}."
        )
