"""What is open, by patient, study and series, with a thumbnail and a verdict for each."""

from dataclasses import dataclass
from itertools import groupby
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtWidgets import QListView, QStyledItemDelegate, QStyleOptionViewItem

from msviewer.ui import theme
from msviewer.ui.state import captions
from msviewer.ui.state.library import Entry, patient_key, study_key
from msviewer.ui.state.session import Session
from msviewer.ui.widgets import plain_tooltip, refresh_on
from msviewer.words import counted

Index = QModelIndex | QPersistentModelIndex
_THUMBNAIL, _PAD = 56, 5


@dataclass(frozen=True)
class Heading:
    text: str
    is_patient: bool


def lines_of(entries: list[Entry], private: bool) -> list[Heading | Entry]:
    lines: list[Heading | Entry] = []
    for number, (key, of_patient) in enumerate(groupby(entries, patient_key), 1):
        own = list(of_patient)
        details = own[0].series.details
        name = " · ".join(dict.fromkeys(filter(None, (details.person, details.patient_id))))
        lines.append(
            Heading((f"Patient {number}" if private else name) if any(key) else "No patient named", True)
        )
        for study_number, (_, of_study) in enumerate(groupby(own, study_key), 1):
            series = list(of_study)
            details = series[0].series.details
            title = "" if private else " ".join(filter(None, (details.study_date, details.study_description)))
            if details.study_uid or any(key):
                lines.append(Heading(title or f"Study {study_number}", False))
            lines += series
    return lines


class _Lines(QAbstractListModel):
    def __init__(self, session: Session, parent: QListView) -> None:
        super().__init__(parent)
        self._session = session
        self.lines: list[Heading | Entry] = []

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.lines)

    def flags(self, index: Index) -> Qt.ItemFlag:
        is_entry = index.isValid() and isinstance(self.lines[index.row()], Entry)
        return (
            Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable if is_entry else Qt.ItemFlag.NoItemFlags
        )

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole):
            return None
        line = self.lines[index.row()]
        text = line.text if isinstance(line, Heading) else "\n".join(self.words(line))
        return text if role == Qt.ItemDataRole.DisplayRole else plain_tooltip(text)

    def words(self, entry: Entry) -> tuple[str, str, str]:
        private, details = self._session.private.value, entry.series.details
        size = counted(entry.series.slice_count, "slice")
        nameless = not (private or details.series_uid or captions.is_sample(entry))
        summary = entry.corrected or entry.summary
        verdict = summary.text if summary else ""
        return (
            captions.scan_title(entry, private),
            captions.folder_name(entry) if nameless else size,
            "Loading…" if entry is self._session.library.wanted else verdict,
        )


class _Painter(QStyledItemDelegate):
    def __init__(self, session: Session, model: _Lines) -> None:
        super().__init__(model)
        self._session, self._model = session, model

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        line, text = self._model.lines[index.row()], option.fontMetrics.height()
        if isinstance(line, Heading):
            return QSize(0, text + (12 if line.is_patient else 4))
        return QSize(0, max(_THUMBNAIL, 3 * text) + 2 * _PAD)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        line, area = self._model.lines[index.row()], option.rect.adjusted(_PAD + 3, _PAD, -_PAD, -_PAD)
        if isinstance(line, Heading):
            area = QRect(area.left(), option.rect.top(), area.width(), option.rect.height() - 2)
            _write(painter, area, line.text, theme.TEXT if line.is_patient else theme.QUIET, line.is_patient)
            return
        if (current := self._session.library.current) and current.entry is line:
            painter.fillRect(option.rect, QColor(theme.SELECTED))
        self._paint_thumbnail(painter, QRect(area.left(), area.top(), _THUMBNAIL, _THUMBNAIL), line)
        flagged = bool((summary := line.corrected or line.summary) and summary.flagged)
        tones = (theme.TEXT, theme.QUIET, theme.FINDING if flagged else theme.TEXT)
        words = QRect(
            area.left() + _THUMBNAIL + 8, area.top(), area.width() - _THUMBNAIL - 8, area.height() // 3
        )
        for place, (text, tone) in enumerate(zip(self._model.words(line), tones, strict=True)):
            _write(painter, words.translated(0, place * words.height()), text, tone)

    def _paint_thumbnail(self, painter: QPainter, square: QRect, entry: Entry) -> None:
        painter.fillRect(square, Qt.GlobalColor.black)
        if (pixels := self._session.thumbnails.of(entry)) is not None:
            rows, columns = pixels.shape
            image = QImage(pixels.data, columns, rows, columns, QImage.Format.Format_Grayscale8)
            fitted = QRect(
                square.topLeft(), image.size().scaled(square.size(), Qt.AspectRatioMode.KeepAspectRatio)
            )
            fitted.moveCenter(square.center())
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(fitted, image)


def _write(painter: QPainter, area: QRect, text: str, colour: str, bold: bool = False) -> None:
    painter.setFont(theme.font(bold=bold))
    painter.setPen(QColor(colour))
    fitted = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, area.width())
    painter.drawText(area, Qt.AlignmentFlag.AlignBottom, fitted)


class ScanList(QListView):
    """The highlight is on the scan that is on screen, not on one that is still loading."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._following = session, False
        self._model = _Lines(session, self)
        self.setModel(self._model)
        self.setItemDelegate(_Painter(session, self._model))
        self.setAccessibleName("Open scans")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setMinimumWidth(150)
        self.selectionModel().currentChanged.connect(self._show_line)
        library = session.library
        refresh_on(self, self._rebuild, library.entries_changed, session.private.changed)
        refresh_on(self, self._follow, library.changed, session.thumbnails.changed)

    def _rebuild(self) -> None:
        self._model.beginResetModel()
        self._model.lines = lines_of(self._session.library.entries, self._session.private.value)
        self._model.endResetModel()
        self._follow()

    def _follow(self) -> None:
        chosen, lines = self._session.library.chosen, self._model.lines
        if chosen in lines and (place := lines.index(chosen)) != self.currentIndex().row():
            self._following = True
            self.setCurrentIndex(self._model.index(place))
            self._following = False
        self.viewport().update()

    def _show_line(self, index: QModelIndex) -> None:
        line = self._model.lines[index.row()] if index.isValid() else None
        if isinstance(line, Entry) and not self._following and line is not self._session.library.chosen:
            self._session.library.show(line)
