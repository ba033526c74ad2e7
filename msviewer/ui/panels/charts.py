"""Small charts with nothing to click, cheap enough to be redrawn on every scroll step."""

from collections.abc import Mapping, Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from msviewer.methods.explanation import FuzzyInput, HmmExplanation
from msviewer.ui import theme
from msviewer.ui.state.screen.captions import number
from msviewer.ui.views.colours import viridis
from msviewer.ui.views.marks import path_through

_ALIGN = Qt.AlignmentFlag
RULE_LOOKS = (
    ("#6cb2f0", Qt.PenStyle.SolidLine, "——"),
    ("#7fd6a4", Qt.PenStyle.DashLine, "- - -"),
    ("#d9a0e8", Qt.PenStyle.DotLine, "·····"),
)


def readable(text: str) -> str:
    return text.replace("_", " ")


class Chart(QWidget):
    """A drawing of fixed height. `lines` is its height, in lines of text."""

    def __init__(self, name: str, lines: float) -> None:
        super().__init__()
        self.line = self.fontMetrics().height()
        self.setAccessibleName(name)
        self.setFixedHeight(round(lines * self.line))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.draw(painter)

    def draw(self, painter: QPainter) -> None:
        raise NotImplementedError


def write(
    painter: QPainter, area: QRectF, align: Qt.AlignmentFlag, text: str, colour: str = theme.TEXT
) -> None:
    painter.setPen(QColor(colour))
    painter.drawText(area, align, text)


