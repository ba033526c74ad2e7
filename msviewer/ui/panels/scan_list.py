"""What is open, by patient, study and series, with a thumbnail and a verdict for each."""

from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtWidgets import QListView, QStyledItemDelegate, QStyleOptionViewItem

from msviewer.ui import theme
from msviewer.ui.state.events import Watched
from msviewer.ui.state.opening import titles
from msviewer.ui.state.opening.entries import Entries, Entry
from msviewer.ui.state.opening.library import Library
from msviewer.ui.state.opening.thumbnails import Thumbnails
from msviewer.ui.widgets import plain_tooltip, refresh_on, shortened
from msviewer.words import counted

Index = QModelIndex | QPersistentModelIndex
_THUMBNAIL, _PAD = 56, 5


@dataclass(frozen=True)
class Heading:
    """A patient's or a study's line."""

    text: str
    is_patient: bool


_NO_ONE = Heading("No patient named", is_patient=True)


def lines_of(entries: Entries, private: bool) -> list[Heading | Entry]:
    """The list from top to bottom. Files that name no one share one heading."""
    lines: list[Heading | Entry] = []
    last_heading = None
    for place, patient in enumerate(entries.patients, 1):
        details = patient.details
        name = " · ".join(dict.fromkeys(filter(None, (details.person, details.patient_id))))
        if name:
            last_heading = Heading(f"Patient {place}" if private else name, is_patient=True)
            lines.append(last_heading)
        elif last_heading is not _NO_ONE:
            last_heading = _NO_ONE
            lines.append(last_heading)
        for study_place, study in enumerate(patient.studies, 1):
            title = "" if private else f"{study.date} {study.details.study_description}".strip()
            if study.is_dicom:
                lines.append(Heading(title or f"Study {study_place}", is_patient=False))
            lines += map(entries.of, study.series)
    return lines


class _Lines(QAbstractListModel):
    """The list's headings and entries, as Qt asks for them."""

    def __init__(self, entries: Entries, library: Library, private: Watched[bool], parent: QListView) -> None:
        super().__init__(parent)
        self._entries, self._library, self._private = entries, library, private
        self.lines: list[Heading | Entry] = []

    def rebuild(self) -> None:
        self.beginResetModel()
        self.lines = lines_of(self._entries, self._private.value)
        self.endResetModel()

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
        if isinstance(line, Heading):
            text = line.text
        else:
            text = "\n".join(filter(None, (*self.words(line), self._why_passed_over(line))))
        return text if role == Qt.ItemDataRole.DisplayRole else plain_tooltip(text)

    def words(self, entry: Entry) -> tuple[str, str, str]:
        """An entry's three lines: its name, its size or folder, and what became of it."""
        private = self._private.value
        needs_folder = not (private or entry.series.details.series_uid or titles.is_sample(entry))
        second = titles.folder_name(entry) if needs_folder else counted(entry.series.slice_count, "slice")
        return titles.scan_title(entry, private), second, self._outcome(entry)

    def _outcome(self, entry: Entry) -> str:
        if entry is self._library.wanted:
            return "Loading…"
        if summary := entry.corrected or entry.summary:
            return summary.text
        return "Not searched for lesions" if self._why_passed_over(entry) else ""

    def _why_passed_over(self, entry: Entry) -> str:
        if entry.summary or entry.corrected:
            return ""
        choice = self._entries.choice_in(self._entries.study_of(entry))
        return next((each.why for each in choice.passed_over if each.series is entry.series), "")


class _Painter(QStyledItemDelegate):
    """Draws a heading, or an entry with its thumbnail."""

    def __init__(self, model: _Lines, library: Library, thumbnails: Thumbnails) -> None:
        super().__init__(model)
        self._model, self._library, self._thumbnails = model, library, thumbnails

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
        if (current := self._library.current) and current.entry is line:
            painter.fillRect(option.rect, QColor(theme.SELECTED))
        self._paint_thumbnail(painter, QRect(area.left(), area.top(), _THUMBNAIL, _THUMBNAIL), line)
        summary = line.corrected or line.summary
        outcome_tone = theme.QUIET if summary is None else theme.FINDING if summary.flagged else theme.TEXT
        tones = (theme.TEXT, theme.QUIET, outcome_tone)
        words = QRect(
            area.left() + _THUMBNAIL + 8, area.top(), area.width() - _THUMBNAIL - 8, area.height() // 3
        )
        name, second, outcome = self._model.words(line)
        outcome = shortened(outcome, option.fontMetrics, words.width())  # names keep their ends instead
        for place, (text, tone) in enumerate(zip((name, second, outcome), tones, strict=True)):
            _write(painter, words.translated(0, place * words.height()), text, tone)

    def _paint_thumbnail(self, painter: QPainter, square: QRect, entry: Entry) -> None:
        painter.fillRect(square, Qt.GlobalColor.black)
        if (pixels := self._thumbnails.of(entry)) is not None:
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
    """The list. The highlight is on the scan that is on screen, not on one that is still loading."""

    def __init__(
        self, entries: Entries, library: Library, thumbnails: Thumbnails, private: Watched[bool]
    ) -> None:
        super().__init__()
        self._library, self._following = library, False
        self._model = _Lines(entries, library, private, self)
        self.setModel(self._model)
        self.setItemDelegate(_Painter(self._model, library, thumbnails))
        self.setAccessibleName("Open scans")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setMinimumWidth(150)
        self.selectionModel().currentChanged.connect(self._show_line)
        refresh_on(self, self._rebuild, entries.changed, private.changed)
        refresh_on(self, self._follow, library.changed, entries.choice_changed, thumbnails.changed)

    def _rebuild(self) -> None:
        self._model.rebuild()
        self._follow()

    def _follow(self) -> None:
        chosen, lines = self._library.chosen, self._model.lines
        if chosen in lines and (place := lines.index(chosen)) != self.currentIndex().row():
            self._following = True
            self.setCurrentIndex(self._model.index(place))
            self._following = False
        self.viewport().update()

    def _show_line(self, index: QModelIndex) -> None:
        line = self._model.lines[index.row()] if index.isValid() else None
        if isinstance(line, Entry) and not self._following and line is not self._library.chosen:
            self._library.show(line)
