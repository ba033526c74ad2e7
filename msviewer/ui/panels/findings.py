"""The right-hand side of the window: the votes, and under them the details."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QTabWidget, QWidget

from msviewer.ui.panels.changes import ChangesPanel
from msviewer.ui.panels.decision import DecisionBar
from msviewer.ui.panels.lesions import LesionsPanel
from msviewer.ui.panels.opinions import OpinionPanel
from msviewer.ui.panels.region import RegionPanel
from msviewer.ui.panels.tags import TagsPanel
from msviewer.ui.panels.votes import VotesPanel
from msviewer.ui.panels.why import WhyPanel
from msviewer.ui.state.opinions import Opinion
from msviewer.ui.state.session import Session
from msviewer.ui.widgets import column, refresh_on


class FindingsPanel(QWidget):
    """The Changes tab and the comparing layout go together, and so do the Lesions tab and the others."""

    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session, self._comparing = session, False
        self.votes, self.decision = VotesPanel(session), DecisionBar(session, actions)
        self.lesions, self.changes, self.why = LesionsPanel(session), ChangesPanel(session), WhyPanel(session)
        self.opinion, self.region, self.tags = OpinionPanel(session), RegionPanel(session), TagsPanel(session)
        self.tabs = QTabWidget()
        self.tabs.tabBar().setAccessibleName("Details")
        self.tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.tabs.tabBar().setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for title, page in {
            "Lesions": self.lesions,
            "Changes": self.changes,
            "Why": self.why,
            "Opinions": self.opinion,
            "Region": self.region,
            "Tags": self.tags,
        }.items():
            self.tabs.addTab(page, title)
        self.setLayout(column(self.votes, self.tabs, self.decision, spacing=0))
        self.tabs.currentChanged.connect(self._follow_tab)
        session.inspection.region_drawn.connect(lambda: self.tabs.setCurrentWidget(self.region))
        for voter, card in self.votes.votes.cards.items():
            card.clicked.connect(lambda voter=voter: self._explain(voter))
        self.votes.opinions.chosen.connect(self._show_opinion)
        self.votes.opinions.weights_wanted.connect(actions["weights"].trigger)
        events = (session.layout.changed, session.follow_up.changed, session.opinions.listed)
        refresh_on(self, self._follow_layout, *events)

    def toggle_why(self) -> None:
        self.tabs.setCurrentWidget(self._table_page if self.tabs.currentWidget() is self.why else self.why)

    def search_tags(self) -> None:
        self.tabs.setCurrentWidget(self.tags)
        self.tags.search.setFocus()
        self.tags.search.selectAll()

    def write_note(self) -> None:
        self.tabs.setCurrentWidget(self._table_page)
        self.decision.note.setFocus()
        self.decision.note.end(False)

    @property
    def _table_page(self) -> QWidget:
        return self.changes if self._session.worklist.of_changes else self.lesions

    def _follow_tab(self) -> None:
        session, page = self._session, self.tabs.currentWidget()
        session.inspection.explain(page is self.why)
        self.decision.setVisible(page in (self.lesions, self.changes))
        if page is self.changes and session.follow_up.active:
            session.layout.set("compare")
        elif page is self.lesions and session.worklist.of_changes:
            session.layout.set("single")

    def _follow_layout(self) -> None:
        session, tabs = self._session, self.tabs
        was, self._comparing = self._comparing, session.worklist.of_changes
        if self._comparing and not was:
            tabs.setTabVisible(tabs.indexOf(self.changes), True)
        if was != self._comparing and (self._comparing or tabs.currentWidget() is self.changes):
            tabs.setCurrentWidget(self._table_page)
        tabs.setTabVisible(tabs.indexOf(self.changes), session.follow_up.active)
        tabs.setTabVisible(tabs.indexOf(self.opinion), bool(session.opinions.all))

    def _show_opinion(self, opinion: Opinion) -> None:
        self.tabs.setCurrentWidget(self.opinion)
        self.opinion.show_opinion(opinion)

    def _explain(self, voter: str) -> None:
        self._session.inspection.clear()  # the card is the slice's, so the explanation must be too
        self.tabs.setCurrentWidget(self.why)
        self.why.show_voter(voter)
