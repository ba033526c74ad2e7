"""The three votes, side by side."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from msviewer.methods.reading import LESION, NONE, UNSUPPORTED, VOTE_THRESHOLD, VOTER_TITLES, Judgement
from msviewer.scans.sequence import Sequence
from msviewer.ui import theme
from msviewer.ui.panels.opinions import OpinionLines
from msviewer.ui.state.analysing.analyst import MODEL_TITLES, Analyst
from msviewer.ui.state.analysing.opinions import Opinions
from msviewer.ui.state.analysing.votes import dissenter, percent, sees_lesion, verdict_words
from msviewer.ui.state.reviewing.finding_list import FindingList
from msviewer.ui.state.reviewing.reviewer import Reviewer
from msviewer.ui.state.reviewing.rows import Row
from msviewer.ui.state.viewing.viewport import Viewport
from msviewer.ui.widgets import Choice, Line, column, label, plain_tooltip, refresh_on, row

if TYPE_CHECKING:
    from msviewer.review.state import Item

_PAD = 9


class VoteCard(QWidget):
    """One voter's verdict in words, and its probability as a figure and a bar with the threshold marked."""

    clicked = Signal()

    def __init__(self, title: str) -> None:
        super().__init__()
        self.vote: float | None = None
        self._title, self._dissents = title, False
        self.setAccessibleName(f"{title} vote")
        self.setToolTip(plain_tooltip(f"{title}: the probability that a lesion is visible. Click for why."))
        self.setFixedHeight(round(self.fontMetrics().height() * 4.1) + 3 * _PAD)

    def minimumSizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance(verdict_words(LESION)) + 3 * _PAD, self.height())

    @property
    def verdict(self) -> str:
        return "" if self.vote is None else verdict_words(LESION if sees_lesion(self.vote) else NONE)

    def show_vote(self, vote: float | None, dissents: bool) -> None:
        if (vote, dissents) != (self.vote, self._dissents):
            self.vote, self._dissents = vote, dissents
            self.setAccessibleDescription("" if vote is None else f"{self.verdict}, {percent(vote)}%")
            self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        seen = self.vote is not None and sees_lesion(self.vote)
        colour = QColor(theme.FINDING if seen else theme.QUIET if self.vote is None else theme.TEXT)
        inner = QRectF(self.rect()).adjusted(_PAD, _PAD - 2, -_PAD, -_PAD)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setBrush(QColor("#382a18" if seen else theme.RAISED))
            painter.setPen(QPen(colour, 1.5, Qt.PenStyle.DashLine) if self._dissents else Qt.PenStyle.NoPen)
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 6, 6)
            painter.setPen(QColor(theme.QUIET))
            painter.drawText(inner, Qt.AlignmentFlag.AlignTop, self._title)
            words = inner.adjusted(0, 0, 0, -_PAD)
            painter.setPen(colour)
            painter.setFont(theme.font(1.9, bold=True))
            figure = "\N{EN DASH}" if self.vote is None else f"{percent(self.vote)}%"
            painter.drawText(words, Qt.AlignmentFlag.AlignVCenter, figure)
            painter.setFont(theme.font(bold=seen))
            painter.drawText(words, Qt.AlignmentFlag.AlignBottom, self.verdict)
            bar = QRectF(inner.left(), inner.bottom() - 4, inner.width(), 4)
            painter.fillRect(bar, QColor(theme.LINE))
            if self.vote is not None:
                filled = bar.adjusted(0, 0, -bar.width() * (1 - self.vote), 0)
                painter.fillRect(filled, colour if seen else QColor(theme.QUIET))
                threshold = QRectF(bar.left() + bar.width() * VOTE_THRESHOLD - 0.5, bar.top() - 2, 1, 8)
                painter.fillRect(threshold, QColor(theme.TEXT))


class VoteCards(QWidget):
    """Three cards; in their place, the reason why there are no votes."""

    def __init__(self) -> None:
        super().__init__()
        self.cards = {voter: VoteCard(title) for voter, title in VOTER_TITLES.items()}
        self.reason = label(tone="warning", wrap=True)
        self.reason.setObjectName("card")
        self.reason.setMargin(_PAD)
        self.reason.setMinimumHeight(self.cards["hybrid"].height())
        self.reason.hide()
        self.setLayout(row(*self.cards.values(), self.reason))

    def show_judgement(self, judgement: Judgement | None) -> None:
        refused = judgement is not None and judgement.verdict == UNSUPPORTED
        votes = judgement.votes if judgement else {}
        for voter, card in self.cards.items():
            card.show_vote(votes.get(voter), voter == dissenter(votes))
            card.setVisible(not refused)
        self.reason.setText(judgement.reason or "" if judgement and refused else "")
        self.reason.setVisible(refused)


