"""One pane on screen, with its mouse and keys."""

from dataclasses import replace

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QSizePolicy

from msviewer.ui import theme
from msviewer.ui.state.modes import Pane, PaneKind, Tool
from msviewer.ui.state.screen.scene import Scene
from msviewer.ui.state.screen.scenes import Scenes
from msviewer.ui.state.viewing.viewport import Point, Projection
from msviewer.ui.state.worker import Worker
from msviewer.ui.views.annotations import write
from msviewer.ui.views.frames import FrameRequest, Frames
from msviewer.ui.views.gestures import Controls, Drag, Notches, start_drag
from msviewer.ui.views.key_pointer import KeyPointer
from msviewer.ui.views.marks import draw_brush, draw_crosshair
from msviewer.ui.widgets import refresh_on

_ZOOM_PER_NOTCH = 1.2
_PAUSE_MS = 3  # before the next slice is drawn, so that this one and any waiting input come first
_NAMES = {
    PaneKind.MAIN: "Image",
    PaneKind.ORIGINAL: "Original image",
    PaneKind.PLANE: "Another plane",
    PaneKind.SEQUENCE: "Another sequence",
    PaneKind.PRIOR: "Prior scan",
    PaneKind.SUBTRACTION: "Subtraction",
}
_WHILE_EMPTY = {
    PaneKind.SEQUENCE: "Loading…",
    PaneKind.PRIOR: "Aligning the prior scan…",
    PaneKind.SUBTRACTION: "Aligning the prior scan…",
}


