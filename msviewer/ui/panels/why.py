"""The Why tab: each voter's reasons in words, and one click further its workings."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QScrollArea, QTabBar, QToolButton, QWidget

from msviewer.methods.explanation import Explanation
from msviewer.methods.reading import LESION, NONE, VOTER_TITLES, VOTERS
from msviewer.methods.reasons import in_words
from msviewer.ui import theme
from msviewer.ui.panels.workings import WORKINGS
from msviewer.ui.state.analysing.analyst import Analyst
from msviewer.ui.state.analysing.votes import percent, sees_lesion, verdict_words
from msviewer.ui.state.reviewing.inspection import Inspection
from msviewer.ui.widgets import column, holding, label, refresh_on, row
from msviewer.words import listed

_BLANK_AFTER_MS = 150


def _reasons(explanation: Explanation, show_workings: Callable[[str], None]) -> list[QWidget]:
    """A paragraph for each voter."""
    parts: list[QWidget] = []
    for voter, title in VOTER_TITLES.items():
        vote, workings = explanation.votes[voter], WORKINGS[voter]
        verdict = verdict_words(LESION if sees_lesion(vote) else NONE)
        heading = label(f"{title} {percent(vote)}%: {verdict.lower()}", bold=True)
        heading.setStyleSheet(f"color: {theme.FINDING if sees_lesion(vote) else theme.TEXT}")
        link = QToolButton()
        link.setText(workings.title)
        link.setObjectName("link")
        link.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        link.clicked.connect(lambda *_, voter=voter: show_workings(voter))
        reasons = label(in_words(explanation.reasons[voter]).replace(". ", ".\n"), wrap=True)
        summary = label(workings.summary(explanation), "quiet", wrap=True)
        parts.append(holding(column(row(heading, None, link), reasons, summary, spacing=1)))
    usual = listed([f"{percent(vote)}%" for vote in explanation.usual_votes.values()])
    return [*parts, label(f"A case that is usual in every way gets {usual}.", "quiet", wrap=True)]


class WhyPanel(QWidget):
    """The first page has the reasons, and each voter has one more."""

    def __init__(self, inspection: Inspection, analyst: Analyst) -> None:
        super().__init__()
        self._inspection = inspection
        self.subject = label(bold=True, wrap=True)
        self.pages = QTabBar(drawBase=False, expanding=False)
        self.pages.setAccessibleName("Reasons, or a voter's workings")
        self.pages.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for title in ("Reasons", *VOTER_TITLES.values()):
            self.pages.addTab(title)
        self.page = QScrollArea(widgetResizable=True)
        self.page.setAccessibleName("Explanation")
        self.page.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.page.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        heading = row(self.subject, self.pages)
        heading.setStretchFactor(self.subject, 1)
        layout = column(heading, self.page)
        layout.setContentsMargins(10, 2, 10, 0)
        self.setLayout(layout)
        self._drawn: tuple[Explanation | None, int] = (None, 0)
        self._late = QTimer(self, singleShot=True, interval=_BLANK_AFTER_MS)
        self._late.timeout.connect(self._refresh)
        self.pages.currentChanged.connect(self._refresh)
        refresh_on(self, self._follow, inspection.changed)
        refresh_on(self, self._refresh, analyst.analysis_changed)

    def show_reasons(self) -> None:
        self.pages.setCurrentIndex(0)

    def show_workings(self, voter: str) -> None:
        self.pages.setCurrentIndex(1 + VOTERS.index(voter))

    def _follow(self) -> None:
        """The last page stays, under its own title, for the moment that the next takes: no flicker."""
        if self._inspection.explanation or not self._inspection.subject:
            self._refresh()
        elif not self._late.isActive():
            self._late.start()

    def _refresh(self) -> None:
        self._late.stop()
        subject, explanation = self._inspection.subject, self._inspection.explanation
        self.subject.setText(subject.title if subject else "There are no votes to explain here.")
        self.pages.setVisible(subject is not None)
        place, place_before = self.pages.currentIndex(), self._drawn[1]
        if (explanation, place) == self._drawn:
            return
        self._drawn = explanation, place
        scrolled = self.page.verticalScrollBar().value() if place == place_before else 0
        if old := self.page.takeWidget():
            old.deleteLater()  # and not now, as one of its links may be what was clicked
        self.page.setWidget(holding(column(*self._parts(explanation, place), None, spacing=8)))
        self.page.verticalScrollBar().setValue(scrolled)

    def _parts(self, explanation: Explanation | None, place: int) -> list[QWidget]:
        if explanation is None:
            return []
        if place == 0:
            return _reasons(explanation, self.show_workings)
        return WORKINGS[VOTERS[place - 1]].page(explanation)
