"""What the reader looks into: a lesion, a region they drew, or else the slice; and why it got its votes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from msviewer.features.glcm import LEVEL_COUNT, cooccurrence, glcm_features, quantise
from msviewer.methods.explanation import Explanation
from msviewer.methods.reading import Judgement
from msviewer.pipeline.model import LazyModel
from msviewer.ui.state.analysing.analyst import Analyst
from msviewer.ui.state.events import Event
from msviewer.ui.state.modes import Tool
from msviewer.ui.state.opening.library import Library, OpenScan
from msviewer.ui.state.reviewing.finding_list import FindingList
from msviewer.ui.state.viewing.viewport import Point, Viewport
from msviewer.ui.state.worker import RANK_ASKED_FOR, JobSlot, Worker

_FEWEST_PIXELS = 4


@dataclass(frozen=True)
class Shape:
    """A rectangle or an ellipse, as `tool` says, on one slice between two opposite corners."""

    tool: Tool
    index: int
    start: Point
    end: Point

    def mask(self, rows: int, columns: int) -> np.ndarray:
        """(row, column) bool: the pixels whose centres are inside."""
        middle = np.add(self.start, self.end) / 2
        radii = np.maximum(np.abs(np.subtract(self.end, self.start)) / 2, 1e-6)
        down = (np.arange(rows)[:, None] - middle[0]) / radii[0]
        across = (np.arange(columns) - middle[1]) / radii[1]
        if self.tool is Tool.ELLIPSE:
            return down**2 + across**2 <= 1
        return (np.abs(down) <= 1) & (np.abs(across) <= 1)


@dataclass(frozen=True, eq=False)
class Measurement:
    """Figures of the original pixels in a region. `matrix` and `texture` are means over the four angles."""

    pixel_count: int
    area_mm2: float | None
    mean: float
    deviation: float
    matrix: np.ndarray
    texture: Mapping[str, float]

    @classmethod
    def of(cls, scan: OpenScan, index: int, mask: np.ndarray) -> "Measurement":
        pixels, spacing = scan.stack.pixels[index], scan.stack.spacing_mm
        inside = pixels[mask].astype(np.float64)
        matrices = cooccurrence(quantise(pixels, scan.presets.wide.span), LEVEL_COUNT, mask)
        if (paired := matrices.any(axis=(1, 2))).any():  # a region one pixel wide has pairs at one angle
            matrices = matrices[paired]
        texture = {name: float(values.mean()) for name, values in glcm_features(matrices).items()}
        return cls(
            pixel_count=inside.size,
            area_mm2=inside.size * spacing[1] * spacing[2] if spacing else None,
            mean=float(inside.mean()),
            deviation=float(inside.std()),
            matrix=matrices.mean(axis=0),
            texture=texture,
        )


@dataclass(frozen=True, eq=False)
class DrawnRegion:
    """A shape, with its figures once the drag ends and its votes once the model has answered."""

    shape: Shape
    measurement: Measurement | None = None
    judgement: Judgement | None = None


@dataclass(frozen=True)
class Subject:
    """What an explanation is about."""

    title: str
    features: Mapping[str, float]
    spot: tuple[int, int] | None = None


class Inspection:
    """The drawn region, and the explanation that is on show."""

    def __init__(
        self,
        worker: Worker,
        library: Library,
        viewport: Viewport,
        analyst: Analyst,
        finding_list: FindingList,
    ) -> None:
        self.region: DrawnRegion | None = None
        self.subject: Subject | None = None
        self.explanation: Explanation | None = None
        self.explaining = False  # explanations are only worked out while they are on show
        self.changed = Event()
        self.region_drawn = Event()
        self._library, self._viewport, self._analyst = library, viewport, analyst
        self._finding_list = finding_list
        self._judging = JobSlot(worker, RANK_ASKED_FOR)
        self._explainer = JobSlot(worker, RANK_ASKED_FOR)
        library.current_leaving.connect(lambda: self.draw(None))
        analyst.analysis_changed.connect(self._follow_analysis)
        analyst.changed.connect(self._update_subject)
        finding_list.changed.connect(self._update_subject)
        viewport.slice_changed.connect(self._update_subject)

    def draw(self, shape: Shape | None) -> None:
        """Show a region while it is dragged out; None removes it."""
        self._judging.cancel()
        self.region = DrawnRegion(shape) if shape else None
        self._announce()

    def finish_drawing(self) -> None:
        scan = self._library.current
        if not (scan and self.region):
            return
        shape = self.region.shape
        mask = shape.mask(*scan.grid.shape[1:])
        if np.count_nonzero(mask) < _FEWEST_PIXELS:
            self.draw(None)
            return
        self._finding_list.choose(None)
        self.region = DrawnRegion(shape, Measurement.of(scan, shape.index, mask))
        self._judge_region()
        self.region_drawn.emit()
        self._announce()

    def clear(self) -> None:
        self._finding_list.show_only_disputed(False)
        self._finding_list.choose(None)
        self.draw(None)

    def explain(self, wanted: bool) -> None:
        self.explaining = wanted
        self._announce()

    def _follow_analysis(self) -> None:
        self._judging.cancel()
        self._explainer.cancel()
        self.subject = self.explanation = None
        self.region = replace(self.region, judgement=None) if self.region else None
        self._judge_region()
        self._announce()

    def _judge_region(self) -> None:
        analysis, region = self._analyst.analysis, self.region
        if analysis and region and region.measurement:
            mask = region.shape.mask(*analysis.stack.pixels.shape[1:])
            self._judging.submit(partial(analysis.judge_region, region.shape.index, mask), self._take_votes)

    def _take_votes(self, judgement: Judgement) -> None:
        if self.region:
            self.region = replace(self.region, judgement=judgement)
            self._announce()

    def _announce(self) -> None:
        self._update_subject()
        self.changed.emit()

    def _update_subject(self) -> None:
        subject = self._find_subject() if self.explaining else None
        analysis = self._analyst.analysis
        if subject == self.subject:
            return
        self._explainer.cancel()
        self.subject, self.explanation = subject, None
        if subject and analysis:
            self._explainer.submit(lambda _: _explain(analysis.model, subject), self._take_explanation)
        self.changed.emit()

    def _find_subject(self) -> Subject | None:
        index, judgement, analysis = self._viewport.index, self._analyst.judgement, self._analyst.analysis
        item, row = self._finding_list.chosen_here, self._finding_list.chosen
        if item and row:
            # A stored lesion may have the votes of another model than the one that would explain them.
            found = analysis.basis.as_found(item.mark.proposal) if analysis else None
            subject = Subject(row.title, found.features if found else {})
        elif self.region and self.region.shape.index == index and self.region.judgement:
            subject = Subject("The drawn region", self.region.judgement.features)
        elif judgement:
            title = f"Slice {index + 1}" + (", by the spot between the marks" if judgement.spot else "")
            subject = Subject(title, judgement.features, judgement.spot)
        else:
            return None
        return subject if subject.features else None

    def _take_explanation(self, explanation: Explanation | None) -> None:
        self.explanation = explanation
        self.changed.emit()


def _explain(model: LazyModel, subject: Subject) -> Explanation | None:
    """None from a model without voters. After an analysis from the cache, this is what loads the model."""
    voters = getattr(model.loaded(), "voters", None)
    return voters.explain(subject.features) if voters else None
