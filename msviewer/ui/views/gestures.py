"""What a drag does. A new tool is one more class here, and a line in `start_drag`."""

from dataclasses import replace

from PySide6.QtCore import QPointF, Qt

from msviewer.ui.state.correcting import Stroke
from msviewer.ui.state.display import Pane
from msviewer.ui.state.inspection import Outline, Shape
from msviewer.ui.state.ruler import Length
from msviewer.ui.state.session import Session
from msviewer.ui.state.viewport import Point, Projection, Shown

_CLICK_SLACK = 3  # screen pixels
_CLICK_REACH = 6
_DRAG_PIXELS_TO_DOUBLE = 150


class Drag:
    """From a button's press to its release. `shown` and `projection` are those at the press."""

    def __init__(
        self, session: Session, pane: Pane, shown: Shown, projection: Projection, start: QPointF
    ) -> None:
        self.session, self.pane, self.viewport = session, pane, session.viewport_of(pane)
        self.shown, self.projection, self.start = shown, projection, start
        self.anchor = self.point(start)
        self.moved = False
        self._last = start
        self.press()

    @property
    def stale(self) -> bool:
        """Whether another scan has come on screen under it."""
        return self.viewport.shown is None or self.viewport.shown.stack is not self.shown.stack

    def point(self, position: QPointF) -> Point:
        return self.projection.to_slice(position.x(), position.y())

    def press(self) -> None:
        """Most drags wait for the pointer to move."""

    def move(self, position: QPointF) -> None:
        self.moved = self.moved or (position - self.start).manhattanLength() > _CLICK_SLACK
        if self.moved:
            self.follow(position, position - self._last)
            self._last = position

    def follow(self, position: QPointF, step: QPointF) -> None:
        """A click has nothing to follow."""

    def release(self) -> None:
        """Most drags have done their work by now."""


class WindowDrag(Drag):
    def follow(self, position: QPointF, step: QPointF) -> None:
        self.session.drag_window(self.pane, step.x(), step.y())

    def release(self) -> None:
        if not self.moved:
            reach = max(round(_CLICK_REACH / self.projection.across), 1)
            self.session.worklist.choose_at(self.shown, self.anchor, reach)
            if self.session.layout.value == "planes" and self.shown.pixel_at(self.anchor):
                self.viewport.adjust(crosshair=self.anchor)


class PanDrag(Drag):
    def follow(self, position: QPointF, step: QPointF) -> None:
        self.viewport.pan(step.y() / self.projection.down, step.x() / self.projection.across)


class ZoomDrag(Drag):
    def follow(self, position: QPointF, step: QPointF) -> None:
        self.viewport.zoom(2 ** (-step.y() / _DRAG_PIXELS_TO_DOUBLE), self.anchor)


class RegionDrag(Drag):
    def follow(self, position: QPointF, step: QPointF) -> None:
        shape: Shape = "ellipse" if self.session.tool.value == "ellipse" else "rectangle"
        self.session.inspection.draw(Outline(shape, self.shown.pose.index, self.anchor, self.point(position)))

    def release(self) -> None:
        if self.moved:
            self.session.inspection.finish_drawing()


class RulerDrag(Drag):
    def press(self) -> None:
        self._others = self.session.lengths.value

    def follow(self, position: QPointF, step: QPointF) -> None:
        length = Length(self.shown.stack, self.shown.pose.index, self.anchor, self.point(position))
        self.session.lengths.set((*self._others, length))


class AddClick(Drag):
    def release(self) -> None:
        self.session.corrector.add(self.shown, self.anchor)


class BrushDrag(Drag):
    def press(self) -> None:
        erases = self.session.tool.value == "erase"
        self.session.corrector.stroke.set(
            Stroke(self.shown.stack, self.shown.pose.index, (self.anchor,), erases)
        )

    def follow(self, position: QPointF, step: QPointF) -> None:
        if stroke := self.session.corrector.stroke.value:
            self.session.corrector.stroke.set(replace(stroke, points=(*stroke.points, self.point(position))))

    def release(self) -> None:
        self.session.corrector.finish_stroke()


_LEFT_BUTTON: dict[str, type[Drag]] = {
    "window": WindowDrag,
    "rectangle": RegionDrag,
    "ellipse": RegionDrag,
    "ruler": RulerDrag,
    "add": AddClick,
    "brush": BrushDrag,
    "erase": BrushDrag,
}


def start_drag(
    session: Session, pane: Pane, button: Qt.MouseButton, projection: Projection, start: QPointF
) -> Drag | None:
    kind = {
        Qt.MouseButton.LeftButton: _LEFT_BUTTON[session.tool.value],
        Qt.MouseButton.MiddleButton: PanDrag,
        Qt.MouseButton.RightButton: ZoomDrag,
    }.get(button)
    if kind in (RegionDrag, AddClick) and pane.kind in ("sequence", "prior", "subtraction"):
        session.notices.hint("This tool reads the main scan's pixels: use it there.")
        return None
    if kind is RegionDrag and pane.kind == "plane":
        session.notices.hint("Regions are judged in the plane that the models read: draw it there.")
        return None
    shown = session.viewport_of(pane).shown
    return kind(session, pane, shown, projection, start) if kind and shown else None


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