def agreement(judgement: Judgement) -> str:
    if judgement.verdict == UNSUPPORTED:
        return "Unsupported: no verdict"
    odd = dissenter(judgement.votes)
    return f"{VOTER_TITLES.get(odd, odd)} disagrees" if odd else "All three agree"


class VotesPanel(QWidget):
    """The votes on the chosen lesion, or else on the slice in view; with the model and the sequence."""

    def __init__(
        self,
        analyst: Analyst,
        reviewer: Reviewer,
        finding_list: FindingList,
        opinions: Opinions,
        viewport: Viewport,
        opinion_lines: OpinionLines,
    ) -> None:
        super().__init__()
        self._analyst, self._opinions, self._viewport = analyst, opinions, viewport
        self._finding_list = finding_list
        self.model = Choice("Model", {}, analyst.use_model, 7)
        self.model.setToolTip(
            "Lesion judges each suspicious region.\nTexture judges whole slices, and is far less accurate."
        )
        sequences = {"Automatic": None} | {each[0].upper() + each[1:]: each for each in Sequence}
        self.sequence = Choice("Sequence", sequences, reviewer.correct_sequence)
        self.sequence.setToolTip("What the scan was taken for. If that is wrong, correct it here.")
        self.sequence.setMinimumContentsLength(12)
        self.title, self.status = Line(scale=1.1, bold=True), Line(right=True)
        self.votes = VoteCards()
        self.remarks = Line(separator=", "), Line(separator=", ")
        choices = row(label("Model", "quiet"), self.model, None, label("Sequence", "quiet"), self.sequence)
        self.opinions = opinion_lines
        heading = row(self.title, self.status)
        heading.setStretch(0, 9)
        heading.setStretch(1, 5)
        layout = column(
            choices, heading, self.votes, column(*self.remarks, spacing=0), self.opinions, spacing=4
        )
        layout.setContentsMargins(10, 8, 10, 2)
        self.setLayout(layout)
        refresh_on(self, self._show_choices, analyst.changed, opinions.listed)
        refresh_on(self, self._show_votes, analyst.changed, viewport.slice_changed, finding_list.changed)

    def _show_choices(self) -> None:
        analyst = self._analyst
        told = analyst.run.told if analyst.run else None
        models = {title: name for name, title in MODEL_TITLES.items()} | self._opinions.finders
        self.model.offer(list(models.items()), analyst.model_name)
        self.sequence.show_value(told)
        detected = analyst.analysis.sequence if analyst.analysis and told is None else None
        self.sequence.setItemText(0, f"{detected} (detected)" if detected else "Automatic")

    def _show_votes(self) -> None:
        row, item = self._finding_list.chosen, self._finding_list.chosen_here
        if row and item:
            self._show_lesion(row, item)
        else:
            self._show_slice(row)

    def _show_lesion(self, row: Row, item: "Item") -> None:
        lesion = item.lesion
        self.title.show_text(" · ".join(filter(None, (row.title, row.caption))), theme.CHOSEN_FINDING)
        if not lesion.votes:
            self._show_judgement(None, "No votes")
            self._show_remarks(["The models did not propose it, and so did not vote on it."])
            return
        judgement = Judgement(LESION if sees_lesion(lesion.votes["hybrid"]) else NONE, lesion.votes)
        self._show_judgement(judgement, agreement(judgement))
        if item.mark.redrawn:
            self._show_remarks(["The votes are on the outline as it was proposed."])
        else:
            self._show_remarks(lesion.reasons.get("hybrid", "").replace(". ", ".\n").splitlines(), theme.TEXT)

    def _show_slice(self, chosen: Row | None) -> None:
        analyst = self._analyst
        run, judgement = analyst.run, analyst.judgement
        self.title.show_text(f"Slice {self._viewport.index + 1}, as a whole")
        if judgement:
            status = agreement(judgement)
        elif run and run.failed:
            status = "The analysis failed"
        else:
            status = "Analysing…" if analyst.running else "Not analysed"
        self._show_judgement(judgement, status)
        remarks = []
        if judgement and judgement.votes:
            basis = "its likeliest spot" if analyst.findings else "its texture"
            remarks.append(f"Whether any lesion is visible on this slice, by {basis}.")
        if chosen and chosen.is_lesion:
            remarks.append(f"{chosen.title} is not on this slice.")
        elif chosen:
            remarks.append(f"{chosen.title} is on the prior alone, and has no votes here.")
        elif analyst.findings and self._finding_list.rows:
            remarks.append("Choose a lesion (N) for its own votes and reasons.")
        self._show_remarks(remarks)

    def _show_judgement(self, judgement: Judgement | None, status: str) -> None:
        self.votes.show_judgement(judgement)
        self.status.show_text(status, bold=bool(judgement and dissenter(judgement.votes)))

    def _show_remarks(self, remarks: list[str], colour: str = theme.QUIET) -> None:
        for line, remark in zip(self.remarks, [*remarks, "", ""], strict=False):
            line.show_text(remark, colour)
