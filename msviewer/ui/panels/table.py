"""The table of lesions or of changes."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor, QFontMetrics, QKeyEvent
from PySide6.QtWidgets import QHeaderView, QTreeView, QWidget

from msviewer.ui import theme
from msviewer.ui.panels.choosing import Choosing
from msviewer.ui.state.analysing.votes import sees_lesion
from msviewer.ui.state.reviewing.finding_list import FindingList
from msviewer.ui.state.reviewing.rows import CHANGE_COLUMNS, LESION_COLUMNS, Column, Content, Look, Row
from msviewer.ui.widgets import plain_tooltip, refresh_on

Index = QModelIndex | QPersistentModelIndex
_Role, _Align = Qt.ItemDataRole, Qt.AlignmentFlag
_HEADING_SCALE = 0.9
_ALIGNMENTS = {
    Content.TEXT: _Align.AlignLeft,
    Content.SIGN: _Align.AlignHCenter,
    Content.DECISION: _Align.AlignHCenter,
}


class _Rows(QAbstractTableModel):
    """The table's cells, as Qt asks for them."""

    def __init__(self, columns: Sequence[Column], parent: QWidget) -> None:
        super().__init__(parent)
        self.columns = columns
        self.rows: tuple[Row, ...] = ()

    def fill(self, rows: tuple[Row, ...]) -> None:
        self.beginResetModel()
        self.rows = rows
        self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return 0 if parent and parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        column = self.columns[section]
        return {
            _Role.DisplayRole: column.title,
            _Role.ToolTipRole: column.meaning,
            _Role.FontRole: theme.font(_HEADING_SCALE),
            _Role.TextAlignmentRole: _alignment(column),
        }.get(_Role(role))

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        row, column = self.rows[index.row()], self.columns[index.column()]
        if role == _Role.DisplayRole:
            return row.cells[index.column()].text
        if role == _Role.TextAlignmentRole:
            return _alignment(column)
        if role == _Role.ForegroundRole:
            return QColor(_colour(row, column, row.cells[index.column()].key))
        if role == _Role.FontRole and row.status is Look.REJECTED and column.content is not Content.DECISION:
            font = theme.font()
            font.setStrikeOut(True)
            return font
        if role == _Role.FontRole and row.disputed and column.content is Content.VOTE:
            font = theme.font(bold=True)
            font.setUnderline(True)
            return font
        if role == _Role.ToolTipRole:
            dispute = "ANFIS and the HMM disagree" if row.disputed else ""
            return plain_tooltip("\n".join(filter(None, (f"{row.title}: {row.story}", dispute, row.note))))
        return None


def _alignment(column: Column) -> Qt.AlignmentFlag:
    return _ALIGNMENTS.get(column.content, _Align.AlignRight) | _Align.AlignVCenter


def _colour(row: Row, column: Column, value: Any) -> str:
    if column.content is Content.DECISION:
        return {Look.ACCEPTED: theme.ACCEPTED, Look.REJECTED: theme.REJECTED}.get(row.status, theme.TEXT)
    if row.status is Look.REJECTED:
        return theme.QUIET
    if column.content is Content.VOTE:
        return theme.FINDING if sees_lesion(value) else theme.QUIET
    if row.status is Look.DOUBTFUL:
        return theme.DOUBTFUL
    if row.look is Look.STABLE and not row.mass_like:
        return theme.QUIET
    return theme.WARNING if row.mass_like else theme.TEXT


class FindingTable(QTreeView):
    """The lesions or the changes. It is empty while the list holds rows of the other kind."""

    def __init__(self, finding_list: FindingList, of_changes: bool) -> None:
        super().__init__(rootIsDecorated=False, uniformRowHeights=True, allColumnsShowFocus=True)
        self._list, self._of_changes = finding_list, of_changes
        self._rows = _Rows(CHANGE_COLUMNS if of_changes else LESION_COLUMNS, self)
        self.setModel(self._rows)
        self.setAccessibleName("Changes" if of_changes else "Lesions")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        header = self.header()
        header.setStretchLastSection(False)
        header.setSectionsClickable(True)
        header.setSectionsMovable(False)
        header.setSortIndicator(finding_list.sortings[of_changes].column, Qt.SortOrder.AscendingOrder)
        header.setMinimumSectionSize(20)
        for place, column in enumerate(self._rows.columns):
            metrics = QFontMetrics(theme.font(_HEADING_SCALE if column.widest == column.title else 1))
            header.resizeSection(place, metrics.horizontalAdvance(column.widest) + 8)
            if not column.widest:
                header.setSectionResizeMode(place, QHeaderView.ResizeMode.Stretch)
        header.sortIndicatorChanged.connect(
            lambda place, order: finding_list.sort(place, order == Qt.SortOrder.DescendingOrder)
        )
        self._choosing = Choosing(self, finding_list)
        refresh_on(self, self._refresh, finding_list.changed)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Ctrl and an arrow do what a click on a heading does: sideways the column, up and down the order."""
        header, key = self.header(), event.keyCombination().key()
        column, order = header.sortIndicatorSection(), header.sortIndicatorOrder()
        sortings = {
            Qt.Key.Key_Left: ((column - 1) % header.count(), order),
            Qt.Key.Key_Right: ((column + 1) % header.count(), order),
            Qt.Key.Key_Up: (column, Qt.SortOrder.AscendingOrder),
            Qt.Key.Key_Down: (column, Qt.SortOrder.DescendingOrder),
        }
        if key in sortings and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            header.setSortIndicator(*sortings[key])
        else:
            super().keyPressEvent(event)

    def _refresh(self) -> None:
        rows = self._list.listed if self._list.of_changes == self._of_changes else ()
        if rows != self._rows.rows:
            scrolled = self.verticalScrollBar().value()
            self._rows.fill(rows)
            self.doItemsLayout()
            self.verticalScrollBar().setValue(scrolled)
        self._choosing.show(rows)
