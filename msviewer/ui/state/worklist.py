"""What the reader works through: the scan's lesions or, while comparing, its changes. One is chosen."""

from typing import TYPE_CHECKING

import numpy as np

from msviewer.scans.stack import SliceStack
from msviewer.ui.state.display import Display, Layout
from msviewer.ui.state.events import Event, Watched
from msviewer.ui.state.follow_up import FollowUp
from msviewer.ui.state.reviewing import Reviewer
from msviewer.ui.state.rows import DOUBTFUL, PROPOSED, REJECTED, Row, change_row, lesion_row
from msviewer.ui.state.viewport import Point, Shown, Viewport

if TYPE_CHECKING:
    from msviewer.review.changes import ChangeItem
    from msviewer.review.state import Item

_MOST_SLICES_KEPT = 32


class Worklist:
    """Attributes:
    changes: of the scan in view against its prior, in any layout; None without a comparison.
    stepping: the chosen row was reached through the list, not by a click on the image.
    """

    def __init__(
        self,
        viewport: Viewport,
        reviewer: Reviewer,
        follow_up: FollowUp,
        layout: Watched[Layout],
        display: Watched[Display],
    ) -> None:
        self.rows: tuple[Row, ...] = ()
        self.changes: tuple[ChangeItem, ...] | None = None
        self.stepping = False
        self.changed = Event()
        self._viewport, self._reviewer, self._follow_up = viewport, reviewer, follow_up
        self._layout, self._display = layout, display
        self._number: int | None = None
        self._orders = {False: (0, False), True: (0, False)}
        self._source: object = None
        self._built_from: tuple[object, ...] = ()
        self._labels: dict[tuple[SliceStack, int], np.ndarray] = {}
        for event in (reviewer.changed, follow_up.changed, layout.changed, display.changed):
            event.connect(self._rebuild)

    @property
    def of_changes(self) -> bool:
        return self._layout.value == "compare"

    @property
    def chosen(self) -> Row | None:
        return next((row for row in self.rows if row.number == self._number), None)

    @property
    def chosen_item(self) -> "Item | None":
        row, review = self.chosen, self._reviewer.review
        return review.item(row.number) if row and review and not self.of_changes else None

    @property
    def outlined(self) -> dict[int, str]:
        """The look of each outline, by number. What is rejected leaves the image unless it is chosen."""
        display = self._display.value
        return {
            row.number: row.look
            for row in self.rows * display.outlines
            if row.status != REJECTED or display.doubtful or row.number == self._number
        }

    @property
    def reviewed(self) -> bool:
        """Marked as reviewed, and no comparison has added a change since."""
        review = self._reviewer.review
        undecided = any(item.status == PROPOSED for item in self.changes or ())
        return bool(review and review.reviewed and not undecided)

    def labels(self, stack: SliceStack, index: int) -> np.ndarray | None:
        """(row, column) numbers of the rows on a slice. It is the same array until they change."""
        review, compared = self._reviewer.review, self._follow_up.compared
        if not (self.rows and review):
            return None
        if (stack, index) not in self._labels:
            if len(self._labels) >= _MOST_SLICES_KEPT:
                self._labels.clear()
            listed = {row.number for row in self.rows}
            self._labels[stack, index] = (
                compared.comparison.labels[index]
                if compared and self.of_changes
                else review.labels(stack, index, [item for item in review.items if item.number in listed])
            )
        return self._labels[stack, index]

    def sort(self, column: int, descending: bool) -> None:
        self._orders[self.of_changes] = (column, descending)
        self._rebuild()

    def choose(self, number: int | None, reveal: bool = True) -> None:
        self._number, self.stepping = number, reveal
        if reveal and (row := self.chosen):
            if self._layout.value == "planes":
                self._viewport.adjust(crosshair=row.focus[1:])
            self._viewport.reveal(row.focus[0], row.focus[1:])
        self.changed.emit()

    def choose_at(self, shown: Shown, point: Point, reach: int) -> None:
        """Choose the outline nearest to a point of a slice, within `reach` pixels; or none."""
        if (labels := self.labels(shown.stack, shown.pose.index)) is not None:
            places = np.argwhere(np.isin(labels, list(self.outlined)))
            distances = np.linalg.norm(places - point, axis=1)
            near = len(places) > 0 and distances.min() <= reach
            self.choose(int(labels[tuple(places[distances.argmin()])]) if near else None, reveal=False)

    def step(self, count: int) -> None:
        """Choose the next row in the table's order, round the end."""
        if self.rows:
            here = self.rows.index(self.chosen) if self.chosen else -1 if count > 0 else 0
            self.choose(self.rows[(here + count) % len(self.rows)].number)

    def next_undecided(self) -> Row | None:
        """After the chosen row, round the end. Doubtful ones are only gone through from one of them."""
        chosen = self.chosen
        here = self.rows.index(chosen) if chosen else -1
        wanted = DOUBTFUL if chosen and chosen.status == DOUBTFUL else PROPOSED
        after = self.rows[here + 1 :] + self.rows[: max(here, 0)]
        return next((row for row in after if row.status == wanted), None)

    def _rebuild(self) -> None:
        review, compared = self._reviewer.review, self._follow_up.compared
        order, doubtful = self._orders[self.of_changes], self._display.value.doubtful
        if self._built_from == (built_from := (review, compared, self.of_changes, order, doubtful)):
            return
        self._built_from = built_from
        source = compared if self.of_changes else review.basis if review else None
        if source is not self._source:  # the numbers mean something else now
            self._source, self._number = source, None
        self.changes = compared.items(review) if compared and review else None
        if self.of_changes:
            rows = [change_row(item) for item in self.changes or ()]
        else:
            rows = [lesion_row(item) for item in (review.items if review else ())]
        rows.sort(key=lambda row: row.keys[order[0]], reverse=order[1])
        rows.sort(key=lambda row: row.status == DOUBTFUL)
        self.rows = tuple(row for row in rows if doubtful or not row.tucked_away)
        self._labels = {}
        self.changed.emit()
