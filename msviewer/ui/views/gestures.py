"""What a drag does. A new tool is one more class here, and a line in `start_drag`."""

from PySide6.QtCore import QPointF, Qt

from msviewer.ui.state.inspection import Outline, Shape
from msviewer.ui.state.session import Session
from msviewer.ui.state.viewport import Projection

_CLICK_SLACK = 3  # screen pixels
_CLICK_REACH = 6
_DRAG_PIXELS_TO_DOUBLE = 150


class Drag:
    """From a button's press to its release. `projection` is the one at the press."""

    def __init__(self, session: Session, projection: Projection, start: QPointF) -> None:
        self.session, self.projection, self.start = session, projection, start
        self.anchor = projection.to_slice(start.x(), start.y())
        self.moved = False
        self._last = start

    def move(self, position: QPointF) -> None:
        self.moved = self.moved or (position - self.start).manhattanLength() > _CLICK_SLACK
        if self.moved:
            self.follow(position, position - self._last)
            self._last = position

    def follow(self, position: QPointF, step: QPointF) -> None:
        raise NotImplementedError

    def release(self) -> None:
        """Most drags have done their work by now."""


class WindowDrag(Drag):
    def follow(self, position: QPointF, step: QPointF) -> None:
        self.session.viewport.drag_window(step.x(), step.y())

    def release(self) -> None:
        if not self.moved:
            reach = max(round(_CLICK_REACH / self.projection.across), 1)
            self.session.inspection.choose_at(self.anchor, self.session.outlined_lesions, reach)


class PanDrag(Drag):
    def follow(self, position: QPointF, step: QPointF) -> None:
        self.session.viewport.pan(step.y() / self.projection.down, step.x() / self.projection.across)


class ZoomDrag(Drag):
    def follow(self, position: QPointF, step: QPointF) -> None:
        self.session.viewport.zoom(2 ** (-step.y() / _DRAG_PIXELS_TO_DOUBLE), self.anchor)


class RegionDrag(Drag):
    def follow(self, position: QPointF, step: QPointF) -> None:
        shape: Shape = "ellipse" if self.session.tool.value == "ellipse" else "rectangle"
        end = self.projection.to_slice(position.x(), position.y())
        self.session.inspection.draw(Outline(shape, self.session.viewport.index, self.anchor, end))

    def release(self) -> None:
        if self.moved:
            self.session.inspection.finish_drawing()


_LEFT_BUTTON = {"window": WindowDrag, "rectangle": RegionDrag, "ellipse": RegionDrag}


def start_drag(
    session: Session, button: Qt.MouseButton, projection: Projection, start: QPointF
) -> Drag | None:
    kind = {
        Qt.MouseButton.LeftButton: _LEFT_BUTTON[session.tool.value],
        Qt.MouseButton.MiddleButton: PanDrag,
        Qt.MouseButton.RightButton: ZoomDrag,
    }.get(button)
    return kind(session, projection, start) if kind else None


class Notches:
    """Whole wheel notches out of a touchpad's many small steps."""

    def __init__(self) -> None:
        self._rest = 0

    def add(self, eighths_of_a_degree: int) -> int:
        if self._rest * eighths_of_a_degree < 0:
            self._rest = 0
        self._rest += eighths_of_a_degree
        notches = int(self._rest / 120)
        self._rest -= notches * 120
        return notches
