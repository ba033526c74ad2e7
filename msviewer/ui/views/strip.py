"""The slice slider, drawn as the three votes over the whole scan."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import (
    QBrush,
    QColor,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPixmap,
    QWheelEvent,
)
from PySide6.QtWidgets import QSlider

from msviewer.methods.reading import UNSUPPORTED, VOTER_TITLES
from msviewer.ui import theme
from msviewer.ui.state.analysing.analyst import Analyst
from msviewer.ui.state.analysing.votes import disputed_slices, sees_lesion
from msviewer.ui.state.viewing.viewport import Viewport
from msviewer.ui.views.gestures import Notches
from msviewer.ui.widgets import refresh_on

_TOP, _SIDE = 9, 10
_LOW_VOTE = "#5d6875"


class VoteStrip(QSlider):
    """A row for each voter and a bar for each slice: as tall as the vote, and coloured for "lesion seen"."""

    def __init__(self, viewport: Viewport, analyst: Analyst) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._viewport, self._analyst, self._notches = viewport, analyst, Notches()
        self._votes: QPixmap | None = None  # kept, as a scroll step moves only the handle
        self.setAccessibleName("Slice, with each model's votes")
        self.setToolTip("Each slice's votes. A diamond: ANFIS and the HMM disagree there (Shift+D).")
        self.setFont(theme.font(0.85))
        self.setFixedHeight(_TOP + 3 + len(VOTER_TITLES) * (self.fontMetrics().height() + 2))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.valueChanged.connect(lambda number: viewport.go_to(number - 1))
        refresh_on(self, self._follow_slice, viewport.slice_changed)
        refresh_on(self, self._follow_votes, analyst.changed)

    def cell(self, index: int) -> QRectF:
        """Where one slice's bars are."""
        left = 2 * _SIDE + max(map(self.fontMetrics().horizontalAdvance, VOTER_TITLES.values()))
        width = (self.width() - left - _SIDE) / self.maximum()
        return QRectF(left + index * width, _TOP, width, self.height() - _TOP - 3)

    def _follow_slice(self) -> None:
        view = self._viewport.view
        self.blockSignals(True)
        self.setRange(1, len(view.grid) if view else 1)
        self.setValue(self._viewport.index + 1)
        self.blockSignals(False)
        self.update()

    def _follow_votes(self) -> None:
        self._votes = None
        self._follow_slice()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._votes is None or self._votes.size() != self.size() * self.devicePixelRatioF():
            self._votes = self._draw_votes()
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._votes)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            cell = self.cell(self.value() - 1)
            colour = QColor(theme.ACCENT if self.hasFocus() else theme.TEXT)
            painter.setPen(QPen(colour, 1))
            painter.drawRect(cell)
            painter.setBrush(colour)
            tip = QPointF(cell.center().x(), _TOP - 1)
            painter.drawPolygon([tip, tip + QPointF(-4, -5), tip + QPointF(4, -5)])

    def _draw_votes(self) -> QPixmap:
        pixmap = QPixmap(self.size() * self.devicePixelRatioF())
        pixmap.setDevicePixelRatio(self.devicePixelRatioF())
        pixmap.fill(QColor(theme.PANEL))
        run = self._analyst.run
        first = self.cell(0)
        track = first.united(self.cell(self.maximum() - 1))
        left, width = first.left(), first.width()
        height = track.height() / len(VOTER_TITLES)
        with QPainter(pixmap) as painter:
            painter.setFont(self.font())
            painter.setPen(QColor(theme.QUIET))
            for place, (voter, title) in enumerate(VOTER_TITLES.items()):
                lane = QRectF(track.left(), track.top() + place * height + 1, track.width(), height - 2)
                painter.drawText(
                    QRectF(_SIDE, lane.top(), lane.left(), lane.height()),
                    Qt.AlignmentFlag.AlignVCenter,
                    title,
                )
                painter.fillRect(lane, QColor(theme.RAISED))
                for index, judgement in run.judgements.items() if run else ():
                    bar = QRectF(left + index * width, lane.top(), width - (width > 6), lane.height())
                    if judgement.verdict == UNSUPPORTED:
                        painter.fillRect(bar, QBrush(QColor(theme.LINE), Qt.BrushStyle.BDiagPattern))
                    elif (vote := judgement.votes.get(voter)) is not None:
                        bar.setTop(bar.bottom() - max(vote * bar.height(), 1))
                        painter.fillRect(bar, QColor(theme.FINDING if sees_lesion(vote) else _LOW_VOTE))
            for index in run.stack.filled_slices if run else ():
                painter.fillRect(
                    self.cell(index),
                    QBrush(QColor(theme.WARNING).darker(170), Qt.BrushStyle.DiagCrossPattern),
                )
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index in disputed_slices(self._analyst.findings, run.judgements) if run else ():
                _draw_diamond(painter, QPointF(self.cell(index).center().x(), track.top() + height))
        return pixmap

    def mousePressEvent(self, event: QMouseEvent) -> None:
        first = self.cell(0)
        self._viewport.go_to(int((event.position().x() - first.left()) // first.width()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons():
            self.mousePressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._viewport.step(-self._notches.add(event.angleDelta().y()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            super().keyPressEvent(event)
        else:
            event.ignore()  # Up and Down mean the same here as on the image


def _draw_diamond(painter: QPainter, centre: QPointF) -> None:
    painter.setPen(QPen(QColor(theme.PANEL), 1))
    painter.setBrush(QColor(theme.TEXT))
    painter.drawPolygon([centre + QPointF(*way) for way in ((0, -6), (5, 0), (0, 6), (-5, 0))])
