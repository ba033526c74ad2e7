"""Small parts that every panel uses."""

import html
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import QObject, QSize, Qt, QTimer
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QBoxLayout, QComboBox, QLabel, QLayout, QPushButton, QSizePolicy, QWidget

from msviewer.ui import theme
from msviewer.ui.state.events import Event

_WINDOW_FRAME = QSize(16, 48)
_FOR_SCROLL_BAR = 16  # in pixels


def refresh_on(
    owner: QObject, refresh: Callable[[], None], *events: Event, while_: Callable[[], bool] | None = None
) -> None:
    """Call `refresh` now, and once after each burst of `events`, when the state is whole again.

    With `while_`, events are passed over unless it holds.
    """
    timer = QTimer(owner, singleShot=True, interval=0)
    timer.timeout.connect(refresh)
    for event in events:
        event.connect(timer.start if while_ is None else lambda: timer.start() if while_() else None)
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


class Line(QWidget):
    """Plain text that takes the room it is given and ends in an ellipsis, never in half a figure.

    It is for what changes with each slice: new text in a `QLabel` lays the whole window out again.
    Text that is too long is cut at a `separator`.
    """

    def __init__(
        self, scale: float = 1.0, bold: bool = False, right: bool = False, separator: str = " "
    ) -> None:
        super().__init__()
        self._separator = separator
        self._text, self._colour, self._bold = "", theme.TEXT, bold
        self._fonts = {heavy: theme.font(scale, heavy) for heavy in (False, True)}
        self._align = Qt.AlignmentFlag.AlignVCenter | (
            Qt.AlignmentFlag.AlignRight if right else Qt.AlignmentFlag.AlignLeft
        )
        self.setMinimumHeight(QFontMetrics(self._fonts[True]).height())
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def text(self) -> str:
        return self._text

    def show_text(self, text: str, colour: str = theme.TEXT, bold: bool | None = None) -> None:
        look = text, colour, self._bold if bold is None else bold
        if look != (self._text, self._colour, self._bold):
            self._text, self._colour, self._bold = look
            self.setAccessibleName(text)
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setFont(self._fonts[self._bold])
            fitted = shortened(self._text, painter.fontMetrics(), self.width(), self._separator)
            painter.setPen(self._colour)
            painter.drawText(self.rect(), self._align, fitted)


def shortened(text: str, metrics: QFontMetrics, width: int, separator: str = " ") -> str:
    """As many whole words of `text` as fit, and an ellipsis."""
    fitted = metrics.elidedText(text, Qt.TextElideMode.ElideRight, width)
    return fitted.rpartition(separator)[0] + " …" if fitted != text and separator in fitted else fitted


def plain_tooltip(text: str) -> str:
    """`text` for a tooltip, which would otherwise guess at markup in it."""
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
    """A button. A click on it leaves the keys where they were."""
    made = QPushButton(text, autoDefault=False)
    made.setObjectName("primary" if primary else "")
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.clicked.connect(lambda: clicked())
    return made


def fit_to_screen(window: QWidget, wanted: QSize) -> None:
    """Give a window its size, or as much as leaves room for its title bar."""
    window.resize(wanted.boundedTo(window.screen().availableSize() - _WINDOW_FRAME))


def tile_width(view: QWidget, count: int, usual: int, height_of: Callable[[int], int]) -> int:
    """A width at which tiles fill a row: near the `usual`, or up to twice that while all `count` fit."""
    room = view.width() - _FOR_SCROLL_BAR
    across = max(1, round(room / usual))
    for fewer in range(-(-across // 2), across):
        if -(-count // fewer) * height_of(room // fewer) < view.height() - _FOR_SCROLL_BAR:
            return room // fewer
    return room // across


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
