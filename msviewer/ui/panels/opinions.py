"""Further opinions: a line for each under the three votes, and a page with the details of one."""

from functools import cache, partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QScrollArea, QToolButton, QWidget

from msviewer.methods.reading import LESION, NONE, UNSUPPORTED, Judgement
from msviewer.ui import theme
from msviewer.ui.panels.charts import Features, Shares
from msviewer.ui.state.analysing.accuracy import accuracy
from msviewer.ui.state.analysing.analyst import Analyst
from msviewer.ui.state.analysing.opinions import Opinion, Opinions
from msviewer.ui.state.analysing.votes import percent, verdict_words
from msviewer.ui.state.viewing.viewport import Viewport
from msviewer.ui.widgets import Choice, Line, column, holding, label, plain_tooltip, refresh_on, row

_CLASSES_IN_A_LINE = 3


def ranked(opinion: Opinion, judgement: Judgement) -> dict[str, float] | None:
    """A model of classes' probabilities, the likeliest first; None for lesion or none."""
    if list(opinion.card.get("classes", (NONE, LESION))) == [NONE, LESION] or not judgement.votes:
        return None
    return dict(sorted(judgement.votes.items(), key=lambda each: -each[1]))


def in_words(opinion: Opinion, judgement: Judgement | None) -> str:
    if opinion.problem:
        return "No weights" if opinion.lacks_weights else "Cannot be opened"
    if judgement is None:
        return "\N{EN DASH}" if opinion.wanted else ""
    if judgement.verdict == UNSUPPORTED:
        return "No verdict"
    if classes := ranked(opinion, judgement):
        return ", ".join(f"{name} {share:.0%}" for name, share in list(classes.items())[:_CLASSES_IN_A_LINE])
    return f"{percent(list(judgement.votes.values())[-1])}%  {verdict_words(judgement.verdict)}"


class OpinionLine(QWidget):
    """One model's name, its vote on the slice in view, and its measured accuracy."""

    def __init__(self, opinion: Opinion) -> None:
        super().__init__()
        self.opinion = opinion
        self._measured = cache(partial(accuracy, opinion.card))
        self.title, self.ask, self.get = QToolButton(), QToolButton(), QToolButton()
        width = self.fontMetrics().horizontalAdvance("Composite0")
        name = self.fontMetrics().elidedText(opinion.title, Qt.TextElideMode.ElideRight, width)
        for link, text in {
            self.title: name.replace("&", "&&"),
            self.ask: "Ask",
            self.get: "Get them…",
        }.items():
            link.setText(text)
            link.setObjectName("link")
            link.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.title.setToolTip(plain_tooltip(f"{opinion.title}: its features and measured accuracy"))
        self.ask.setAccessibleName(f"Ask {opinion.title}")
        self.ask.setToolTip("Load this model, and show its vote on each slice")
        name_room = holding(row(self.title, None, spacing=0))
        name_room.setFixedWidth(width + 8)
        self.vote, self.accuracy = Line(), label(tone="quiet")
        line = row(name_room, self.ask, self.vote, self.get, self.accuracy)
        line.setStretchFactor(self.vote, 1)
        self.setLayout(line)

    def show_vote(self, judgement: Judgement | None, sequence: str | None) -> None:
        opinion, measured = self.opinion, self._measured(sequence)
        seen = judgement is not None and judgement.verdict == LESION and not measured.weak
        voted = judgement is not None and judgement.verdict != UNSUPPORTED
        colour = theme.FINDING if seen else theme.TEXT if voted else theme.QUIET
        words = in_words(opinion, judgement)
        self.vote.show_text(f"Slice: {words}" if voted else words, colour)  # the cards may be a lesion's
        self.vote.setToolTip(plain_tooltip((judgement and judgement.reason) or self.vote.text()))
        self.ask.setVisible(not (opinion.wanted or opinion.problem))
        self.get.setVisible(opinion.lacks_weights)
        self.accuracy.setText(measured.short if sequence else "")
        self.accuracy.setToolTip(plain_tooltip(measured.long))


class OpinionLines(QWidget):
    """A line for each further model."""

    chosen = Signal(object)
    weights_wanted = Signal()

    def __init__(self, opinions: Opinions, analyst: Analyst, viewport: Viewport) -> None:
        super().__init__()
        self._opinions = opinions
        self.lines: list[OpinionLine] = []
        self._column = column(spacing=1)
        self.setLayout(self._column)
        events = (analyst.analysis_changed, viewport.slice_changed)
        refresh_on(self, self._refresh, self._opinions.changed, self._opinions.listed, *events)

    def _refresh(self) -> None:
        opinions = self._opinions
        if [line.opinion for line in self.lines] != opinions.all:
            for line in self.lines:
                line.hide()
                line.deleteLater()
            self.lines = [OpinionLine(opinion) for opinion in opinions.all]
            for line in self.lines:
                self._column.addWidget(line)
                line.title.clicked.connect(partial(self._choose, line.opinion))
                line.ask.clicked.connect(partial(self._ask, line.opinion))
                line.get.clicked.connect(self.weights_wanted)
        for line in self.lines:
            line.show_vote(opinions.judgement(line.opinion), opinions.sequence(line.opinion))

    def _ask(self, opinion: Opinion, _: bool = False) -> None:
        self._opinions.ask(opinion)

    def _choose(self, opinion: Opinion, _: bool = False) -> None:
        self.chosen.emit(opinion)


class OpinionPanel(QWidget):
    """The Opinions tab. The model that it shows is thereby asked."""

    def __init__(self, opinions: Opinions, viewport: Viewport) -> None:
        super().__init__()
        self._opinions = opinions
        self._opinion: Opinion | None = None
        self._drawn: Judgement | None = None
        self.model = Choice("Opinion", {}, self.show_opinion, 14)
        self.vote, self.accuracy = label(bold=True, wrap=True), label(tone="quiet", wrap=True)
        self.page = QScrollArea(widgetResizable=True)
        self.page.setAccessibleName("Classes and features")
        self.page.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        heading = row(self.model, self.vote)
        heading.setStretchFactor(self.vote, 1)
        self.setLayout(column(heading, self.accuracy, self.page, margin=10))
        events = opinions.changed, opinions.listed, viewport.slice_changed
        refresh_on(self, self._refresh, *events, while_=self.isVisible)

    def show_opinion(self, opinion: Opinion) -> None:
        self._opinion = opinion
        self._refresh()

    def showEvent(self, event: object) -> None:
        self._refresh()

    def _refresh(self) -> None:
        opinions = self._opinions
        if not (opinions.all and self.isVisible()):
            return
        opinion = self._opinion if self._opinion in opinions.all else opinions.all[0]
        opinions.ask(opinion)
        judgement = opinions.judgement(opinion)
        self.model.offer([(each.title, each) for each in opinions.all], opinion)
        classes = ranked(opinion, judgement) if judgement else None
        self.vote.setText(judgement.verdict if judgement and classes else in_words(opinion, judgement))
        why_not = opinion.problem or (judgement.reason if judgement else None)
        self.accuracy.setText(why_not or accuracy(opinion.card, opinions.sequence(opinion)).long)
        if judgement is not self._drawn:
            self._drawn = judgement
            charts: list[QWidget] = [Shares(classes)] if classes else []
            if judgement and judgement.features:
                title = f"{len(judgement.features)} features of this slice, on a logarithmic scale"
                charts += [label(title, "quiet"), Features(judgement.features)]
            scrolled = self.page.verticalScrollBar().value()
            self.page.setWidget(holding(column(*charts, None)))
            self.page.verticalScrollBar().setValue(scrolled)
