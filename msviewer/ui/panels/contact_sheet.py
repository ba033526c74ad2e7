"""Every lone slice with its outlines and votes, in place of the image. Import it late: it needs `export`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter
from PySide6.QtWidgets import (
    QFileDialog,
    QListView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from msviewer.export.contact_sheet import SheetItem, draw_tile, sheet_csv, sheet_pdf, tally
from msviewer.export.files import save
from msviewer.export.pdf import start_qt
from msviewer.export.sections import ExportError
from msviewer.methods.reading import VOTER_TITLES
from msviewer.scans.captures import PaneSeries
from msviewer.ui import theme
from msviewer.ui.state.analysing.analyst import Analyst
from msviewer.ui.state.analysing.contact_sheet import ContactSheet, Order
from msviewer.ui.state.analysing.votes import percent, sees_lesion
from msviewer.ui.state.events import Watched
from msviewer.ui.state.opening import titles
from msviewer.ui.state.opening.entries import Entry
from msviewer.ui.state.worker import Worker
from msviewer.ui.widgets import (
    Choice,
    Line,
    button,
    column,
    holding,
    label,
    plain_tooltip,
    refresh_on,
    row,
    tile_width,
)
from msviewer.words import counted

Index = QModelIndex | QPersistentModelIndex
_BORDER = 6  # in pixels
_WIDTH_IN_LINES = 14
_CAPTION_LINES = 5
_SMALL = 0.88


def _item_of(entry: Entry, private: bool) -> SheetItem:
    summary = entry.summary
    return SheetItem(
        title=titles.scan_title(entry, private),
        source="" if private else entry.series.source,
        patient="" if private else " · ".join(titles.patient_lines(entry, private)),
        outcome=_outcome(entry),
        review=entry.corrected.text if entry.corrected else "",
        tile=summary.tile if summary else None,
    )


class _Slices(QAbstractListModel):
    """The sheet's entries, as Qt asks for them."""

    def __init__(self, private: Watched[bool], parent: QWidget) -> None:
        super().__init__(parent)
        self.entries: list[Entry] = []
        self.private = private

    def set_entries(self, entries: list[Entry]) -> None:
        self.beginResetModel()
        self.entries = entries
        self.endResetModel()

    def item(self, index: Index) -> SheetItem:
        return _item_of(self.entries[index.row()], self.private.value)

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.entries)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole):
            return None
        item = self.item(index)
        votes = ", ".join(_vote_words(voter, vote) for voter, vote in item.votes.items())
        review, notes = item.review and f"Reader: {item.review}", item.notes(self.private.value)
        lines = (item.title, item.patient, item.source, item.outcome, review, votes, item.reason, notes)
        text = "\n".join(filter(None, lines))
        return text if role == Qt.ItemDataRole.DisplayRole else plain_tooltip(text)


def _vote_words(voter: str, vote: float) -> str:
    return f"{VOTER_TITLES[voter]} {percent(vote)}%"


