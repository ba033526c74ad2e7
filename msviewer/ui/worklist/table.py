"""The table of the worklist's studies."""

import sys
from collections.abc import Callable
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from msviewer.ui import theme
from msviewer.ui.state.worklist.study_list import StudyList
from msviewer.ui.widgets import plain_tooltip
from msviewer.words import UNKNOWN
from msviewer.worklist.rows import Order, Row, StudyStatus

_Index = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole
_ARROWS = {False: " ▴", True: " ▾"}
_ANSWERED = {
    int(role)
    for role in (_Role.DisplayRole, _Role.ToolTipRole, _Role.ForegroundRole, _Role.TextAlignmentRole)
}
_ALIGNMENTS = {
    False: Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter,
    True: Qt.AlignmentFlag.AlignCenter,
}
_STATUS_COLOURS = {
    StudyStatus.WAITING: theme.QUIET,
    StudyStatus.IN_REVIEW: theme.ACCENT,
    StudyStatus.SIGNED: theme.ACCEPTED,
    StudyStatus.FAILED: theme.REJECTED,
    StudyStatus.MISSING: theme.WARNING,
}


class _Column(NamedTuple):
    title: str
    order: Order | None
    letters: int  # its width
    text: Callable[[Row], str]
    is_count: bool = False


def _count(count: int | None) -> str:
    return UNKNOWN if count is None else f"{count:,}"


_COLUMNS = (
    _Column("Patient", Order.PATIENT, 28, lambda row: row.title),
    _Column("ID", Order.ID, 15, lambda row: row.patient_id),
    _Column("Date", Order.DATE, 13, lambda row: row.date),
    _Column("Study", Order.STUDY, 22, lambda row: row.description),
    _Column("Prior", Order.PRIOR, 13, lambda row: row.prior_date),
    _Column("Status", Order.STATUS, 12, lambda row: row.status.capitalize()),
    _Column("Lesions", Order.LESIONS, 11, lambda row: _count(row.lesions), is_count=True),
    _Column("New", Order.NEW, 9, lambda row: _count(row.new_lesions), is_count=True),
    _Column("Notes", None, 0, lambda row: row.notes),
)


def without_details(row: Row) -> Row:
    """The row as it is shown while patient details are hidden."""
    return row._replace(
        patient_name=f"Study {row.id}",
        patient_id="",
        date="",
        description="",
        accession="",
        source="",
        prior_date="Yes" if row.prior else "",
        reason="The reason is hidden with patient details."
        if row.status is StudyStatus.FAILED
        else row.reason,
    )


class _Rows(QAbstractTableModel):
    """Cells are worded only as they come into view."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[Row] = []
        self.private = False
        self.sorted_by = Order.DATE, True

    def rowCount(self, parent: _Index | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: _Index | None = None) -> int:
        return len(_COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if orientation is Qt.Orientation.Horizontal and role == _Role.DisplayRole:
            column, (order, descending) = _COLUMNS[section], self.sorted_by
            return column.title + (_ARROWS[descending] if column.order is order else "")
        if orientation is Qt.Orientation.Horizontal and role == _Role.TextAlignmentRole:
            return _ALIGNMENTS[_COLUMNS[section].is_count]
        return None

    def data(self, index: _Index, role: int = _Role.DisplayRole) -> Any:
        if role not in _ANSWERED:  # half of what is asked for each painted cell
            return None
        row, column = self.rows[index.row()], _COLUMNS[index.column()]
        if role in (_Role.DisplayRole, _Role.ToolTipRole):
            text = column.text(without_details(row) if self.private else row)
            return text if role == _Role.DisplayRole else plain_tooltip(text)
        if role == _Role.ForegroundRole:
            return QColor(_colour(row, column))
        return _ALIGNMENTS[column.is_count]


def _colour(row: Row, column: _Column) -> str:
    if column.order is Order.STATUS:
        return _STATUS_COLOURS.get(row.status, theme.TEXT)
    if column.order is Order.NEW and row.new_lesions:
        return theme.FINDING
    if column.order is None and row.alerts:
        return theme.WARNING
    return theme.TEXT if row.unread else theme.QUIET


class WorklistTable(QTableView):
    """The chosen row stays with its study, however the rows around it change."""

    chosen_changed = Signal()
    opened = Signal()
    deleted = Signal()

    def __init__(self, studies: StudyList) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setTabKeyNavigation(False)
        self._studies, self._rows = studies, _Rows()
        self.setModel(self._rows)
        self.setAccessibleName("Worklist")
        self.setStyleSheet(f"QTableView {{ border: 1px solid {theme.LINE}; outline: 0; }}")
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(round(1.7 * self.fontMetrics().height()))
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setStretchLastSection(True)
        for place, column in enumerate(_COLUMNS[:-1]):
            header.resizeSection(place, column.letters * self.fontMetrics().horizontalAdvance("0"))
        header.sectionClicked.connect(self._sort_by)
        self.selectionModel().currentRowChanged.connect(self.chosen_changed)
        self.doubleClicked.connect(self.opened)

    @property
    def chosen(self) -> Row | None:
        place = self.currentIndex().row()
        return self._rows.rows[place] if place >= 0 else None

    def show_rows(self, private: bool) -> None:
        """Bring it into line with the list."""
        studies, model = self._studies, self._rows
        model.sorted_by = studies.order, studies.descending
        self.horizontalHeader().viewport().update()
        if (studies.shown, private) == (model.rows, model.private):
            return
        chosen, scrolled = self.chosen, self.verticalScrollBar().value()
        model.beginResetModel()
        model.rows, model.private = studies.shown, private
        model.endResetModel()
        self.choose(chosen.id if chosen else None)
        self.verticalScrollBar().setValue(scrolled)

    def choose(self, number: int | None) -> None:
        """That study's row or, if it is not shown, the first."""
        place = next((place for place, row in enumerate(self._rows.rows) if row.id == number), 0)
        self.setCurrentIndex(self._rows.index(place, 0))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Up: 0, Qt.Key.Key_Down: 0}.get(
            Qt.Key(event.key())
        )
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.opened.emit()
        elif event.key() == Qt.Key.Key_Delete or _is_delete_on_a_mac(event):
            self.deleted.emit()
        elif step is not None and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._sort_by(
                ([column.order for column in _COLUMNS].index(self._studies.order) + step)
                % (len(_COLUMNS) - 1)
            )
        elif event.key() in (Qt.Key.Key_Home, Qt.Key.Key_End):
            self.selectRow(0 if event.key() == Qt.Key.Key_Home else self._rows.rowCount() - 1)
        else:
            super().keyPressEvent(event)

    def _sort_by(self, place: int) -> None:
        if order := _COLUMNS[place].order:
            self._studies.sort(order)
        self.show_rows(self._rows.private)
        self.scrollToTop()
        self.choose(None)


def _is_delete_on_a_mac(event: QKeyEvent) -> bool:
    return sys.platform == "darwin" and event.key() == Qt.Key.Key_Backspace
