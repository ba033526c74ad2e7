"""Every lesion as a thumbnail, in place of the image. The keys are those of the table."""

from dataclasses import replace

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QRectF, QSize, QStringListModel, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from msviewer.ui import theme
from msviewer.ui.panels.choosing import Choosing
from msviewer.ui.state.events import Watched
from msviewer.ui.state.reviewing.finding_list import FindingList
from msviewer.ui.state.reviewing.reviewer import Reviewer
from msviewer.ui.state.reviewing.rows import Look, Row, row_label
from msviewer.ui.state.reviewing.seen import Seen
from msviewer.ui.state.reviewing.sign_off import SignOff
from msviewer.ui.state.viewing.display import Display
from msviewer.ui.state.viewing.viewport import Viewport
from msviewer.ui.views.marks import LOOKS
from msviewer.ui.views.thumbnail import draw_thumbnail
from msviewer.ui.widgets import button, column, holding, label, refresh_on, row, shortened, tile_width
from msviewer.words import CTRL, counted

Index = QModelIndex | QPersistentModelIndex
_PICTURE, _BORDER = 112, 3  # in pixels
_CAPTION_SCALE = 0.9
_LEAST_IN_SIGHT = 0.7  # of a tile's height, for it to count as seen
_KEYS = f"K accepts, X rejects; Shift or {CTRL} chooses several; Enter opens one."


class _Tiles(QStyledItemDelegate):
    """Paints a row: its thumbnail, after the prior's while comparing, and a caption."""

    def __init__(
        self,
        view: QListView,
        finding_list: FindingList,
        reviewer: Reviewer,
        viewport: Viewport,
        display: Watched[Display],
        seen: Seen,
    ) -> None:
        super().__init__(view)
        self.rows: tuple[Row, ...] = ()
        self._view, self._list, self._reviewer = view, finding_list, reviewer
        self._viewport, self._display, self._seen = viewport, display, seen

    @property
    def _pictures(self) -> int:
        return 2 if self._list.of_changes else 1

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        usual = self._pictures * _PICTURE + 2 * _BORDER
        width = tile_width(self._view, len(self.rows), usual, self._height_at)
        return QSize(width, self._height_at(width))

    def _height_at(self, width: int) -> int:
        side = (width - 2 * _BORDER) // self._pictures
        return side + 2 * _BORDER + self._view.fontMetrics().height()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        tile, shown = option.rect, self.rows[index.row()]
        review, view, compared = self._reviewer.review, self._viewport.view, self._list.compared
        if not (review and view and shown in self._list.rows):  # the list is about to be filled anew
            return
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(tile, QColor(theme.SELECTED))
            painter.setPen(QPen(QColor(theme.CHOSEN_FINDING), 2))
            painter.drawRect(tile.adjusted(1, 1, -1, -1))

        stack, at = review.basis.stack, shown.focus[0]
        mask = review.basis.axes.labels(at, {1: shown.tissue or shown.outline}) > 0
        if not mask.any():
            mask[shown.focus[1:]] = True
        colour, style, _ = LOOKS[shown.look]
        outline = (
            QPen(QColor(colour), 1.0, style)
            if self._display.value.outlines and not self._display.value.bare
            else None
        )
        # An outline on the prior would hide whether anything was there.
        pictures = [(stack.pixels[at], outline)]
        if compared and self._list.of_changes:
            pictures.insert(0, (compared.comparison.aligned_prior[at], None))
        view = replace(view, inverted=view.inverted != stack.scan.inverted)
        side = (tile.width() - 2 * _BORDER) // self._pictures
        painter.setOpacity(0.35 if shown.status is Look.REJECTED else 1.0)
        for place, (pixels, pen) in enumerate(pictures):
            frame = QRectF(tile.left() + _BORDER + place * side, tile.top() + _BORDER, side - 1, side - 1)
            draw_thumbnail(painter, frame, pixels, view, mask, pen)
        painter.setOpacity(1.0)
        self._write_caption(painter, tile.adjusted(_BORDER, _BORDER + side, -_BORDER, 0), shown)

        if (tile & self._view.viewport().rect()).height() >= _LEAST_IN_SIGHT * tile.height():
            self._seen.note_rows([shown])

    def _write_caption(self, painter: QPainter, box: QRect, shown: Row) -> None:
        colour, _, sign = LOOKS[shown.status]
        painter.setFont(theme.font(_CAPTION_SCALE))
        painter.setPen(QColor(colour if sign else theme.TEXT))
        words = f"{row_label(shown.number)}{sign}  {shown.caption}"
        fitted = shortened(words, painter.fontMetrics(), box.width())
        painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, fitted)


class Gallery(QWidget):
    """A bar that says what is left to do, over the tiles."""

    def __init__(
        self,
        sign_off: SignOff,
        finding_list: FindingList,
        reviewer: Reviewer,
        viewport: Viewport,
        display: Watched[Display],
        seen: Seen,
    ) -> None:
        super().__init__()
        self._sign_off, self._list = sign_off, finding_list
        self.heading, self.keys = label(bold=True, wrap=True), label(tone="quiet", scale=0.92, wrap=True)
        self.finish = button(f"Accept the rest ({CTRL}+R)", sign_off.finish, primary=True)
        self.finish.setToolTip("Accepts what has been on screen, and marks the scan as reviewed.")
        self.tiles = QListView()
        self.tiles.setAccessibleName("Gallery of lesions")
        self.tiles.setFlow(QListView.Flow.LeftToRight)
        self.tiles.setWrapping(True)
        self.tiles.setResizeMode(QListView.ResizeMode.Adjust)
        self.tiles.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self._captions = QStringListModel(self)
        self.tiles.setModel(self._captions)
        self._painter = _Tiles(self.tiles, finding_list, reviewer, viewport, display, seen)
        self.tiles.setItemDelegate(self._painter)
        self.tiles.activated.connect(sign_off.close_gallery)
        self._choosing = Choosing(self.tiles, finding_list)
        self.setFocusProxy(self.tiles)

        words = column(self.heading, self.keys, spacing=1)
        bar = row(words, self.finish, button("Back (Esc)", sign_off.close_gallery), margin=6)
        bar.setStretchFactor(words, 1)
        self.setLayout(column(holding(bar, "bar"), self.tiles, spacing=0))
        events = sign_off.gallery.changed, finding_list.changed, viewport.changed, display.changed
        refresh_on(self, self._refresh, *events, while_=lambda: sign_off.gallery.value)

    def _refresh(self) -> None:
        rows = self._sign_off.gallery_rows
        if rows != self._painter.rows:
            scrolled = self.tiles.verticalScrollBar().value()
            self._painter.rows = rows
            self._captions.setStringList([f"{each.title}, {each.caption}, {each.status}" for each in rows])
            self.tiles.doItemsLayout()
            self.tiles.verticalScrollBar().setValue(scrolled)
        self._choosing.show(rows)
        self.tiles.viewport().update()

        left = sum(each.status is Look.PROPOSED for each in rows)
        if self._sign_off.shows_unseen:
            self.heading.setText(f"Not on screen until now: {counted(len(rows), 'lesion')}")
        else:
            self.heading.setText(f"{left} of {len(rows)} to check" if left else "Nothing is left to check")
        self.keys.setText(
            f"Prior on the left, current on the right. {_KEYS}" if self._list.of_changes else _KEYS
        )