class _Painter(QStyledItemDelegate):
    """Draws a slice over its name, its patient, its verdict, and its votes or the reason why it has none."""

    def __init__(self, view: QListView, slices: _Slices) -> None:
        super().__init__(view)
        self._view, self._slices = view, slices

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        line = option.fontMetrics.height()
        caption = _CAPTION_LINES * line
        width = tile_width(
            self._view, self._slices.rowCount(), _WIDTH_IN_LINES * line, lambda side: side + caption
        )
        return QSize(width, width + caption)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        item, area = self._slices.item(index), option.rect.adjusted(_BORDER, _BORDER, -_BORDER, 0)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, QColor(theme.SELECTED))
        picture = QRectF(area.left(), area.top(), area.width(), area.width())
        draw_tile(painter, picture, item.tile, self._slices.private.value, line_width=1.2)

        line = QRect(area.left(), area.top() + area.width() + 3, area.width(), option.fontMetrics.height())
        outcome = f"{item.outcome} · Reader: {item.review}" if item.review else item.outcome
        for name in filter(None, (item.title, item.patient)):
            _write(painter, line, name, theme.QUIET)
            line.translate(0, line.height())
        _write(painter, line, outcome, theme.FINDING if item.is_flagged else theme.TEXT, bold=True)
        line.translate(0, line.height())
        line.setBottom(area.bottom())
        painter.setFont(theme.font(_SMALL))
        if item.votes:
            self._write_votes(painter, line, item.votes)
        else:
            painter.setPen(QColor(theme.QUIET))
            line.setHeight(2 * painter.fontMetrics().lineSpacing())
            fitted = painter.fontMetrics().elidedText(
                item.reason, Qt.TextElideMode.ElideRight, round(1.7 * line.width())
            )
            painter.drawText(line, Qt.TextFlag.TextWordWrap, fitted)

    def _write_votes(self, painter: QPainter, area: QRect, votes: dict[str, float]) -> None:
        cell = QRect(area.left(), area.top(), area.width() // len(votes), area.height())
        for voter, vote in votes.items():
            painter.setPen(QColor(theme.FINDING if sees_lesion(vote) else theme.QUIET))
            painter.drawText(cell, Qt.AlignmentFlag.AlignTop, f"{VOTER_TITLES[voter]}\n{percent(vote)}%")
            cell.translate(cell.width(), 0)


def _write(painter: QPainter, area: QRect, text: str, colour: str, bold: bool = False) -> None:
    font = theme.font(bold=bold)
    painter.setFont(font)
    painter.setPen(QColor(colour))
    painter.drawText(area, QFontMetrics(font).elidedText(text, Qt.TextElideMode.ElideMiddle, area.width()))


class SheetPage(QWidget):
    """A bar with the count, the order and the two exports, over the tiles."""

    def __init__(self, sheet: ContactSheet, analyst: Analyst, private: Watched[bool], worker: Worker) -> None:
        super().__init__()
        self._sheet, self._analyst, self._private, self._worker = sheet, analyst, private, worker
        self.heading, self.message = Line(bold=True), Line(scale=0.92)
        self.order = Choice("Order", {str(order): order for order in Order}, sheet.order.set)
        self.exports = {
            kind: button(f"Save {kind.upper()}…", partial(self._ask_where, kind)) for kind in ("pdf", "csv")
        }
        self.tiles = QListView()
        self.tiles.setAccessibleName("Contact sheet")
        self.tiles.setViewMode(QListView.ViewMode.IconMode)
        self.tiles.setMovement(QListView.Movement.Static)
        self.tiles.setResizeMode(QListView.ResizeMode.Adjust)
        self.tiles.setUniformItemSizes(True)
        self.tiles.setSelectionRectVisible(False)
        self._slices = _Slices(private, self)
        self.tiles.setModel(self._slices)
        self.tiles.setItemDelegate(_Painter(self.tiles, self._slices))
        self.tiles.activated.connect(lambda index: sheet.read(self._slices.entries[index.row()]))
        self.setFocusProxy(self.tiles)

        words = column(self.heading, self.message, spacing=1)
        back = button("Back (Esc)", sheet.close)
        bar = row(words, label("Sort by", "quiet"), self.order, *self.exports.values(), back, margin=8)
        bar.setStretchFactor(words, 1)
        self.setLayout(column(holding(bar, "bar"), self.tiles, spacing=0))
        refresh_on(self, self._refresh, sheet.changed, private.changed, while_=lambda: sheet.shown.value)
        refresh_on(self, self._show_usage, sheet.shown.changed)

    def save_to(self, path: Path, kind: str) -> None:
        """Write the sheet in its present order, as "pdf" or "csv"."""
        entries, private = self._sheet.slices, self._private.value
        items = [_item_of(entry, private) for entry in entries]
        inputs = [file.path for entry in entries for file in entry.series.files]
        start_qt()  # which loads the font, on this thread
        make: Callable[[], bytes] = partial(sheet_csv, items, private)
        if kind == "pdf":
            make = partial(sheet_pdf, items, Path(self._analyst.model_name).name, private)

        def write(progress: object) -> None:
            if path.exists() and any(each.exists() and path.samefile(each) for each in inputs):
                raise ExportError("That file is one of the slices, and is never written to.")
            save({path: make()}, [], overwrite=True)  # the dialog has asked

        self.message.show_text("Saving…", theme.QUIET)
        self._worker.submit(write, lambda _: self.message.show_text("Saved.", theme.ACCEPTED), self._fail)

    def _ask_where(self, kind: str) -> None:
        dialog = QFileDialog(
            self, "Save the contact sheet", f"contact-sheet.{kind}", f"{kind.upper()} (*.{kind})"
        )
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(kind)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.fileSelected.connect(lambda name: self.save_to(Path(name), kind))
        dialog.open()

    def _fail(self, error: Exception) -> None:
        if not isinstance(error, ExportError):
            self._show_usage()
            raise error
        self.message.show_text(str(error), theme.WARNING)

    def _show_usage(self) -> None:
        self.message.show_text(
            "The model's own outlines and votes. Double click or Enter opens a slice.", theme.QUIET
        )

    def _refresh(self) -> None:
        entries = self._sheet.slices
        if entries != self._slices.entries:
            current, scroll_bar = self.tiles.currentIndex(), self.tiles.verticalScrollBar()
            chosen = self._slices.entries[current.row()] if current.isValid() else None
            scrolled = scroll_bar.value()
            self._slices.set_entries(entries)
            if chosen in entries:
                self.tiles.setCurrentIndex(self._slices.index(entries.index(chosen)))
            self.tiles.doItemsLayout()
            scroll_bar.setValue(scrolled)
        self.tiles.viewport().update()
        self.order.show_value(self._sheet.order.value)
        self.heading.show_text(_heading(entries))


def _outcome(entry: Entry) -> str:
    return entry.summary.text if entry.summary else "Not judged yet"


def _heading(entries: list[Entry]) -> str:
    counts = tally([_outcome(entry) for entry in entries])
    panes = (entry.series for entry in entries if isinstance(entry.series, PaneSeries))
    captures = {each.whole: each.pane.capture for each in panes}
    thumbnails = sum(len(capture.thumbnails) for capture in captures.values())
    return f"{counts}. Passed over: {counted(thumbnails, 'small image')}" if thumbnails else counts