class Memberships(Chart):
    """A plot for each input, two abreast. `rules` are drawn in colour, and the others in grey."""

    _LINES_EACH = 4.6

    def __init__(self, inputs: Sequence[FuzzyInput], rules: Sequence[int]) -> None:
        super().__init__("Membership curves", self._LINES_EACH * ((len(inputs) + 1) // 2))
        self._inputs, self._rules = inputs, list(rules)

    def draw(self, painter: QPainter) -> None:
        width, height = self.width() / 2, self._LINES_EACH * self.line
        for place, each in enumerate(self._inputs):
            cell = QRectF(place % 2 * width, place // 2 * height, width - 8, height - 8)
            value = number(each.value)
            room = int(cell.width()) - self.fontMetrics().horizontalAdvance(value) - 6
            name = self.fontMetrics().elidedText(readable(each.name), Qt.TextElideMode.ElideMiddle, room)
            write(painter, cell, _ALIGN.AlignLeft, name, theme.QUIET)
            write(painter, cell, _ALIGN.AlignRight, value)
            self._plot(painter, cell.adjusted(0, self.line + 2, 0, 0), each)

    def _plot(self, painter: QPainter, area: QRectF, each: FuzzyInput) -> None:
        painter.fillRect(area, QColor(theme.RAISED))
        span, edges = (each.positions[0], each.positions[-1]), (area.left(), area.right())
        x = np.interp(each.positions, span, edges)
        for membership in sorted(each.memberships, key=lambda one: one.rule in self._rules):
            shown = membership.rule in self._rules
            colour, style = (
                RULE_LOOKS[self._rules.index(membership.rule)][:2]
                if shown
                else ("#414a55", Qt.PenStyle.SolidLine)
            )
            y = area.bottom() - 1 - np.array(membership.curve) * (area.height() - 4)
            painter.strokePath(path_through(x, y), QPen(QColor(colour), 1.5 if shown else 1, style))
        here = float(np.interp(each.value, span, edges))
        painter.setPen(QPen(QColor("white"), 1.5))
        painter.drawLine(QLineF(here, area.top(), here, area.bottom()))


class Bars(Chart):
    """Named values. Signed ones grow both ways from the middle; the others are logarithms of a length."""

    def __init__(self, values: Mapping[str, float], signed: bool) -> None:
        super().__init__(
            ", ".join(f"{name} {value:.2f}" for name, value in values.items()), 1.5 * len(values)
        )
        self._values, self._signed = values, signed

    def draw(self, painter: QPainter) -> None:
        metrics, values = self.fontMetrics(), list(self._values.values())
        left = max(map(metrics.horizontalAdvance, self._values)) + 10
        right = self.width() - metrics.horizontalAdvance("+00.00") - 8
        start = (left + right) / 2 if self._signed else left
        for place, (name, value) in enumerate(self._values.items()):
            lane = QRectF(0, place * 1.5 * self.line, self.width(), 1.5 * self.line)
            write(painter, lane, _ALIGN.AlignVCenter, name)
            write(painter, lane, _ALIGN.AlignVCenter | _ALIGN.AlignRight, f"{value:+.2f}")
            share = value / max(1.0, *map(abs, values)) if self._signed else np.exp(value - max(values))
            for_lesion = value > 0 if self._signed else place == 0
            bar = QRectF(start, lane.center().y() - 5, share * (right - start), 10).normalized()
            painter.fillRect(bar, QColor(theme.FINDING if for_lesion else theme.QUIET))
        painter.fillRect(QRectF(start - 0.5, 0, 1, self.height()), QColor(theme.QUIET))


class StatePath(Chart):
    """Steps across, the two hidden states down, and the emitted symbol in each visited state."""

    def __init__(self, hmm: HmmExplanation) -> None:
        pairs = zip(hmm.symbols, hmm.state_path, strict=True)
        super().__init__(
            ", ".join(f"symbol {symbol + 1} in state {'AB'[state]}" for symbol, state in pairs), 6.5
        )
        self._hmm = hmm

    def draw(self, painter: QPainter) -> None:
        left, lane = self.fontMetrics().horizontalAdvance("State A") + 8, 2.6 * self.line
        step = (self.width() - left) / len(self._hmm.symbols)
        for state in range(2):
            area = QRectF(0, state * lane, self.width(), lane)
            write(painter, area, _ALIGN.AlignVCenter, f"State {'AB'[state]}", theme.QUIET)
            painter.fillRect(QRectF(left, area.center().y(), self.width(), 1), QColor(theme.LINE))
        nodes = [
            QPointF(left + (at + 0.5) * step, (state + 0.5) * lane)
            for at, state in enumerate(self._hmm.state_path)
        ]
        painter.setPen(QPen(QColor(theme.ACCENT), 1.5))
        painter.drawPolyline(nodes)
        painter.setBrush(QColor(theme.SELECTED))
        for at, (node, symbol) in enumerate(zip(nodes, self._hmm.symbols, strict=True)):
            circle = QRectF(node.x() - self.line, node.y() - self.line, 2 * self.line, 2 * self.line)
            painter.setPen(QPen(QColor(theme.ACCENT), 1.5))
            painter.drawEllipse(circle)
            write(painter, circle, _ALIGN.AlignCenter, str(symbol + 1))
            foot = QRectF(left + at * step, 0, step, self.height())
            write(painter, foot, _ALIGN.AlignBottom | _ALIGN.AlignHCenter, f"Step {at + 1}", theme.QUIET)


class Matrix(Chart):
    """A co-occurrence matrix, dark levels at the top left. Colour follows the root of the probability."""

    def __init__(self) -> None:
        super().__init__("Co-occurrence matrix", 11)
        self.setFixedWidth(self.height())
        self.matrix = np.zeros((1, 1))

    def draw(self, painter: QPainter) -> None:
        entries = (np.sqrt(self.matrix / max(self.matrix.max(), 1e-12)) * 255).astype(np.uint8, order="C")
        side = len(entries)
        image = QImage(entries.data, side, side, side, QImage.Format.Format_Indexed8)
        image.setColorTable(viridis())
        painter.drawImage(self.rect(), image)


class Shares(Chart):
    """Probabilities by name, in the order given."""

    def __init__(self, shares: Mapping[str, float]) -> None:
        super().__init__(
            ", ".join(f"{name} {share:.0%}" for name, share in shares.items()), 1.4 * len(shares)
        )
        self._shares = shares

    def draw(self, painter: QPainter) -> None:
        left, right = self.width() * 0.42, self.width() - self.fontMetrics().horizontalAdvance("100%") - 14
        for place, (name, share) in enumerate(self._shares.items()):
            lane = QRectF(0, place * 1.4 * self.line, self.width() - 4, 1.4 * self.line)
            fitted = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, int(left) - 6)
            write(painter, lane, _ALIGN.AlignVCenter, fitted)
            write(painter, lane, _ALIGN.AlignVCenter | _ALIGN.AlignRight, f"{share:.0%}")
            bar = QRectF(left, lane.center().y() - 5, share * (right - left), 10)
            painter.fillRect(bar, QColor(theme.QUIET if place else theme.ACCENT))


class Features(Chart):
    """Values of any size, two abreast. A bar is as long as the logarithm of the value's magnitude."""

    _LINES_EACH, _DECADES = 1.25, (-3, 4)

    def __init__(self, values: Mapping[str, float]) -> None:
        self._down = (len(values) + 1) // 2
        super().__init__(
            ", ".join(f"{readable(name)} {number(value)}" for name, value in values.items()),
            self._LINES_EACH * self._down,
        )
        self.values = values

    def draw(self, painter: QPainter) -> None:
        width, height = self.width() / 2, self._LINES_EACH * self.line
        painter.setFont(theme.font(0.9))
        for place, (name, value) in enumerate(self.values.items()):
            lane = QRectF(place // self._down * width, place % self._down * height, width - 6, height - 2)
            share = float(np.interp(np.log10(abs(value) + 1e-12), self._DECADES, (0, 1)))
            painter.fillRect(lane, QColor(theme.RAISED))
            painter.fillRect(lane.adjusted(0, 0, -lane.width() * (1 - share), 0), QColor("#2f587d"))
            words = lane.adjusted(3, 0, -3, 0)
            write(painter, words, _ALIGN.AlignVCenter, readable(name))
            write(painter, words, _ALIGN.AlignVCenter | _ALIGN.AlignRight, number(value))
