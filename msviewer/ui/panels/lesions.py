"""Totals by location, and the table of lesions."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QCheckBox, QGridLayout, QHeaderView, QTreeView, QWidget

from msviewer.lesions.findings import Lesion, Location, Total, total
from msviewer.ui import theme
from msviewer.ui.state.session import Session
from msviewer.ui.state.votes import VOTER_TITLES, counted, percent, sees_lesion
from msviewer.ui.widgets import column, holding, label, refresh_on, row

Index = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole
_HEADINGS = {
    "#": "Number",
    "Side": "The patient's side",
    "Location": "By the McDonald definitions",
    "mm³": "Volume",
    "mm": "Longest diameter",
    **{title: f"{title}: probability that it is a lesion, in per cent" for title in VOTER_TITLES.values()},
}
_SIDE, _LOCATION, _FIRST_VOTE = 1, 2, 5
_UNKNOWN = "\N{EN DASH}"
_SIDE_LETTERS = {"left": "L", "right": "R", "midline": "Mid", None: _UNKNOWN}


def _sort_keys(lesion: Lesion) -> tuple[Any, ...]:
    votes = (lesion.votes.get(voter, 0.0) for voter in VOTER_TITLES)
    return (
        lesion.id,
        lesion.side or "",
        lesion.location,
        lesion.volume_mm3 or 0,
        lesion.longest_mm or 0,
        *votes,
    )


def _cells(lesion: Lesion) -> tuple[str, ...]:
    return (
        str(lesion.id),
        _SIDE_LETTERS[lesion.side],
        lesion.location.capitalize(),
        _UNKNOWN if lesion.volume_mm3 is None else f"{lesion.volume_mm3:.0f}",
        _UNKNOWN if lesion.longest_mm is None else f"{lesion.longest_mm:.1f}",
        *(str(percent(lesion.votes[voter])) if voter in lesion.votes else _UNKNOWN for voter in VOTER_TITLES),
    )


def _millilitres(amount: Total) -> str:
    return "" if amount.volume_mm3 is None or not amount.count else f"{amount.volume_mm3 / 1000:.2f} ml"


class _Rows(QAbstractTableModel):
    """Doubtful proposals stay below the lesions in every order."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.rows: list[Lesion] = []
        self.doubtful: tuple[Lesion, ...] = ()
        self._column, self._descending = 0, False

    def fill(self, lesions: tuple[Lesion, ...], doubtful: tuple[Lesion, ...]) -> None:
        self.beginResetModel()
        self.doubtful = doubtful
        self.rows = [
            lesion
            for group in (lesions, doubtful)
            for lesion in sorted(
                group, key=lambda each: _sort_keys(each)[self._column], reverse=self._descending
            )
        ]
        self.endResetModel()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._column, self._descending = column, order == Qt.SortOrder.DescendingOrder
        self.fill(tuple(self.rows[: len(self.rows) - len(self.doubtful)]), self.doubtful)

    def rowCount(self, parent: Index | None = None) -> int:
        return 0 if parent and parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(_HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        title, meaning = list(_HEADINGS.items())[section]
        answers = {_Role.DisplayRole: title, _Role.ToolTipRole: meaning, _Role.FontRole: theme.font(0.9)}
        return _alignment(section) if role == _Role.TextAlignmentRole else answers.get(_Role(role))

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        lesion, place = self.rows[index.row()], index.column()
        doubtful = index.row() >= len(self.rows) - len(self.doubtful)
        if role == _Role.DisplayRole:
            return _cells(lesion)[place] + ("?" if doubtful and place == 0 else "")
        if role == _Role.TextAlignmentRole:
            return _alignment(place)
        if role == _Role.ForegroundRole:
            if place >= _FIRST_VOTE:
                return QColor(theme.FINDING if sees_lesion(_sort_keys(lesion)[place]) else theme.QUIET)
            return QColor(theme.DOUBTFUL) if doubtful else None
        if role == _Role.ToolTipRole and place == _LOCATION:
            return ", ".join(lesion.touches or (lesion.location,)).capitalize()
        return None


def _alignment(place: int) -> Qt.AlignmentFlag:
    flag = Qt.AlignmentFlag
    return {_SIDE: flag.AlignHCenter, _LOCATION: flag.AlignLeft}.get(
        place, flag.AlignRight
    ) | flag.AlignVCenter


class LesionsPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._listed: tuple[object, bool] | None = None
        self.total, self.absent = label(bold=True), label(tone="quiet", wrap=True)
        self.absent.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.by_location = {location: (label(), label(tone="quiet")) for location in Location}
        self.doubtful = QCheckBox()
        self.doubtful.setToolTip("Turned down by the hybrid, or under 3 mm. They are never counted. (D)")
        self.doubtful.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.doubtful.clicked.connect(lambda on: session.display.update(doubtful=on))
        self._rows = _Rows(self)
        self.table = self._make_table()
        totals = column(row(self.total, None, self.doubtful), self._make_totals(), margin=10)
        self._found = holding(column(totals, self.table, spacing=0))
        self.setLayout(column(self._found, self.absent))
        refresh_on(self, self._refresh, session.analyst.changed, session.display.changed)
        refresh_on(self, self._follow_choice, session.inspection.changed)

    def step(self, count: int) -> None:
        """Choose the next lesion in the table's order, round the end."""
        self._refresh()
        if rows := self._rows.rows:
            chosen = self._session.inspection.lesion
            here = rows.index(chosen) if chosen in rows else -1 if count > 0 else 0
            self._session.inspection.choose(rows[(here + count) % len(rows)])

    def _make_totals(self) -> QGridLayout:
        grid = QGridLayout()
        grid.setVerticalSpacing(3)
        grid.setColumnStretch(0, 1)
        grid.setColumnMinimumWidth(2, self.fontMetrics().horizontalAdvance("000.00 ml"))
        for place, (location, (count, volume)) in enumerate(self.by_location.items()):
            grid.addWidget(label(location.capitalize(), "quiet"), place, 0)
            grid.addWidget(count, place, 1, Qt.AlignmentFlag.AlignRight)
            grid.addWidget(volume, place, 2, Qt.AlignmentFlag.AlignRight)
        return grid

    def _make_table(self) -> QTreeView:
        table = QTreeView(rootIsDecorated=False, uniformRowHeights=True, allColumnsShowFocus=True)
        table.setModel(self._rows)
        table.setAccessibleName("Lesions")
        table.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        table.setSortingEnabled(True)
        table.sortByColumn(0, Qt.SortOrder.AscendingOrder)
        header = table.header()
        header.setStretchLastSection(False)
        header.setSortIndicatorShown(False)
        header.setMinimumSectionSize(20)
        for place, widest in enumerate(("000?", "Side", "", "00000", "000.0", "ANFIS", "HMM", "Hybrid")):
            header.resizeSection(place, self.fontMetrics().horizontalAdvance(widest) + 8)
        header.setSectionResizeMode(_LOCATION, QHeaderView.ResizeMode.Stretch)
        table.clicked.connect(self._choose)
        table.selectionModel().currentRowChanged.connect(self._choose_another)
        self._rows.modelReset.connect(self._follow_choice)
        return table

    def _choose(self, index: QModelIndex) -> None:
        self._session.inspection.choose(self._rows.rows[index.row()])

    def _choose_another(self, index: QModelIndex, before: QModelIndex) -> None:
        # With nothing chosen, Qt makes the first row current when the table gets the focus.
        if (
            index.isValid()
            and before.isValid()
            and self._rows.rows[index.row()] is not self._session.inspection.lesion
        ):
            self._choose(index)

    def _follow_choice(self) -> None:
        chosen, rows = self._session.inspection.lesion, self._rows.rows
        if chosen in rows:
            self.table.setCurrentIndex(self._rows.index(rows.index(chosen), 0))
        else:
            self.table.selectionModel().clear()

    def _refresh(self) -> None:
        findings, with_doubtful = self._session.analyst.findings, self._session.display.value.doubtful
        self.absent.setText("" if findings else self._why_absent())
        if self._listed == (findings, with_doubtful):
            return
        self._listed = (findings, with_doubtful)
        self._found.setVisible(findings is not None)
        self.absent.setVisible(findings is None)
        lesions, doubtful = (findings.lesions, findings.doubtful) if findings else ((), ())
        self._rows.fill(lesions, doubtful if with_doubtful else ())
        in_all = (counted(len(lesions), "lesion"), _millilitres(total(lesions)))
        self.total.setText(", ".join(filter(None, in_all)) if lesions else "None seen")
        for location, (count, volume) in self.by_location.items():
            count.setText(str(total(lesions, location).count))
            volume.setText(_millilitres(total(lesions, location)))
        self.doubtful.setText(f"Show {len(doubtful)} doubtful")
        self.doubtful.setChecked(with_doubtful)
        self.doubtful.setVisible(bool(doubtful))

    def _why_absent(self) -> str:
        analyst = self._session.analyst
        reading = analyst.analysis.reading if analyst.analysis else None
        if reading is None:
            return "Looking for lesions…" if analyst.running else "This scan has not been analysed."
        if reading.reason:
            return (
                "This scan was not searched for lesions.\nIf it is FLAIR or T2, correct the sequence above."
            )
        return "This model judges whole slices and outlines nothing.\nThe Lesion model does."
