"""What the reader looks into: a lesion, a region they drew, or else the slice; and why it got its votes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from msviewer.features.glcm import LEVEL_COUNT, cooccurrence, glcm_features, quantise
from msviewer.methods.explanation import Explanation
from msviewer.methods.reading import Judgement
from msviewer.ui.state.analysis import RANK_ASKED_FOR, Analyst
from msviewer.ui.state.events import Event
from msviewer.ui.state.viewport import Point, Shown, Viewport
from msviewer.ui.state.votes import is_flagged
from msviewer.ui.state.worker import Latest, Workers
from msviewer.ui.state.worklist import Worklist

Shape = Literal["rectangle", "ellipse"]
_FEWEST_PIXELS = 4


@dataclass(frozen=True)
class Outline:
    """A shape on one slice, between two opposite corners."""

    shape: Shape
    index: int
    start: Point
    end: Point

    def mask(self, rows: int, columns: int) -> np.ndarray:
        """(row, column) bool: the pixels whose centres are inside."""
        down, across = (
            (np.arange(count) - (start + end) / 2) / max(abs(end - start) / 2, 1e-6)
            for count, start, end in zip((rows, columns), self.start, self.end, strict=True)
        )
        if self.shape == "ellipse":
            return down[:, None] ** 2 + across**2 <= 1
        return (np.abs(down) <= 1)[:, None] & (np.abs(across) <= 1)


@dataclass(frozen=True, eq=False)
class Measurement:
    """Of the original pixels in a region. `matrix` and `texture` are means over the four angles."""

    pixel_count: int
    area_mm2: float | None
    mean: float
    deviation: float
    matrix: np.ndarray
    texture: Mapping[str, float]

    @classmethod
    def of(cls, shown: Shown, index: int, mask: np.ndarray) -> "Measurement":
        pixels, spacing = shown.stack.pixels[index], shown.stack.spacing_mm
        inside = pixels[mask].astype(np.float64)
        matrices = cooccurrence(quantise(pixels, shown.presets.wide.span), LEVEL_COUNT, mask)
        if (paired := matrices.any(axis=(1, 2))).any():  # a region one pixel wide has pairs at one angle
            matrices = matrices[paired]
        texture = {name: float(values.mean()) for name, values in glcm_features(matrices).items()}
        area = inside.size * spacing[1] * spacing[2] if spacing else None
        return cls(
            inside.size, area, float(inside.mean()), float(inside.std()), matrices.mean(axis=0), texture
        )


@dataclass(frozen=True, eq=False)
class DrawnRegion:
    """`measurement` comes when the drag ends, and `judgement` when the model has answered."""

    outline: Outline
    measurement: Measurement | None = None
    judgement: Judgement | None = None


@dataclass(frozen=True)
class Subject:
    """What an explanation is about."""

    title: str
    features: Mapping[str, float]
    spot: tuple[int, int] | None = None


class Inspection:
    def __init__(self, workers: Workers, viewport: Viewport, analyst: Analyst, worklist: Worklist) -> None:
        self.region: DrawnRegion | None = None
        self.subject: Subject | None = None
        self.explanation: Explanation | None = None
        self.explaining = False  # explanations are only worked out while they are on show
        self.changed = Event()
        self.region_drawn = Event()
        self._viewport, self._analyst, self._worklist = viewport, analyst, worklist
        self._stack = None if viewport.shown is None else viewport.shown.stack
        self._judging = Latest(workers.analysis, RANK_ASKED_FOR)
        self._explainer = Latest(workers.analysis, RANK_ASKED_FOR)
        analyst.reading_changed.connect(self._follow_reading)
        analyst.changed.connect(self._update_subject)
        worklist.changed.connect(self._update_subject)
        viewport.slice_changed.connect(self._update_subject)

    def go_to_flagged(self, step: int) -> None:
        """To the next slice, upwards or downwards and round the end, on which any voter sees a lesion."""
        if analysis := self._analyst.analysis:
            flagged = [index for index, each in analysis.judgements.items() if is_flagged(each)]
            here, count = self._viewport.index, len(analysis.stack)
            self._viewport.go_to(
                min(flagged, key=lambda each: ((each - here) * step - 1) % count, default=here)
            )

    def draw(self, outline: Outline | None) -> None:
        """Show a region while it is dragged out; None removes it."""
        self._judging.cancel()
        self.region = DrawnRegion(outline) if outline else None
        self._announce()

    def finish_drawing(self) -> None:
        shown = self._viewport.shown
        if not (shown and self.region):
            return
        outline = self.region.outline
        mask = outline.mask(*shown.stack.pixels.shape[1:])
        if np.count_nonzero(mask) < _FEWEST_PIXELS:
            self.draw(None)
            return
        self._worklist.choose(None)
        self.region = DrawnRegion(outline, Measurement.of(shown, outline.index, mask))
        self._judge_region()
        self.region_drawn.emit()
        self._announce()

    def clear(self) -> None:
        self._worklist.choose(None)
        self.draw(None)

    def explain(self, wanted: bool) -> None:
        self.explaining = wanted
        self._announce()

    def _follow_reading(self) -> None:
        analysis = self._analyst.analysis
        stack = analysis.stack if analysis else None
        self._judging.cancel()
        self._explainer.cancel()
        self.subject = self.explanation = None
        self.region = replace(self.region, judgement=None) if self.region and stack is self._stack else None
        self._stack = stack
        self._judge_region()
        self._announce()

    def _judge_region(self) -> None:
        analysis, region = self._analyst.analysis, self.region
        if analysis and (reading := analysis.reading) and region and region.measurement:
            mask = region.outline.mask(*analysis.stack.pixels.shape[1:])
            self._judging.submit(lambda _: reading.judge_region(region.outline.index, mask), self._take_votes)

    def _take_votes(self, judgement: Judgement) -> None:
        if self.region:
            self.region = replace(self.region, judgement=judgement)
            self._announce()

    def _announce(self) -> None:
        self._update_subject()
        self.changed.emit()

    def _update_subject(self) -> None:
        subject, analysis = self._find_subject() if self.explaining else None, self._analyst.analysis
        if subject == self.subject:
            return
        self._explainer.cancel()
        self.subject, self.explanation = subject, None
        if subject and analysis and (voters := getattr(analysis.model, "voters", None)):
            self._explainer.submit(lambda _: voters.explain(subject.features), self._take_explanation)
        self.changed.emit()

    def _find_subject(self) -> Subject | None:
        shown, index, judgement = self._viewport.shown, self._viewport.index, self._analyst.judgement
        item, row = self._worklist.chosen_item, self._worklist.chosen
        labels = self._worklist.labels(shown.stack, index) if shown and item else None
        if item and row and labels is not None and (labels == row.number).any():
            # A stored lesion may have the features of another model than the one that would explain them.
            basis = self._analyst.analysis.basis if self._analyst.analysis else None
            own = basis and any(each.proposal == item.mark.proposal for each in basis.proposals)
            subject = Subject(row.title, item.lesion.features if own else {})
        elif self.region and self.region.outline.index == index and self.region.judgement:
            subject = Subject("The drawn region", self.region.judgement.features)
        elif judgement:
            title = f"Slice {index + 1}" + (", by the spot between the marks" if judgement.spot else "")
            subject = Subject(title, judgement.features, judgement.spot)
        else:
            return None
        return subject if subject.features else None

    def _take_explanation(self, explanation: Explanation) -> None:
        self.explanation = explanation
        self.changed.emit()
