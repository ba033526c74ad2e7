"""Small parts that every panel uses."""

import html
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QBoxLayout, QComboBox, QLabel, QLayout, QPushButton, QSizePolicy, QWidget

from msviewer.ui import theme
from msviewer.ui.state.events import Event


def refresh_on(owner: QObject, refresh: Callable[[], None], *events: Event) -> None:
    """Call `refresh` now, and once after each burst of `events`, when the state is whole again."""
    timer = QTimer(owner, singleShot=True, interval=0)
    timer.timeout.connect(refresh)
    for event in events:
        event.connect(timer.start)
    refresh()


def label(
    text: str = "", tone: str = "", scale: float = 1.0, bold: bool = False, wrap: bool = False
) -> QLabel:
    """A label that never takes its text for markup."""
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setProperty("tone", tone)
    made.setFont(theme.font(scale, bold))
    made.setWordWrap(wrap)
    if wrap:
        made.setMinimumWidth(1)  # a long word, such as a path, must not widen the window
    return made


class Line(QLabel):
    """Plain text that takes the room it is given and ends in an ellipsis, never in half a figure."""

    def __init__(self, colour: str = theme.TEXT) -> None:
        super().__init__()
        self.colour = colour
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def paintEvent(self, event: QPaintEvent) -> None:
        fitted = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        if fitted != self.text() and " " in fitted:
            fitted = fitted.rpartition(" ")[0] + " …"
        with QPainter(self) as painter:
            painter.setPen(self.colour)
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, fitted)


def plain_tooltip(text: str) -> str:
    """Tooltips guess at markup, so `text` is escaped and marked as such."""
    return f"<p style='white-space:pre-wrap'>{html.escape(text)}</p>" if text else ""


class Choice(QComboBox):
    """A drop-down of values. A click on it leaves the arrow keys with the image."""

    def __init__(
        self, name: str, options: Mapping[str, Any], chosen: Callable[[Any], object], letters: int = 0
    ) -> None:
        """With `letters` it asks for no more room than that, however long an option is."""
        super().__init__()
        self._options: list[tuple[str, Any]] = []
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMaxVisibleItems(20)
        if letters:
            self.setMinimumContentsLength(letters)
            self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.offer(list(options.items()), next(iter(options.values()), None))
        self.activated.connect(lambda row: chosen(self._options[row][1]))

    def offer(self, options: Sequence[tuple[str, Any]], value: Any) -> None:
        if list(options) != self._options:
            self._options = list(options)
            self.clear()
            self.addItems([title for title, _ in options])
        self.show_value(value)

    def show_value(self, value: Any) -> None:
        self.setCurrentIndex(next((at for at, (_, each) in enumerate(self._options) if each == value), -1))


def button(text: str, clicked: Callable[[], object], primary: bool = False) -> QPushButton:
    """A click on it leaves the keys where they were."""
    made = QPushButton(text, autoDefault=False)
    made.setObjectName("primary" if primary else "")
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.clicked.connect(lambda: clicked())
    return made


def row(*parts: QWidget | QLayout | None, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    """Left to right; None is a stretch."""
    return _box(QBoxLayout.Direction.LeftToRight, parts, margin, spacing)


def column(*parts: QWidget | QLayout | None, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    """Top to bottom; None is a stretch."""
    return _box(QBoxLayout.Direction.TopToBottom, parts, margin, spacing)


def _box(
    direction: QBoxLayout.Direction, parts: tuple[QWidget | QLayout | None, ...], margin: int, spacing: int
) -> QBoxLayout:
    box = QBoxLayout(direction)
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(spacing)
    for part in parts:
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part)
        else:
            box.addWidget(part)
    return box


def holding(layout: QLayout, name: str = "") -> QWidget:
    """A plain widget around a layout; `name` chooses its look in the theme."""
    widget = QWidget()
    widget.setObjectName(name)
    widget.setLayout(layout)
    return widget
