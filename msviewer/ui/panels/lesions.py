"""Totals by location, and the table of lesions."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from msviewer.lesions.findings import Location, Total
from msviewer.ui.panels.table import FindingTable
from msviewer.ui.state.analysing.analyst import Analyst
from msviewer.ui.state.analysing.votes import none_seen
from msviewer.ui.state.reviewing.finding_list import FindingList
from msviewer.ui.state.reviewing.reviewer import Reviewer
from msviewer.ui.state.reviewing.rows import Look
from msviewer.ui.state.viewing.display import DisplayOptions
from msviewer.ui.widgets import column, holding, label, refresh_on, row
from msviewer.words import counted, millilitres


def _millilitres(amount: Total) -> str:
    return "" if amount.volume_mm3 is None or not amount.count else millilitres(amount.volume_mm3)


class LesionsPanel(QWidget):
    """The Lesions tab. Where nothing was searched, it says why."""

    def __init__(
        self,
        reviewer: Reviewer,
        finding_list: FindingList,
        analyst: Analyst,
        display: DisplayOptions,
        series_line: QWidget,
    ) -> None:
        super().__init__()
        self._reviewer = reviewer
        self._finding_list = finding_list
        self._analyst = analyst
        self._display = display
        self.total, self.absent = label(bold=True), label(tone="quiet", wrap=True)
        self.absent.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.caveat = label(tone="warning", wrap=True)
        self.by_location = {location: (label(), label(tone="quiet")) for location in Location}
        self.doubtful = QCheckBox()
        self.doubtful.setToolTip("Turned down by the hybrid, or under 3 mm. Accept one to count it. (D)")
        self.doubtful.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.doubtful.clicked.connect(lambda on: display.update(doubtful=on))
        self.disputed = QCheckBox()
        self.disputed.setToolTip("Also those that the hybrid turned down. Shift+D goes to the next.")
        self.disputed.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.disputed.clicked.connect(finding_list.show_only_disputed)
        self.table = FindingTable(finding_list, of_changes=False)
        totals = column(
            row(self.total, None, self.doubtful), self._make_totals(), self.disputed, self.caveat, spacing=4
        )
        totals.setContentsMargins(10, 8, 10, 4)
        self._found = holding(column(totals, self.table, spacing=0))
        self.series_line = series_line
        series_line.setContentsMargins(10, 6, 10, 0)
        layout = column(series_line, self._found, self.absent, spacing=0)
        for page in (self._found, self.absent):
            layout.setStretchFactor(page, 1)
        self.setLayout(layout)
        refresh_on(self, self._refresh, reviewer.changed, finding_list.changed)
        refresh_on(self, self._explain_absence, analyst.changed)

    def _make_totals(self) -> QGridLayout:
        grid = QGridLayout()
        grid.setVerticalSpacing(3)
        grid.setColumnMinimumWidth(3, 10)
        for place, (location, (count, volume)) in enumerate(self.by_location.items()):
            half, line = divmod(place, 2)
            first = half * 4  # the column of its name, before its count, its volume and a gap
            grid.setColumnStretch(first, 1)
            grid.setColumnMinimumWidth(first + 2, self.fontMetrics().horizontalAdvance(" 00.00 ml"))
            grid.addWidget(label(location.capitalize(), "quiet"), line, first)
            grid.addWidget(count, line, first + 1, Qt.AlignmentFlag.AlignRight)
            grid.addWidget(volume, line, first + 2, Qt.AlignmentFlag.AlignRight)
        return grid

    def _refresh(self) -> None:
        review = self._reviewer.review
        listed = review is not None and (review.assessed or bool(review.items))
        self._found.setVisible(listed)
        self.absent.setVisible(not listed)
        self._explain_absence()
        if review is None:
            return
        whole, doubtful = (
            review.total(),
            sum(item.mark.status == Look.DOUBTFUL and not item.lesion.mass_like for item in review.items),
        )
        if whole.count:
            masses = f"{len(review.mass_like)} mass-like" if review.mass_like else ""
            parts = (counted(whole.count, "lesion"), _millilitres(whole), masses)
            self.total.setText(", ".join(filter(None, parts)))
        elif review.basis.analysed:
            self.total.setText(none_seen(review.basis.stack.scan, review.basis.findings))
        else:
            self.total.setText("Nothing counted")
        for location, (count, volume) in self.by_location.items():
            count.setText(str(review.total_at(location).count))
            volume.setText(_millilitres(review.total_at(location)))
        self.doubtful.setText(f"Show {doubtful} doubtful")
        self.doubtful.setChecked(self._display.value.doubtful)
        self.doubtful.setVisible(bool(doubtful))
        disputed = self._finding_list.disputed_count
        self.disputed.setText(f"Only the {disputed} on which ANFIS and the HMM disagree")
        self.disputed.setChecked(self._finding_list.only_disputed)
        self.disputed.setVisible(bool(disputed))

    def _explain_absence(self) -> None:
        analyst, review = self._analyst, self._reviewer.review
        analysis = analyst.analysis
        if analysis is None:
            why = "Looking for lesions…" if analyst.running else "This scan has not been analysed."
        elif analysis.reason:
            why = "This scan was not searched for lesions.\nIf it is FLAIR or T2, correct the sequence above."
        elif analysis.findings is None:
            why = "This model judges whole slices and outlines nothing.\nThe Lesion model does."
        else:
            why = ""
        self.absent.setText(why)
        cause = why.partition("\n")[0]
        self.caveat.setText(f"{cause} Only your own work is listed.")
        self.caveat.setVisible(review is not None and not review.basis.analysed)
