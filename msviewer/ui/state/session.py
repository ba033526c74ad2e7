"""All the state of one window."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import cast

from msviewer import bundled
from msviewer.imaging.enhance import MODES, Mode
from msviewer.methods.reading import Model
from msviewer.methods.registry import load_model
from msviewer.ui.state.analysis import Analyst
from msviewer.ui.state.correcting import Corrector
from msviewer.ui.state.display import Display, Layout, Pane
from msviewer.ui.state.events import Watched
from msviewer.ui.state.faults import log_fault
from msviewer.ui.state.follow_up import FollowUp
from msviewer.ui.state.inspection import Inspection
from msviewer.ui.state.layers import Layers
from msviewer.ui.state.library import Library
from msviewer.ui.state.model_paths import ModelPaths
from msviewer.ui.state.notices import Notices
from msviewer.ui.state.opening import Opener
from msviewer.ui.state.opinions import Opinions
from msviewer.ui.state.planes import Planes
from msviewer.ui.state.recent import RecentList
from msviewer.ui.state.reviewing import Reviewer
from msviewer.ui.state.ruler import Length
from msviewer.ui.state.sequences import Sequences
from msviewer.ui.state.thumbnails import Thumbnails
from msviewer.ui.state.viewport import Point, Viewport
from msviewer.ui.state.worker import Deliver, Workers
from msviewer.ui.state.worklist import Worklist

DEFAULT_TOOL = "window"
EDITING_TOOLS = {
    "add": "Click inside a missed lesion. Esc leaves the tool.",
    "brush": "Drag to paint. [ and ] change the width, and Esc leaves the tool.",
    "erase": "Drag to erase. [ and ] change the width, and Esc leaves the tool.",
}
_SUBTRACTION_REACH = 50.0  # per cent of the brain's signal that is shown as white


class Session:
    """`opinions` names the bundled models that give further opinions; None is all of them.

    Attributes:
        first_layout: as remembered; it waits for the first scan, which may not allow it.
        private: whether patient details are hidden.
        pointer: the view that the mouse is in, and where it is on that view's slice.
    """

    def __init__(
        self,
        deliver: Deliver,
        data_folder: Path,
        load: Callable[[str], Model] = load_model,
        opinions: Sequence[str] | None = None,
    ) -> None:
        workers = self.workers = Workers(deliver)
        notices = self.notices = Notices()
        self.recent = RecentList(data_folder)
        self.display = Watched(Display())
        self.layout: Watched[Layout] = Watched("single")
        self.first_layout = "single"
        self.private = Watched(False)
        self.tool = Watched(DEFAULT_TOOL)
        self.pointer: Watched[tuple[Pane, Point] | None] = Watched(None)
        self.lengths: Watched[tuple[Length, ...]] = Watched(())
        self.subtraction_reach = Watched(_SUBTRACTION_REACH)
        viewport = self.viewport = Viewport()
        library = self.library = Library(workers.loading, viewport, notices)
        self.thumbnails = Thumbnails(workers.thumbnails)
        self.layers = Layers(workers.display, viewport, self.display)
        analyst = self.analyst = Analyst(workers.analysis, library, viewport, notices, load)
        self.reviewer = Reviewer(workers, library, analyst, notices, data_folder)
        self.follow_up = FollowUp(workers.comparing, library, analyst, self.reviewer, self.layout)
        self.worklist = Worklist(viewport, self.reviewer, self.follow_up, self.layout, self.display)
        self.corrector = Corrector(self.reviewer, self.worklist, analyst, notices)
        self.inspection = Inspection(workers, viewport, analyst, self.worklist)
        self.planes = Planes(workers.display, library, viewport, self.layout)
        self.sequences = Sequences(workers.loading, library, self.layout, notices)
        self.opinions = Opinions(workers, viewport, analyst, notices, ModelPaths(data_folder), opinions)
        self.opener = Opener(workers, library, analyst, self.follow_up, notices, self.recent)
        self.fault_log = data_folder / "errors.log"
        library.current_changed.connect(self._follow_scan)
        self.layout.changed.connect(self._follow_layout)

    @property
    def shows_original(self) -> bool:
        return self.display.value.side_by_side and self.layout.value == "single"

    @property
    def progress(self) -> tuple[str, float] | None:
        """The work that the reader is waiting for, and the share of it that is done."""
        if self.opener.jobs:
            return "Looking through the files", self.opener.jobs[0].share
        if job := self.library.loading.job:
            return "Loading", job.share
        if job := self.opener.picking.job:
            return "Looking for the FLAIR", job.share
        download = self.opinions.downloading.job
        fetching = ("Downloading VGG16's weights", download.share) if download else None
        return self.analyst.progress or self.follow_up.progress or fetching

    def stop_or_resume(self) -> None:
        if self.opener.jobs or self.opener.picking.job:
            self.opener.cancel()
        elif self.library.loading.job:
            self.library.stop_loading()
        elif self.analyst.running:
            self.analyst.cancel()
        elif self.follow_up.work.job:
            self.follow_up.cancel()
        elif self.opinions.downloading.job:
            self.opinions.cancel_download()
        else:
            self.analyst.resume()

    def viewport_of(self, pane: Pane) -> Viewport:
        return self.planes.viewports[pane.place] if pane.kind == "plane" else self.viewport

    def scroll(self, pane: Pane, count: int) -> None:
        (self.viewport_of(pane).step if pane.kind == "plane" else self.library.scroll)(count)

    def drag_window(self, pane: Pane, right: float, down: float) -> None:
        if pane.kind == "sequence":
            self.sequences.drag_window(pane.place, right, down)
        elif pane.kind == "subtraction":  # no change stays mid-grey
            self.subtraction_reach.set(min(max(self.subtraction_reach.value + right / 4, 2.0), 300.0))
        else:
            self.viewport_of(pane).drag_window(right, down)

    def use_preset(self, name: str) -> None:
        self.viewport.use_preset(name)
        self.sequences.use_preset(name)

    def reset_views(self) -> None:
        for viewport in (self.viewport, *self.planes.viewports):
            viewport.reset()
        self.sequences.use_preset("usual")
        self.subtraction_reach.set(_SUBTRACTION_REACH)

    def toggle_layout(self, layout: Layout) -> None:
        if self.layout.value == layout:
            self.layout.set("single")
        elif layout == "planes" and not self.planes.possible:
            self.notices.hint("Three planes need a volume whose file says where its slices lie.")
        elif layout == "sequences" and not self.sequences.offered:
            self.notices.hint("No other sequence of this study is open. Drop the whole study's folder.")
        else:
            self.layout.set(layout)

    def use_tool(self, name: str) -> None:
        """Lesions are drawn among the lesions, with their outlines on."""
        self.tool.set(name)
        if name in EDITING_TOOLS:
            if self.layout.value == "compare":
                self.layout.set("single")
            self.display.update(outlines=True)
            self.notices.hint(EDITING_TOOLS[name])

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
        display, wanted = self.display.value, not self.shows_original
        if wanted and not self.layers.enhanced.wanted and not display.overlay.feature:
            self.enhance(mode="clahe")  # two copies of the original would look like a fault
        self.layout.set("single")
        self.display.update(side_by_side=wanted)

    def toggle_private(self) -> None:
        self.private.set(not self.private.value)

    def leave_tool(self) -> None:
        """The first time back to window and level; after that, clear the marks."""
        if self.tool.value != DEFAULT_TOOL:
            self.tool.set(DEFAULT_TOOL)
        else:
            if self.layout.value != "planes":
                self.viewport.adjust(crosshair=None)
            self.lengths.set(())
            self.inspection.clear()
            self.notices.clear()

    def _follow_scan(self) -> None:
        """A click meant for looking must not edit the next patient's scan."""
        self.lengths.set(())
        self.corrector.stroke.set(None)
        if self.tool.value in EDITING_TOOLS:
            self.tool.set(DEFAULT_TOOL)
        possible = {"planes": self.planes.possible, "sequences": bool(self.sequences.offered)}
        if not possible.get(self.layout.value, True):
            self.layout.set("single")
        if self.library.current:
            wanted, self.first_layout = self.first_layout, "single"
            if possible.get(wanted):
                self.layout.set(cast(Layout, wanted))

    def _follow_layout(self) -> None:
        chosen = self.worklist.chosen
        if self.layout.value == "planes" and chosen and chosen.focus[0] == self.viewport.index:
            self.viewport.adjust(crosshair=chosen.focus[1:])
        if self.layout.value == "compare" and self.tool.value in EDITING_TOOLS:
            self.tool.set(DEFAULT_TOOL)

    def report_fault(self, error: BaseException) -> None:
        log_fault(error, self.fault_log)
        self.notices.add(
            f"Something unexpected went wrong ({type(error).__name__}). You can go on working. "
            f"Where it happened is noted, without patient data, in {self.fault_log}."
        )
