"""The chosen lesion's texture beside that of the other side. It is measured only while it is on show."""

from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from msviewer.features.overlays import TEXTURE_MAPS, Overlay
from msviewer.progress import Progress
from msviewer.ui.state.analysing.yardstick import Yardstick
from msviewer.ui.state.events import Event, Watched
from msviewer.ui.state.reviewing.finding_list import FindingList
from msviewer.ui.state.reviewing.reviewer import Reviewer
from msviewer.ui.state.reviewing.rows import Look, Row
from msviewer.ui.state.viewing.display import Display
from msviewer.ui.state.viewing.viewport import Viewport
from msviewer.ui.state.worker import RANK_ASKED_FOR, JobSlot, Worker
from msviewer.words import listed

if TYPE_CHECKING:
    from msviewer.features.other_side import Patch
    from msviewer.features.white_matter import NormalWhiteMatter
    from msviewer.review.state import Review

_BEST_MAP = next(iter(TEXTURE_MAPS))


@dataclass(frozen=True, eq=False)
class BothSides:
    """One lesion on one slice, and its mirror image if it has one.

    Attributes:
        side: the patient's side that the lesion is on, if known.
        overlay: what the patches' `texture` is a map of.
        against: the normal tissue that they are measured against.
        caveat: why the other side is missing or may not be normal white matter; else empty.
    """

    title: str
    side: str | None
    overlay: Overlay
    against: str
    lesion: "Patch"
    mirror: "Patch | None"
    caveat: str


class Sides:
    """`measured` is always of the chosen lesion, or None."""

    def __init__(
        self,
        worker: Worker,
        viewport: Viewport,
        display: Watched[Display],
        yardstick: Yardstick,
        reviewer: Reviewer,
        finding_list: FindingList,
    ) -> None:
        self.measured: BothSides | None = None
        self.changed = Event()
        self._display, self._yardstick = display, yardstick
        self._reviewer, self._list = reviewer, finding_list
        self._measuring = JobSlot(worker, RANK_ASKED_FOR)
        self._wanted = False
        self._made_from: tuple[object, ...] = ()
        for event in (finding_list.changed, viewport.slice_changed, display.changed, yardstick.changed):
            event.connect(self._follow)

    @property
    def why_none(self) -> str:
        """What to say while nothing is `measured`."""
        review = self._reviewer.review
        if not (self._list.rows or (review and review.basis.analysed)):
            return "This scan has not been searched for lesions."
        if not self._list.rows:
            return "No lesion is listed, so there is none to set beside the other side."
        if (row := self._list.chosen) and not row.is_lesion:
            return f"{row.title} is on the prior alone, so it has no texture here."
        if self._list.chosen_item is None:
            return "Choose a lesion (N) to see its texture beside the other side's."
        if self._yardstick.white_matter.value is None:
            return f"There is nothing to measure against: {self._yardstick.why_none}."
        return "Measuring…"

    def show(self, wanted: bool) -> None:
        self._wanted = wanted
        self._follow()

    def _follow(self) -> None:
        if not (self._wanted or self._made_from):
            return
        self._yardstick.ask()
        white_matter = self._yardstick.white_matter.value
        review, row = self._reviewer.review, self._list.chosen
        lesion = row if self._wanted and row and row.is_lesion else None
        if lesion and white_matter and review and white_matter.stack is review.basis.stack:
            self._measure(white_matter, review, lesion)
        else:
            self._measuring.cancel()
            self._made_from, self.measured = (), None
        self.changed.emit()

    def _measure(self, white_matter: "NormalWhiteMatter", review: "Review", row: Row) -> None:
        overlay, index = self._display.value.overlay, self._list.slice_of(row)
        overlay = replace(overlay, feature=overlay.feature or _BEST_MAP)
        lesion = (white_matter, row.number)
        made_from = (lesion, review, index, overlay)
        if made_from == self._made_from:
            return
        if lesion not in self._made_from:  # its own last figures may stand for a moment, so as not to flicker
            self.measured = None
        self._made_from = made_from
        self._measuring.submit(partial(_both_sides, white_matter, review, row, index, overlay), self._take)

    def _take(self, measured: BothSides) -> None:
        self.measured = measured
        self.changed.emit()


def _both_sides(
    white_matter: "NormalWhiteMatter", review: "Review", row: Row, index: int, overlay: Overlay, _: Progress
) -> BothSides:
    from msviewer.features.other_side import NoMirror, both_sides

    mask = review.basis.axes.labels(index, {1: row.outline}) > 0
    lesion, mirror = both_sides(white_matter, review.basis.midline, index, mask, overlay)
    side = review.item(row.number).lesion.side
    measured = partial(BothSides, row.title, side, overlay, white_matter.name, lesion)
    if isinstance(mirror, NoMirror):
        return measured(mirror=None, caveat=mirror)
    return measured(mirror=mirror, caveat=_caveat(review, row.number, mirror))


def _caveat(review: "Review", number: int, mirror: "Patch") -> str:
    from msviewer.features.white_matter import WHITE_MATTER

    standing = [item for item in review.items if item.mark.status != Look.REJECTED]
    labels = review.labels(review.basis.stack, mirror.index, standing)
    held = [review.item(each) for each in np.unique(labels[mirror.mask]).tolist() if each]
    if number in (item.number for item in held):
        return "It reaches into its own mirror image, which is thus not all normal tissue."
    if held:
        names = [f"{'lesion' if item.mark.counted else 'doubtful region'} {item.number}" for item in held]
        return f"The other side holds {listed(names)}, so it is not all normal tissue."
    if not mirror.deviations:
        return "Its mirror image lies mostly in fluid or outside the brain, and is not measured."
    if not review.basis.analysed:
        return "This model outlines no lesions, so the other side may hold one."
    if mirror.structure not in WHITE_MATTER:
        return "Its mirror image lies mostly outside the cerebral white matter."
    if review.basis.stack.affine is None:
        return "The midline is estimated from the picture's symmetry."
    return ""
