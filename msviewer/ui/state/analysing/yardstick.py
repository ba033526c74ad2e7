"""Finds the normal white matter of the scan on screen, once an overlay or the Texture tab asks for it."""

from functools import partial
from typing import TYPE_CHECKING

from msviewer.pipeline.analysis import Analysis
from msviewer.progress import Progress
from msviewer.ui.state.analysing.analyst import Analyst
from msviewer.ui.state.events import Event, Watched
from msviewer.ui.state.opening.library import Library
from msviewer.ui.state.viewing.display import Display
from msviewer.ui.state.worker import RANK_ASKED_FOR, JobSlot, Worker

if TYPE_CHECKING:
    from msviewer.features.white_matter import NormalWhiteMatter


class Yardstick:
    """Keeps `white_matter` that of the analysis on screen, or None."""

    def __init__(
        self,
        worker: Worker,
        library: Library,
        analyst: Analyst,
        display: Watched[Display],
        white_matter: "Watched[NormalWhiteMatter | None]",
    ) -> None:
        self.white_matter = white_matter
        self.changed = Event.any_of(white_matter.changed, analyst.analysis_changed)
        self._library, self._analyst, self._display = library, analyst, display
        self._finding = JobSlot(worker, RANK_ASKED_FOR)
        self._asked_of: Analysis | None = None
        analyst.analysis_changed.connect(self._follow_analysis)
        display.changed.connect(self._follow_display)

    @property
    def why_none(self) -> str:
        """Why there is no white matter to measure against, as a clause."""
        analysis = self._analyst.analysis
        if analysis and analysis.reason:
            return "the models do not know this image"
        if analysis and analysis is self._asked_of and not self._finding.job:
            return "too little normal brain is seen"
        return "the brain has not been found yet"

    def ask(self) -> None:
        """Have it found, unless that was done."""
        analysis, scan = self._analyst.analysis, self._library.current
        if scan and analysis and analysis.reason is None and analysis is not self._asked_of:
            self._asked_of = analysis
            self._finding.submit(partial(_white_matter, analysis, scan.presets.wide.span), self._take)

    def _follow_analysis(self) -> None:
        self._finding.cancel()
        self._asked_of = None
        self.white_matter.set(None)
        self._follow_display()

    def _follow_display(self) -> None:
        if self._display.value.overlay.feature:
            self.ask()

    def _take(self, white_matter: "NormalWhiteMatter | None") -> None:
        self.white_matter.set(white_matter)
        if white_matter is None:
            self.changed.emit()


def _white_matter(
    analysis: Analysis, value_range: tuple[float, float], progress: Progress
) -> "NormalWhiteMatter | None":
    from msviewer.features.white_matter import NormalWhiteMatter
    from msviewer.lesions.survey import survey

    stack, findings = analysis.stack, analysis.findings
    if findings:
        found = NormalWhiteMatter(stack, findings.anatomy, findings.labels, value_range)
    else:  # a model of whole slices gives no anatomy
        found = NormalWhiteMatter(stack, survey(stack, analysis.told, progress).anatomy, None, value_range)
    return found if found.measurable else None
