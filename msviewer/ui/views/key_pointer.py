"""The crosshair as a pointer, so that every tool can be used without a mouse."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QKeyEvent

from msviewer.ui.state.modes import Pane
from msviewer.ui.state.viewing.viewport import Point, View
from msviewer.ui.views.gestures import AddClick, Controls, Drag
from msviewer.words import CTRL

_WAYS = {Qt.Key.Key_Up: (-1, 0), Qt.Key.Key_Down: (1, 0), Qt.Key.Key_Left: (0, -1), Qt.Key.Key_Right: (0, 1)}
_LONG_STEP = 10


class KeyPointer:
    """Ctrl and an arrow move it by a pixel. Enter presses the left button there, and Enter lets go."""

    def __init__(self, controls: Controls, pane: Pane, press_at: Callable[[Point], Drag | None]) -> None:
        self.drag: Drag | None = None
        self._controls, self._press_at = controls, press_at
        self._viewport = controls.panes.viewport_of(pane)

    def take(self, event: QKeyEvent) -> bool:
        """Act on a key. Returns whether it was one of these."""
        view, key, modifiers = self._viewport.view, event.keyCombination().key(), event.modifiers()
        if view and key in _WAYS and modifiers & Qt.KeyboardModifier.ControlModifier:
            far = modifiers & Qt.KeyboardModifier.ShiftModifier
            self._move(view, np.multiply(_WAYS[key], _LONG_STEP if far else 1))
        elif view and key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if not event.isAutoRepeat():
                self._press_or_let_go(view)
        else:
            return False
        return True

    def follow_state(self) -> None:
        """End the drag on another slice, with another tool, or without a crosshair."""
        view, drag = self._viewport.view, self.drag
        if drag is None:
            return
        same_slice = view is not None and view.index == drag.view.index and not drag.stale
        if not (same_slice and view and view.crosshair and self._controls.tools.current.value is drag.tool):
            self.let_go()

    def let_go(self) -> None:
        drag, self.drag = self.drag, None
        if drag and not drag.stale:
            drag.release()

    def _move(self, view: View, step: np.ndarray) -> None:
        last = np.subtract(view.grid.shape[1:], 1)
        row, column = np.clip(np.rint(view.crosshair or view.centre) + step, 0, last).tolist()
        self._controls.panes.pointer.set(None)  # the readout is then the crosshair's
        self._viewport.adjust(crosshair=(row, column))
        if self.drag:
            self.drag.moved = True  # a key does not tremble
            self.drag.move(QPointF(*self.drag.projection.to_screen((row, column))))

    def _press_or_let_go(self, view: View) -> None:
        if self.drag:
            self.let_go()
        elif view.crosshair is None:  # a tool must not act on a place that the reader has not seen
            self._move(view, np.zeros(2))
        else:
            self.drag = self._press_at(view.crosshair)
            if isinstance(self.drag, AddClick):
                self.let_go()
            elif self.drag:
                self._controls.notices.hint(f"{CTRL} and the arrows drag, and Enter lets go.")
