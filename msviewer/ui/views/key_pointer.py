"""The crosshair as a pointer, so that every tool can be used without a mouse."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QKeyEvent

from msviewer.ui.state.display import Pane
from msviewer.ui.state.session import Session
from msviewer.ui.state.viewport import Projection, Shown
from msviewer.ui.views.gestures import AddClick, Drag, start_drag

_WAYS = {Qt.Key.Key_Up: (-1, 0), Qt.Key.Key_Down: (1, 0), Qt.Key.Key_Left: (0, -1), Qt.Key.Key_Right: (0, 1)}
_LONG_STEP = 10


class KeyPointer:
    """Ctrl and an arrow move it by a pixel. Enter presses the left button there, and Enter lets go."""

    def __init__(self, session: Session, pane: Pane) -> None:
        self._session, self._pane, self._viewport = session, pane, session.viewport_of(pane)
        self.drag: Drag | None = None
        self._tool = ""

    def take(self, event: QKeyEvent, projection: Projection) -> bool:
        """Whether the key was one of these."""
        shown, key, modifiers = self._viewport.shown, event.keyCombination().key(), event.modifiers()
        if shown and key in _WAYS and modifiers & Qt.KeyboardModifier.ControlModifier:
            far = modifiers & Qt.KeyboardModifier.ShiftModifier
            self._move(shown, np.multiply(_WAYS[key], _LONG_STEP if far else 1))
        elif shown and key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if not event.isAutoRepeat():
                self._press_or_let_go(shown, projection)
        else:
            return False
        return True

    def follow_state(self) -> None:
        """Another slice or tool, or a cleared crosshair, ends the drag."""
        shown, drag = self._viewport.shown, self.drag
        goes_on = drag and shown and shown.pose.crosshair and shown.pose.index == drag.shown.pose.index
        if not (goes_on and drag and not drag.stale and self._session.tool.value == self._tool):
            self.let_go()

    def let_go(self) -> None:
        drag, self.drag = self.drag, None
        if drag and not drag.stale:
            drag.release()

    def _move(self, shown: Shown, step: np.ndarray) -> None:
        last = np.subtract(shown.stack.pixels.shape[1:], 1)
        row, column = np.clip(np.rint(shown.pose.crosshair or shown.pose.centre) + step, 0, last).tolist()
        self._session.pointer.set(None)  # the readout is then the crosshair's
        self._viewport.adjust(crosshair=(row, column))
        if self.drag:
            self.drag.moved = True  # a key does not tremble
            self.drag.move(QPointF(*self.drag.projection.to_screen((row, column))))

    def _press_or_let_go(self, shown: Shown, projection: Projection) -> None:
        if self.drag:
            self.let_go()
        elif shown.pose.crosshair is None:  # a tool must not act on a place that the reader has not seen
            self._move(shown, np.zeros(2))
        else:
            start, self._tool = QPointF(*projection.to_screen(shown.pose.crosshair)), self._session.tool.value
            self.drag = start_drag(self._session, self._pane, Qt.MouseButton.LeftButton, projection, start)
            if isinstance(self.drag, AddClick):
                self.let_go()
            elif self.drag:
                self._session.notices.hint("Ctrl and the arrows drag, and Enter lets go.")
