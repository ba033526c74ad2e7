"""The right-hand side of the window: the votes, and under them the details."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabWidget, QWidget

from msviewer.ui.panels.changes import ChangesPanel
from msviewer.ui.panels.criteria import CriteriaPanel
from msviewer.ui.panels.decision import DecisionBar
from msviewer.ui.panels.lesions import LesionsPanel
from msviewer.ui.panels.opinions import OpinionPanel
from msviewer.ui.panels.region import RegionPanel
from msviewer.ui.panels.tags import TagsPanel
from msviewer.ui.panels.texture import TexturePanel
from msviewer.ui.panels.votes import VotesPanel
from msviewer.ui.panels.why import WhyPanel
from msviewer.ui.state.analysing.opinions import Opinion, Opinions
from msviewer.ui.state.comparing.follow_up import FollowUp
from msviewer.ui.state.events import Watched
from msviewer.ui.state.modes import Layout
from msviewer.ui.state.reviewing.inspection import Inspection
from msviewer.ui.widgets import column, refresh_on


class FindingsPanel(QWidget):
    """The votes over the tabs. Choosing the Changes tab enters the comparison, and Lesions leaves it."""

    def __init__(
        self,
        layout: Watched[Layout],
        follow_up: FollowUp,
        inspection: Inspection,
        opinions: Opinions,
        *,
        votes: VotesPanel,
        lesions: LesionsPanel,
        changes: ChangesPanel,
        criteria: CriteriaPanel,
        why: WhyPanel,
        texture: TexturePanel,
        opinion: OpinionPanel,
        region: RegionPanel,
        tags: TagsPanel,
        decision: DecisionBar,
    ) -> None:
        super().__init__()
        self._layout, self._follow_up = layout, follow_up
        self._inspection, self._opinions = inspection, opinions
        self._was_comparing = False
        self.votes, self.decision = votes, decision
        self.lesions, self.changes, self.criteria, self.why = lesions, changes, criteria, why
        self.texture, self.opinion, self.region, self.tags = texture, opinion, region, tags
        self.tabs = QTabWidget()
        self.tabs.tabBar().setAccessibleName("Details")
        self.tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.tabs.tabBar().setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for title, page in {
            "Lesions": self.lesions,
            "Changes": self.changes,
            "McDonald": self.criteria,
            "Why": self.why,
            "Texture": self.texture,
            "Opinions": self.opinion,
            "ROI": self.region,
            "Tags": self.tags,
        }.items():
            self.tabs.addTab(page, title)
        self.setLayout(column(self.votes, self.tabs, self.decision, spacing=0))
        self.tabs.currentChanged.connect(self._follow_tab)
        inspection.region_drawn.connect(lambda: self.tabs.setCurrentWidget(self.region))
        for card in self.votes.votes.cards.values():
            card.clicked.connect(self._explain_cards)
        for card in self.region.votes.cards.values():
            card.clicked.connect(self._explain)
        self.votes.opinions.chosen.connect(self._show_opinion)
        events = (layout.changed, follow_up.changed, opinions.listed)
        refresh_on(self, self._follow_layout, *events)

    def toggle_why(self) -> None:
        self._toggle(self.why)

    def toggle_criteria(self) -> None:
        self._toggle(self.criteria)

    def search_tags(self) -> None:
        self.tabs.setCurrentWidget(self.tags)
        self.tags.search.setFocus()
        self.tags.search.selectAll()

    def write_note(self) -> None:
        self.tabs.setCurrentWidget(self._table_page)
        self.decision.note.setFocus()
        self.decision.note.end(False)

    @property
    def _comparing(self) -> bool:
        return self._layout.value is Layout.COMPARE

    @property
    def _table_page(self) -> QWidget:
        return self.changes if self._comparing else self.lesions

    def _toggle(self, page: QWidget) -> None:
        self.tabs.setCurrentWidget(self._table_page if self.tabs.currentWidget() is page else page)

    def _follow_tab(self) -> None:
        page = self.tabs.currentWidget()
        self._inspection.explain(page is self.why)
        self.texture.sides.show(page is self.texture)
        self.decision.setVisible(page in (self.lesions, self.changes, self.why, self.texture))
        if page is self.changes and self._follow_up.active:
            self._layout.set(Layout.COMPARE)
        elif page is self.lesions and self._comparing:
            self._layout.set(Layout.SINGLE)

    def _follow_layout(self) -> None:
        tabs, switched = self.tabs, self._was_comparing != self._comparing
        self._was_comparing = self._comparing
        if switched and self._comparing:
            tabs.setTabVisible(tabs.indexOf(self.changes), True)
        if switched and (self._comparing or tabs.currentWidget() is self.changes):
            tabs.setCurrentWidget(self._table_page)
        tabs.setTabVisible(tabs.indexOf(self.changes), self._follow_up.active)
        tabs.setTabVisible(tabs.indexOf(self.opinion), bool(self._opinions.all))

    def _show_opinion(self, opinion: Opinion) -> None:
        self.tabs.setCurrentWidget(self.opinion)
        self.opinion.show_opinion(opinion)

    def _explain_cards(self) -> None:
        self._inspection.draw(None)  # or a drawn region would be explained in the slice's place
        self._explain()

    def _explain(self) -> None:
        self.tabs.setCurrentWidget(self.why)
        self.why.show_reasons()
