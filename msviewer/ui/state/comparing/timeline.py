"""The timeline of the patient on screen, which is made in a worker and through the pipeline."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from msviewer.imports import without_stalls
from msviewer.methods.comparison import ComparisonError
from msviewer.methods.folder import ModelError
from msviewer.pipeline.cache import Cache
from msviewer.pipeline.model import LazyModel
from msviewer.progress import Progress
from msviewer.studies import Match, Study, same_patient
from msviewer.studies.visit_order import in_order
from msviewer.ui.state.analysing.analyst import Analyst
from msviewer.ui.state.comparing.pairs import patients_studies
from msviewer.ui.state.events import Event
from msviewer.ui.state.opening.editors import Editors
from msviewer.ui.state.opening.entries import Entries
from msviewer.ui.state.opening.library import Library
from msviewer.ui.state.worker import JobSlot, Worker

if TYPE_CHECKING:
    from msviewer.longitudinal.timeline import Timeline


class TimelineMaker:
    """It holds a timeline only from `open` to `close`, so none is ever stale.

    Attributes:
        offered: the open studies that are, or may be, the patient's, in order and with their dates.
        failure: why there is no timeline.
    """

    def __init__(
        self,
        worker: Worker,
        entries: Entries,
        library: Library,
        editors: Editors,
        analyst: Analyst,
        results: Cache | None,
    ) -> None:
        self.offered: list[tuple[Study, str]] = []
        self.timeline: Timeline | None = None
        self.failure = ""
        self.changed = Event()
        self._entries, self._library, self._editors = entries, library, editors
        self._analyst, self._results = analyst, results
        self._work = JobSlot(worker)
        library.current_changed.connect(self.close)

    @property
    def possible(self) -> bool:
        scan = self._library.current
        return scan is not None and self._entries.study_of(scan.entry).is_volume

    @property
    def share_done(self) -> float | None:
        """None unless it is at work."""
        return self._work.job.share if self._work.job else None

    def open(self) -> None:
        """Offer the visits, and start at once if their headers leave no doubt whose they are, or when."""
        if (scan := self._library.current) is None:
            return
        shown = self._entries.study_of(scan.entry)
        others = [
            study for study in patients_studies(self._entries) if study.is_volume and study is not shown
        ]
        matches = {study: same_patient(study.details, shown.details).match for study in others}
        own = [study for study in others if matches[study] is Match.SAME]
        wanted = {shown, *(own or (study for study in others if matches[study] is Match.UNKNOWN))}
        self.offered = in_order([study for study in self._entries.studies if study in wanted])
        if own and all(study.date for study in wanted):
            self.start([study for study, _ in self.offered])
        self.changed.emit()

    def start(self, studies: Sequence[Study]) -> None:
        model = self._analyst.model_named(self._analyst.model_name)
        self.timeline, self.failure = None, ""
        self._work.submit(partial(self._build, studies, model), self._take, self._fail)
        self.changed.emit()

    def close(self) -> None:
        self._work.cancel()
        self.offered, self.timeline, self.failure = [], None, ""
        self.changed.emit()

    def _build(self, studies: Sequence[Study], model: LazyModel, progress: Progress) -> "Timeline":
        with without_stalls("msviewer.pipeline.timeline"):
            from msviewer.pipeline.study import Options
            from msviewer.pipeline.timeline import build_timeline

        options = Options(model, cache=self._results, reviews=self._editors.store)
        return build_timeline(studies, options, progress=progress)

    def _take(self, timeline: "Timeline") -> None:
        self.timeline = timeline
        self.changed.emit()

    def _fail(self, error: Exception) -> None:
        from msviewer.review.store import StoreError  # imports scipy

        is_expected = isinstance(error, ComparisonError | ModelError | StoreError)
        self.failure = str(error) if is_expected else "The timeline could not be made."
        self.changed.emit()
        if not is_expected:
            raise error
