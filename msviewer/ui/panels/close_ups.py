"""Under the image: the chosen lesion in every sequence, side by side."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from msviewer.imaging.planes import Grid, Sampler
from msviewer.review.terms import Trait
from msviewer.ui import theme
from msviewer.ui.state.events import Watched
from msviewer.ui.state.reviewing.close_ups import CloseUp, CloseUps
from msviewer.ui.state.reviewing.finding_list import FindingList
from msviewer.ui.state.reviewing.reviewer import Reviewer
from msviewer.ui.state.viewing.display import Display
from msviewer.ui.state.viewing.viewport import Viewport
from msviewer.ui.views.thumbnail import draw_thumbnail
from msviewer.ui.widgets import Line, column, refresh_on

_PICTURE, _GAP = 150, 4  # in pixels
_WORDS = {
    Trait.ENHANCING: {True: "enhancing", False: "no enhancement seen", None: "enhancement not assessed"},
    Trait.BLACK_HOLE: {True: "black hole", False: "no black hole", None: "black hole not assessed"},
}


class CloseUpStrip(QWidget):
    """A line on the lesion, over the pictures. They follow the slice on screen while the lesion is on it."""

    def __init__(
        self,
        close_ups: CloseUps,
        finding_list: FindingList,
        reviewer: Reviewer,
        viewport: Viewport,
        display: Watched[Display],
    ) -> None:
        super().__init__()
        self._close_ups, self._list, self._reviewer = close_ups, finding_list, reviewer
        self._viewport, self._display = viewport, display
        self.heading = Line()
        self.pictures = _Pictures(viewport, display)
        self.setLayout(column(self.heading, self.pictures, margin=_GAP, spacing=2))
        self.hide()
        refresh_on(self, self._refresh, close_ups.changed)
        events = finding_list.changed, viewport.changed, display.changed
        refresh_on(self, self._refresh, *events, while_=self.isVisible)

    def _refresh(self) -> None:
        if self.isHidden() == self._close_ups.shown:
            self.setVisible(self._close_ups.shown)
        row, review, others = self._list.chosen, self._reviewer.review, self._close_ups.images
        if not (self._close_ups.shown and review and row and row.is_lesion and others is not None):
            waiting = "Aligning the other sequences…" if others is None else ""
            self.heading.show_text(waiting or "Choose a lesion (N) to see it in every sequence.", theme.QUIET)
            self.pictures.show_lesion([], 0, None)
            return
        stack, item, view = review.basis.stack, review.item(row.number), self._viewport.view
        assert view is not None
        index = self._list.slice_of(row)
        grid = Grid.of(stack)
        own = Sampler(stack.pixels, stack.affine, grid)
        scan = CloseUp(str(review.basis.sequence), own, view.window, view.inverted != stack.scan.inverted)
        self.pictures.show_lesion(
            [scan, *others], index, review.basis.axes.labels(index, {1: row.outline}) > 0
        )
        said = ", ".join(words[item.shows(trait)] for trait, words in _WORDS.items())
        most = review.basis.t1.most_enhancing_slice(*review.basis.axes.on_stack(row.outline))
        elsewhere = (
            f". It enhances most on slice {most + 1}." if item.lesion.enhancing and most is not None else ""
        )
        self.heading.show_text(f"Lesion {row.number}, slice {index + 1}: {said}{elsewhere}")


class _Pictures(QWidget):
    """Squares in a row, each with its title. Only the first has the outline, which would hide a thin ring."""

    def __init__(self, viewport: Viewport, display: Watched[Display]) -> None:
        super().__init__()
        self._viewport, self._display = viewport, display
        self.images: list[CloseUp] = []
        self._index = 0
        self._mask: np.ndarray | None = None
        self.setFixedHeight(_PICTURE + self.fontMetrics().height())

    def show_lesion(self, images: list[CloseUp], index: int, mask: np.ndarray | None) -> None:
        """`mask` is the lesion's (row, column) outline on the slice `index`."""
        self.images, self._index, self._mask = images, index, mask
        self.setAccessibleName(", ".join(image.title for image in images))
        self.update()

    def frame(self, place: int) -> QRectF:
        """Where one picture lies."""
        size = min(_PICTURE, (self.width() + _GAP) / len(self.images) - _GAP)
        return QRectF(place * (size + _GAP), 0, size, size)

    def paintEvent(self, event: QPaintEvent) -> None:
        view, display = self._viewport.view, self._display.value
        if view is None or self._mask is None:
            return
        outline = QPen(QColor(theme.CHOSEN_FINDING), 1.0) if display.outlines and not display.bare else None
        with QPainter(self) as painter:
            painter.setFont(theme.font(0.9))
            for place, image in enumerate(self.images):
                frame = self.frame(place)
                painter.setPen(QColor(theme.QUIET))
                pixels = image.sampler.slice(self._index) if image.sampler else None
                if pixels is None or np.isnan(pixels[self._mask]).all():
                    why = "Not aligned" if pixels is None else "Not covered"
                    painter.drawText(frame, Qt.AlignmentFlag.AlignCenter, why)
                else:
                    own_view = replace(view, window=image.window, inverted=image.inverted)
                    pixels = np.nan_to_num(pixels, nan=image.window.low)
                    draw_thumbnail(painter, frame, pixels, own_view, self._mask, None if place else outline)
                title = painter.fontMetrics().elidedText(
                    image.title, Qt.TextElideMode.ElideRight, int(frame.width())
                )
                painter.drawText(
                    frame.adjusted(0, frame.height(), 0, self.height()), Qt.AlignmentFlag.AlignHCenter, title
                )
