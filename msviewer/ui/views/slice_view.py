"""One slice on screen. It takes every mouse event itself: pyqtgraph's habits are not a radiologist's."""

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QSizePolicy

from msviewer.ui import theme
from msviewer.ui.state.display import Pane
from msviewer.ui.state.picture import Picture, take_picture
from msviewer.ui.state.session import DEFAULT_TOOL, EDITING_TOOLS, Session
from msviewer.ui.state.viewport import Point, Projection
from msviewer.ui.views.annotations import write
from msviewer.ui.views.frames import Frames, Order
from msviewer.ui.views.gestures import Drag, Notches, start_drag
from msviewer.ui.views.key_pointer import KeyPointer
from msviewer.ui.views.marks import draw_brush
from msviewer.ui.widgets import refresh_on

_ZOOM_PER_NOTCH = 1.2
_PAUSE_MS = 3  # before the next slice is drawn, so that this one and any waiting input come first
_NAMES = {
    "main": "Image",
    "original": "Original image",
    "plane": "Another plane",
    "sequence": "Another sequence",
    "prior": "Prior scan",
    "subtraction": "Subtraction",
}


class SliceView(pg.GraphicsView):
    """It shows a frame that `Frames` drew, with the brush over it."""

    painted = Signal()
    double_clicked = Signal()

    def __init__(self, session: Session, pane: Pane) -> None:
        super().__init__(background="black")
        self.picture: Picture | None = None
        self._session, self.pane, self._viewport = session, pane, session.viewport_of(pane)
        self._frames, self._notches = Frames(session.workers.drawing), Notches()
        self._drag: Drag | None = None
        self._keys = keys = KeyPointer(session, pane)
        self._scrolled = 0  # slices since the picture before: the next scroll is likely to be the same
        self.setAccessibleName(_NAMES[pane.kind])
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setMinimumSize(120, 120)
        self.setSizePolicy(
            QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored
        )  # the stage shares out the room
        self.setAcceptDrops(False)  # drops are the window's
        self.viewport().setAcceptDrops(False)
        self.viewport().setMouseTracking(True)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.viewport().setAutoFillBackground(False)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS, timerType=Qt.TimerType.PreciseTimer)
        self._pause.timeout.connect(self._prepare_next)
        refresh_on(self, self._set_cursor, session.tool.changed)
        moves = self._viewport.changed, session.tool.changed
        refresh_on(self, keys.follow_state, *moves, while_=lambda: keys.drag is not None)
        brush = session.pointer.changed, session.corrector.brush_mm.changed
        refresh_on(self, self._move_brush, *brush, while_=self.isVisible)
        refresh_on(
            self,
            self.refresh,
            self._viewport.changed,
            session.display.changed,
            session.private.changed,
            session.layers.enhanced.changed,
            session.layers.overlay.changed,
            session.inspection.changed,
            session.worklist.changed,
            session.layout.changed,
            session.lengths.changed,
            session.corrector.stroke.changed,
            session.sequences.changed,
            session.subtraction_reach.changed,
            session.follow_up.changed,
            session.follow_up.mode.changed,
            session.follow_up.prior_phase.changed,
            while_=self.isVisible,
        )

    @property
    def projection(self) -> Projection | None:
        shown = self._viewport.shown
        return Projection.of(shown.stack, shown.pose, self.width(), self.height()) if shown else None

    def refresh(self) -> None:
        before = self.picture
        picture = self.picture = take_picture(self._session, self.pane) if self.isVisible() else None
        if before and picture and before.shown.stack is picture.shown.stack:
            self._scrolled = picture.shown.pose.index - before.shown.pose.index or self._scrolled
        else:
            self._frames.clear()
        self.setAccessibleDescription(", ".join(picture.corners[2]) if picture else "")
        self.viewport().update()

    def _set_cursor(self) -> None:
        drawing = self._session.tool.value != DEFAULT_TOOL
        self.viewport().setCursor(Qt.CursorShape.CrossCursor if drawing else Qt.CursorShape.ArrowCursor)
        self.viewport().update()

    def _move_brush(self) -> None:
        if self._session.tool.value in ("brush", "erase"):
            self.viewport().update()

    def _draw_brush(self, painter: QPainter, picture: Picture) -> None:
        session, pointer = self._session, self._session.pointer.value
        if session.tool.value in ("brush", "erase") and session.reviewer.editor:
            at = pointer[1] if pointer and pointer[0] == self.pane else None
            projection = Projection.of(picture.shown.stack, picture.shown.pose, self.width(), self.height())
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            draw_brush(painter, picture, projection, at, session.corrector.brush_mm.value)

    def _order(self, picture: Picture) -> Order:
        return Order(picture, self.size(), self.devicePixelRatioF(), sparing=self.pane.kind == "plane")

    def _prepare_next(self) -> None:
        ahead, self._scrolled = self._scrolled, 0
        if ahead and self.picture and (picture := take_picture(self._session, self.pane, ahead)):
            self._frames.prepare(self._order(picture))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            if picture := self.picture:
                painter.drawImage(0, 0, self._frames.of(self._order(picture)))
                self._draw_brush(painter, picture)
                self.painted.emit()
                if self._scrolled and self.pane.kind == "main":
                    self._pause.start()
                return
            painter.fillRect(self.rect(), Qt.GlobalColor.black)
            if self.pane.kind not in ("main", "original"):
                aligning = self.pane.kind in ("prior", "subtraction")
                waiting = "Aligning the prior scan…" if aligning else "Loading…"
                write(painter, QRectF(self.rect()), Qt.AlignmentFlag.AlignCenter, waiting, theme.QUIET)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event:  # pyqtgraph calls this with None while the view is still being built
            self.refresh()

    def showEvent(self, event: QEvent) -> None:
        self.refresh()

    def hideEvent(self, event: QEvent) -> None:
        self.refresh()  # lets go of the scan

    def keyPressEvent(self, event: QKeyEvent) -> None:
        projection = self.projection
        event.setAccepted(bool(projection and not self._drag and self._keys.take(event, projection)))

    def wheelEvent(self, event: QWheelEvent) -> None:
        turned = event.angleDelta().y()
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._viewport.zoom(_ZOOM_PER_NOTCH ** (turned / 120), self._point(event.position()))
        elif not self._drag:
            self._session.scroll(self.pane, -self._notches.add(turned))
        event.accept()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.setFocus()
        self._keys.let_go()
        if event.buttons() == event.button() and (projection := self.projection):
            self._drag = start_drag(self._session, self.pane, event.button(), projection, event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = self._point(event.position())
        if self._drag and not self._drag.stale:
            self._drag.move(event.position())
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._viewport.adjust(crosshair=point)
        self._session.pointer.set((self.pane, point) if point else None)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag, self._drag = self._drag, None
        if drag and not drag.stale:
            drag.release()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self._session.tool.value not in EDITING_TOOLS:
            self.double_clicked.emit()
        else:
            self.mousePressEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self._session.pointer.set(None)

    def _point(self, position: QPointF) -> Point | None:
        projection = self.projection
        return projection.to_slice(position.x(), position.y()) if projection else None
