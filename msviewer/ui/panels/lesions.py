"""Totals by location, and the table of lesions."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from msviewer.lesions.findings import Location, Total
from msviewer.ui.panels.table import FindingTable
from msviewer.ui.state.rows import DOUBTFUL
from msviewer.ui.state.session import Session
from msviewer.ui.widgets import column, holding, label, refresh_on, row
from msviewer.words import counted


def _millilitres(amount: Total) -> str:
    return "" if amount.volume_mm3 is None or not amount.count else f"{amount.volume_mm3 / 1000:.2f} ml"


class LesionsPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.total, self.absent = label(bold=True), label(tone="quiet", wrap=True)
        self.absent.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.caveat = label(tone="warning", wrap=True)
        self.by_location = {location: (label(), label(tone="quiet")) for location in Location}
        self.doubtful = QCheckBox()
        self.doubtful.setToolTip("Turned down by the hybrid, or under 3 mm. Accept one to count it. (D)")
        self.doubtful.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.doubtful.clicked.connect(lambda on: session.display.update(doubtful=on))
        self.table = FindingTable(session.worklist, of_changes=False)
        totals = column(row(self.total, None, self.doubtful), self._make_totals(), self.caveat, spacing=4)
        totals.setContentsMargins(10, 8, 10, 4)
        self._found = holding(column(totals, self.table, spacing=0))
        self.setLayout(column(self._found, self.absent))
        refresh_on(self, self._refresh, session.reviewer.changed, session.worklist.changed)
        refresh_on(self, self._explain_absence, session.analyst.changed)

    def _make_totals(self) -> QGridLayout:
        grid = QGridLayout()
        grid.setVerticalSpacing(3)
        grid.setColumnMinimumWidth(3, 10)
        for place, (location, (count, volume)) in enumerate(self.by_location.items()):
            line, first = place % 2, place // 2 * 4
            grid.setColumnStretch(first, 1)
            grid.setColumnMinimumWidth(first + 2, self.fontMetrics().horizontalAdvance(" 00.00 ml"))
            grid.addWidget(label(location.capitalize(), "quiet"), line, first)
            grid.addWidget(count, line, first + 1, Qt.AlignmentFlag.AlignRight)
            grid.addWidget(volume, line, first + 2, Qt.AlignmentFlag.AlignRight)
        return grid

    def _refresh(self) -> None:
        review = self._session.reviewer.review
        listed = review is not None and (review.assessed or bool(review.items))
        self._found.setVisible(listed)
        self.absent.setVisible(not listed)
        self._explain_absence()
        if review is None:
            return
        whole, doubtful = review.total(), sum(item.mark.status == DOUBTFUL for item in review.items)
        in_all = ", ".join(filter(None, (counted(whole.count, "lesion"), _millilitres(whole))))
        self.total.setText(
            in_all if whole.count else "None seen" if review.assessed else "Nothing counted yet"
        )
        for location, (count, volume) in self.by_location.items():
            count.setText(str(review.total_at(location).count))
            volume.setText(_millilitres(review.total_at(location)))
        self.doubtful.setText(f"Show {doubtful} doubtful")
        self.doubtful.setChecked(self._session.display.value.doubtful)
        self.doubtful.setVisible(bool(doubtful))

    def _explain_absence(self) -> None:
        analyst, review = self._session.analyst, self._session.reviewer.review
        reading = analyst.analysis.reading if analyst.analysis else None
        if reading is None:
            why = "Looking for lesions…" if analyst.running else "This scan has not been analysed."
        elif reading.reason:
            why = "This scan was not searched for lesions.\nIf it is FLAIR or T2, correct the sequence above."
        elif reading.findings is None:
            why = "This model judges whole slices and outlines nothing.\nThe Lesion model does."
        else:
            why = ""
        self.absent.setText(why)
        self.caveat.setText(f"{why.partition(chr(10))[0]} Only your own work is listed.")
        self.caveat.setVisible(review is not None and not review.basis.analysed)
