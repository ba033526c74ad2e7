"""The right-hand side of the window: the votes, and under them the details."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabWidget, QWidget

from msviewer.ui.panels.lesions import LesionsPanel
from msviewer.ui.panels.region import RegionPanel
from msviewer.ui.panels.tags import TagsPanel
from msviewer.ui.panels.votes import VotesPanel
from msviewer.ui.panels.why import WhyPanel
from msviewer.ui.state.session import Session
from msviewer.ui.widgets import column


class FindingsPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.votes = VotesPanel(session)
        self.lesions, self.why = LesionsPanel(session), WhyPanel(session)
        self.region, self.tags = RegionPanel(session), TagsPanel(session)
        self.tabs = QTabWidget()
        self.tabs.tabBar().setAccessibleName("Details")
        self.tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.tabs.tabBar().setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for title, page in {
            "Lesions": self.lesions,
            "Why": self.why,
            "Region": self.region,
            "Tags": self.tags,
        }.items():
            self.tabs.addTab(page, title)
        self.setLayout(column(self.votes, self.tabs, spacing=0))
        self.tabs.currentChanged.connect(
            lambda: session.inspection.explain(self.tabs.currentWidget() is self.why)
        )
        session.inspection.region_drawn.connect(lambda: self.tabs.setCurrentWidget(self.region))
        for voter, card in self.votes.votes.cards.items():
            card.clicked.connect(lambda voter=voter: self._explain(voter))

    def toggle_why(self) -> None:
        self.tabs.setCurrentWidget(self.lesions if self.tabs.currentWidget() is self.why else self.why)

    def search_tags(self) -> None:
        self.tabs.setCurrentWidget(self.tags)
        self.tags.search.setFocus()
        self.tags.search.selectAll()

    def _explain(self, voter: str) -> None:
        self._session.inspection.clear()  # the card is the slice's, so the explanation must be too
        self.tabs.setCurrentWidget(self.why)
        self.why.show_voter(voter)
