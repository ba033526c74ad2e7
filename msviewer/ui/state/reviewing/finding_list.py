"""What the reader works through: the scan's lesions and, while comparing, what became of each."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from msviewer.imaging.planes import Grid, PlacedVolume
from msviewer.ui.state.comparing.follow_up import FollowUp
from msviewer.ui.state.events import Event, Watched
from msviewer.ui.state.modes import Layout
from msviewer.ui.state.reviewing.reviewer import Reviewer
from msviewer.ui.state.reviewing.rows import STATUS_COLUMN, Look, Row, change_row, lesion_row, row_number
from msviewer.ui.state.viewing.display import Display
from msviewer.ui.state.viewing.viewport import Point, View, Viewport

if TYPE_CHECKING:
    from msviewer.review.changes import ChangeItem, Compared
    from msviewer.review.state import Item, Review

_MOST_SLICES_KEPT = 64


class Sorting(NamedTuple):
    """A table's order."""

    column: int = 0
    descending: bool = False


class FindingList:
    """The rows of the table on show, which of them are chosen, and where each lies on the image.

    A lesion's row has the same number in the comparison as outside it.

    Attributes:
        changes: of the scan on screen against its prior, in any layout; None without a comparison.
        stepping: the chosen row was reached through the list, not by a click on the image.
        only_disputed: the table and the keys keep to where ANFIS and the HMM disagree, doubtful or not.
        disputed_count: how many such regions there are.
        sortings: by whether the table is that of the changes.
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
        self.only_disputed = False
        self.disputed_count = 0
        self.sortings = {False: Sorting(), True: Sorting(STATUS_COLUMN)}
        self.changed = Event()
        self._viewport, self._reviewer, self._follow_up = viewport, reviewer, follow_up
        self._layout, self._display = layout, display
        self._changes_by_number: dict[int, ChangeItem] = {}
        self._chosen_number: int | None = None
        self._also_chosen: frozenset[int] = frozenset()
        self._numbered_by: object = None
        self._built_from: tuple[object, ...] = ()
        self._slice_labels: dict[tuple[int, bool], np.ndarray] = {}
        self._all_labels: PlacedVolume | None = None
        for event in (reviewer.changed, follow_up.changed, layout.changed, display.changed):
            event.connect(self._rebuild)
        layout.changed.connect(self._aim_planes)

    @property
    def of_changes(self) -> bool:
        return self._layout.value is Layout.COMPARE

    @property
    def compared(self) -> "Compared | None":
        return self._follow_up.compared

    @property
    def listed(self) -> tuple[Row, ...]:
        """The rows in the table. All `rows` are outlined, and all must be seen before signing."""
        return tuple(row for row in self.rows if row.disputed) if self.only_disputed else self.rows

    @property
    def chosen(self) -> Row | None:
        return next((row for row in self.rows if row.number == self._chosen_number), None)

    @property
    def all_chosen(self) -> list[Row]:
        """The chosen row with any others that were added to it."""
        return [
            row for row in self.rows if row.number == self._chosen_number or row.number in self._also_chosen
        ]

    @property
    def chosen_item(self) -> "Item | None":
        """The chosen lesion; None for one that only the prior has."""
        row, review = self.chosen, self._reviewer.review
        return review.item(row.number) if row and review and row.is_lesion else None

    @property
    def chosen_here(self) -> "Item | None":
        """The chosen lesion, if it lies on the slice in view."""
        row = self.chosen
        return self.chosen_item if row and self._lies_here(row) else None

    @property
    def outlined(self) -> dict[int, Look]:
        """The look of each outline, by number. What is rejected leaves the image unless it is chosen."""
        display = self._display.value
        if not display.outlines:
            return {}
        return {
            row.number: row.look
            for row in self.rows
            if row.status is not Look.REJECTED or display.doubtful or row.number == self._chosen_number
        }

    @property
    def reviewed(self) -> bool:
        """Marked as reviewed, and no comparison has added a change since."""
        review = self._reviewer.review
        undecided = any(item.status == Look.PROPOSED for item in self.changes or ())
        return bool(review and review.reviewed and not undecided)

    def slice_of(self, row: Row) -> int:
        """The slice in view if the row lies on it, or else its own largest."""
        return self._viewport.index if self._lies_here(row) else row.focus[0]

    def change_of(self, number: int, review: "Review") -> "ChangeItem":
        """What is said of a row in `review`, which may have been edited since the rows were made."""
        from msviewer.review.marks import EditError

        said = self._changes_by_number.get(number)
        if said and (said.item is None or said.item.mark in review.overlapping(said.outline)):
            return said  # deciding on one row says nothing of another, unless that joins them
        items = self.compared.items(review) if self.compared else ()
        if (item := next((each for each in items if row_number(each) == number), None)) is None:
            raise EditError("There is no such lesion in the comparison.")
        return item

    def labels(self, grid: Grid, index: int) -> np.ndarray | None:
        """(row, column) numbers of the rows on one slice of a grid, in the same memory until they change."""
        review, main = self._reviewer.review, self._viewport.view
        if not (self.rows and review and main):
            return None
        if grid is not main.grid:
            self._all_labels = self._all_labels or self._label_volume(review)
            return self._all_labels.slice(grid, index)
        return self._on_slice(review, index, tissue=False)

    def changed_tissue(self, grid: Grid, index: int) -> np.ndarray | None:
        """The same, for the tissue that a lesion gained or lost; None outside the comparison."""
        review, main = self._reviewer.review, self._viewport.view
        if not (self.of_changes and self.rows and review and main and grid is main.grid):
            return None
        return self._on_slice(review, index, tissue=True)

    def sort(self, column: int, descending: bool) -> None:
        self.sortings[self.of_changes] = Sorting(column, descending)
        self._rebuild()

    def show_only_disputed(self, only: bool) -> None:
        if only and self.chosen and not self.chosen.disputed:
            self.choose(None)
        self.only_disputed = only
        self._rebuild()

    def choose(self, number: int | None, reveal: bool = True, also: Iterable[int] = ()) -> None:
        """With `reveal`, the image goes to it."""
        self._chosen_number, self._also_chosen, self.stepping = number, frozenset(also), reveal
        if self.only_disputed and not all(row.disputed for row in self.all_chosen):
            self.show_only_disputed(False)  # or the table would lack what is chosen
        if reveal and (row := self.chosen):
            self._viewport.reveal(row.focus[0], row.focus[1:])
            self._aim_planes()
        self.changed.emit()

    def choose_at(self, view: View, point: Point, reach: int, add: bool = False) -> None:
        """Choose the outline nearest to a point of a slice, within `reach` pixels; or none.

        With `add`, it joins those that are chosen already, or leaves them.
        """
        if (labels := self.labels(view.grid, view.index)) is None:
            return
        pixels = np.argwhere(np.isin(labels, list(self.outlined)))
        distances = np.linalg.norm(pixels - point, axis=1)
        is_near = len(pixels) > 0 and distances.min() <= reach
        numbers = {int(labels[tuple(pixels[distances.argmin()])])} if is_near else set()
        if add:
            numbers ^= {row.number for row in self.all_chosen}
        self.choose(min(numbers, default=None), reveal=False, also=numbers)

    def step(self, count: int) -> None:
        """Choose a later or an earlier row in the table's order, round the end."""
        rows, chosen = self.listed, self.chosen
        if not rows:
            return
        if chosen and chosen in rows:
            place = (rows.index(chosen) + count) % len(rows)
        else:
            place = 0 if count > 0 else -1
        self.choose(rows[place].number)

    def next_undecided(self) -> Row | None:
        """After the chosen rows, round the end. Doubtful ones are only gone through from one of them."""
        chosen, deciding = self.chosen, self.all_chosen
        here = self.rows.index(chosen) if chosen else -1
        wanted = Look.DOUBTFUL if chosen and chosen.status is Look.DOUBTFUL else Look.PROPOSED
        others = self.rows[here + 1 :] + self.rows[: max(here, 0)]
        if self.only_disputed:
            waiting = (row for row in others if row.disputed and row.status in (Look.PROPOSED, Look.DOUBTFUL))
        else:
            waiting = (row for row in others if row.status is wanted)
        return next((row for row in waiting if row not in deciding), None)

    def _lies_here(self, row: Row) -> bool:
        if (review := self._reviewer.review) is None:
            return False
        box, mask = review.basis.axes.on_stack(row.outline)
        here = self._viewport.index - box[0].start
        return 0 <= here < len(mask) and bool(mask[here].any())

    def _aim_planes(self) -> None:
        """Three planes meet in the chosen row, if it is on the slice in view."""
        row = self.chosen
        if self._layout.value is Layout.PLANES and row and row.focus[0] == self._viewport.index:
            self._viewport.adjust(crosshair=row.focus[1:])

    def _on_slice(self, review: "Review", index: int, tissue: bool) -> np.ndarray:
        """One slice is far quicker to make than the volume, and every edit makes it anew."""
        if (index, tissue) not in self._slice_labels:
            if len(self._slice_labels) >= _MOST_SLICES_KEPT:
                self._slice_labels.clear()
            rows = sorted(self.rows, key=lambda row: row.counts)  # these lie on top
            outlines = {row.number: row.tissue if tissue else row.outline for row in rows}
            drawn = {number: outline for number, outline in outlines.items() if outline}
            self._slice_labels[index, tissue] = review.basis.axes.labels(index, drawn)
        return self._slice_labels[index, tissue]

    def _label_volume(self, review: "Review") -> PlacedVolume:
        numbers = {row.number for row in self.rows}
        listed = [item for item in review.items if item.number in numbers]
        return PlacedVolume(review.mask(listed), review.basis.stack.scan.affine, labels=True)

    def _rebuild(self) -> None:
        review, compared = self._reviewer.review, self._follow_up.compared
        sorting, with_doubtful = self.sortings[self.of_changes], self._display.value.doubtful
        built_from = (review, compared, self.of_changes, sorting, with_doubtful, self.only_disputed)
        if built_from == self._built_from:
            return
        self.changes = compared.items(review) if compared and review else None
        self._changes_by_number = {row_number(each): each for each in self.changes or ()}
        if self.of_changes:
            rows = [change_row(item) for item in self.changes or ()]
        else:
            rows = [lesion_row(item) for item in (review.items if review else ())]
        numbered_by = review and (review.basis.findings or review.basis.stack)
        if numbered_by is not self._numbered_by:  # the chosen numbers mean something else now
            self._numbered_by, self._chosen_number, self._also_chosen = numbered_by, None, frozenset()
            self.only_disputed = False
        self.disputed_count = sum(row.disputed for row in rows)
        self.only_disputed &= self.disputed_count > 0 and not self.of_changes
        self._built_from = (*built_from[:-1], self.only_disputed)
        rows.sort(key=lambda row: row.number)
        rows.sort(key=lambda row: row.cells[sorting.column].key, reverse=sorting.descending)
        rows.sort(key=lambda row: row.status is Look.DOUBTFUL)
        rows.sort(key=lambda row: not row.mass_like)
        if not with_doubtful:
            rows = [row for row in rows if not row.tucked_away or (self.only_disputed and row.disputed)]
        self.rows = tuple(rows)
        self._slice_labels, self._all_labels = {}, None
        self.changed.emit()