class SliceView(QAbstractScrollArea):
    """Shows the frame that `Frames` drew of its `scene`, with the crosshair and the brush over it."""

    painted = Signal()
    double_clicked = Signal()

    def __init__(self, pane: Pane, scenes: Scenes, controls: Controls, drawing: Worker) -> None:
        super().__init__()
        self.pane = pane
        self.scene_shown: Scene | None = None
        self._scenes, self._controls = scenes, controls
        self._viewport = controls.panes.viewport_of(pane)
        self._tool, self._pointer = controls.tools.current, controls.panes.pointer
        self._frames, self._notches = Frames(drawing), Notches()
        self._drag: Drag | None = None
        self._keys = keys = KeyPointer(controls, pane, self._press_at)
        self._scrolled = 0  # slices since the scene before: the next scroll is likely to be the same
        self.setAccessibleName(_NAMES[pane.kind])
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setMinimumSize(120, 120)
        # The stage shares out the room.
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setAcceptDrops(False)  # drops are the window's
        self.viewport().setAcceptDrops(False)
        self.viewport().setMouseTracking(True)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.viewport().setAutoFillBackground(False)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS, timerType=Qt.TimerType.PreciseTimer)
        self._pause.timeout.connect(self._prepare_next)
        refresh_on(self, self._set_cursor, self._tool.changed)
        moves = self._viewport.changed, self._tool.changed
        refresh_on(self, keys.follow_state, *moves, while_=lambda: keys.drag is not None)
        brush = self._pointer.changed, controls.corrector.brush_mm.changed
        refresh_on(self, self._move_brush, *brush, while_=self.isVisible)
        refresh_on(self, self.refresh, self._viewport.changed, scenes.changed, while_=self.isVisible)

    @property
    def projection(self) -> Projection | None:
        view = self._viewport.view
        return Projection.of(view, self.width(), self.height()) if view else None

    def refresh(self) -> None:
        before = self.scene_shown
        scene = self.scene_shown = self._scenes.of(self.pane) if self.isVisible() else None
        if before and scene and before.view.grid is scene.view.grid:
            self._scrolled = scene.view.index - before.view.index or self._scrolled
        else:
            self._frames.clear()
        self.setAccessibleDescription(", ".join(scene.corners.position) if scene else "")
        self.viewport().update()

    def _set_cursor(self) -> None:
        drawing = self._tool.value is not Tool.WINDOW
        self.viewport().setCursor(Qt.CursorShape.CrossCursor if drawing else Qt.CursorShape.ArrowCursor)
        self.viewport().update()

    def _move_brush(self) -> None:
        if self._tool.value.paints:
            self.viewport().update()

    def _draw_brush(self, painter: QPainter, scene: Scene) -> None:
        corrector, pointer = self._controls.corrector, self._pointer.value
        if self._tool.value.paints and corrector.ready:
            at = pointer[1] if pointer and pointer[0] == self.pane else None
            projection = Projection.of(scene.view, self.width(), self.height())
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            draw_brush(painter, scene, projection, at, corrector.brush_mm.value)

    def _note_seen(self, scene: Scene) -> None:
        if scene.labels is not None and scene.looks:
            projection = Projection.of(scene.view, self.width(), self.height())
            corners = projection.to_slice(0, 0), projection.to_slice(self.width(), self.height())
            self._controls.seen.note_slice(scene.labels, scene.changed_tissue, *corners)

    def _request(self, scene: Scene) -> FrameRequest:
        """Without the crosshair, whose moves would have every linked pane drawn anew at each step."""
        scene = replace(scene, crosshair=None, view=replace(scene.view, crosshair=None))
        return FrameRequest(scene, self.size(), self.devicePixelRatioF(), self.pane.kind)

    def _prepare_next(self) -> None:
        ahead, self._scrolled = self._scrolled, 0
        if ahead and self.scene_shown and (scene := self._scenes.of(self.pane, ahead)):
            self._frames.prepare(self._request(scene))

    def _start_drag(self, button: Qt.MouseButton, position: QPointF) -> Drag | None:
        scene, projection = self._scenes.of(self.pane), self.projection
        if scene is None or projection is None:
            return None
        return start_drag(self._controls, self.pane, scene, button, projection, position)

    def _press_at(self, point: Point) -> Drag | None:
        assert self.projection
        return self._start_drag(Qt.MouseButton.LeftButton, QPointF(*self.projection.to_screen(point)))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            if scene := self.scene_shown:
                painter.drawImage(0, 0, self._frames.of(self._request(scene)))
                if scene.crosshair:
                    draw_crosshair(
                        painter, scene.crosshair, Projection.of(scene.view, self.width(), self.height())
                    )
                self._draw_brush(painter, scene)
                self._note_seen(scene)
                self.painted.emit()
                if self._scrolled and self.pane.kind is PaneKind.MAIN:
                    self._pause.start()
                return
            painter.fillRect(self.rect(), Qt.GlobalColor.black)
            if waiting := _WHILE_EMPTY.get(self.pane.kind):
                write(painter, QRectF(self.rect()), Qt.AlignmentFlag.AlignCenter, waiting, theme.QUIET)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._pointer.set(None)  # another place is under it now
        self.refresh()

    def showEvent(self, event: QEvent) -> None:
        self.refresh()

    def hideEvent(self, event: QEvent) -> None:
        self.refresh()  # lets go of the scan

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.setAccepted(not self._drag and self._keys.take(event))

    def wheelEvent(self, event: QWheelEvent) -> None:
        turned = event.angleDelta().y()
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._viewport.zoom(_ZOOM_PER_NOTCH ** (turned / 120), self._point(event.position()))
        elif not self._drag:
            self._controls.panes.scroll(self.pane, -self._notches.add(turned))
        event.accept()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.setFocus()
        self._keys.let_go()
        if event.buttons() == event.button():
            self._drag = self._start_drag(event.button(), event.position())
        if self._drag:
            self._drag.adds = bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = self._point(event.position())
        if self._drag and not self._drag.stale:
            self._drag.move(event.position())
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._viewport.adjust(crosshair=point)
        self._pointer.set((self.pane, point) if point else None)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag, self._drag = self._drag, None
        if drag and not drag.stale:
            drag.release()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and not self._tool.value.edits:
            self.double_clicked.emit()
        else:
            self.mousePressEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer.set(None)

    def _point(self, position: QPointF) -> Point | None:
        projection = self.projection
        return projection.to_slice(position.x(), position.y()) if projection else None
