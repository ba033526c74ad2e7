"""One slice on screen. It takes every mouse event itself: pyqtgraph's habits are not a radiologist's."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QResizeEvent, QTransform, QWheelEvent
from PySide6.QtWidgets import QGraphicsView, QSizePolicy

from msviewer.ui import theme
from msviewer.ui.state.display import Pane
from msviewer.ui.state.picture import Picture, take_picture
from msviewer.ui.state.session import DEFAULT_TOOL, EDITING_TOOLS, Session
from msviewer.ui.state.viewport import Point, Projection
from msviewer.ui.views import colours
from msviewer.ui.views.annotations import annotate, write
from msviewer.ui.views.gestures import Drag, Notches, start_drag
from msviewer.ui.views.marks import Marks, draw_brush
from msviewer.ui.widgets import refresh_on

_ZOOM_PER_NOTCH = 1.2
_NAMES = {
    "main": "Image",
    "original": "Original image",
    "plane": "Another plane",
    "sequence": "Another sequence",
    "prior": "Prior scan",
    "subtraction": "Subtraction",
}


class SliceView(pg.GraphicsView):
    """The scene's units are screen pixels."""

    painted = Signal()
    double_clicked = Signal()

    def __init__(self, session: Session, pane: Pane) -> None:
        super().__init__(background="black")
        self.picture: Picture | None = None
        self._session, self.pane, self._viewport = session, pane, session.viewport_of(pane)
        self._marks, self._notches = Marks(), Notches()
        self._drag: Drag | None = None
        self._image, self._overlay, self._anatomy = (self._add_image() for _ in range(3))
        self.setAccessibleName(_NAMES[pane.kind])
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.FullViewportUpdate)
        self.setRenderHints(QPainter.RenderHint.SmoothPixmapTransform)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setMinimumSize(120, 120)
        self.setSizePolicy(
            QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored
        )  # the stage shares out the room
        self.setAcceptDrops(False)  # drops are the window's
        self.viewport().setAcceptDrops(False)
        self.viewport().setMouseTracking(True)
        refresh_on(self, self._set_cursor, session.tool.changed)
        refresh_on(self, self._move_brush, session.pointer.changed, session.corrector.brush_mm.changed)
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
        )

    @property
    def projection(self) -> Projection | None:
        shown = self._viewport.shown
        return Projection.of(shown.stack, shown.pose, self.width(), self.height()) if shown else None

    def refresh(self) -> None:
        picture = self.picture = take_picture(self._session, self.pane) if self.isVisible() else None
        for item in (self._image, self._overlay, self._anatomy):
            item.clear()
        if picture:
            image = picture.image
            table = colours.inverted_grey() if image.inverted else None
            self._show(self._image, image.pixels, image.window.span, table)
            if (layer := picture.overlay) and layer.scale:
                self._show(self._overlay, layer.values, layer.scale.span, colours.viridis())
                self._overlay.setOpacity(picture.opacity)
            if picture.anatomy is not None:
                self._show(self._anatomy, picture.anatomy, (0, 255), colours.anatomy_table())
        self.setAccessibleDescription(", ".join(picture.corners[2]) if picture else "")
        self.viewport().update()

    def _set_cursor(self) -> None:
        drawing = self._session.tool.value != DEFAULT_TOOL
        self.viewport().setCursor(Qt.CursorShape.CrossCursor if drawing else Qt.CursorShape.ArrowCursor)
        self.viewport().update()

    def _move_brush(self) -> None:
        if self._session.tool.value in ("brush", "erase"):
            self.viewport().update()

    def _draw_brush(self, painter: QPainter, picture: Picture, projection: Projection) -> None:
        session, pointer = self._session, self._session.pointer.value
        if session.tool.value in ("brush", "erase") and session.reviewer.editor:
            at = pointer[1] if pointer and pointer[0] == self.pane else None
            draw_brush(painter, picture, projection, at, session.corrector.brush_mm.value)

    def _add_image(self) -> pg.ImageItem:
        item = pg.ImageItem(axisOrder="row-major")
        self.scene().addItem(item)
        return item

    def _show(
        self, item: pg.ImageItem, values: np.ndarray, levels: tuple[float, float], table: np.ndarray | None
    ) -> None:
        if to := self.projection:
            item.setLookupTable(table, update=False)
            item.setImage(values, autoLevels=False, levels=levels)
            item.setTransform(QTransform(to.across, 0, 0, to.down, *to.to_screen((-0.5, -0.5))))

    def drawForeground(self, painter: QPainter, _: QRectF | QRect) -> None:
        if picture := self.picture:
            view = QRectF(self.rect())
            projection = Projection.of(picture.shown.stack, picture.shown.pose, view.width(), view.height())
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._marks.draw(painter, view, picture, projection)
            self._draw_brush(painter, picture, projection)
            annotate(painter, view, picture, projection, sparing=self.pane.kind == "plane")
            self.painted.emit()
        elif self.pane.kind not in ("main", "original"):
            waiting = "Aligning the prior scan…" if self.pane.kind in ("prior", "subtraction") else "Loading…"
            write(painter, QRectF(self.rect()), Qt.AlignmentFlag.AlignCenter, waiting, theme.QUIET)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event:  # pyqtgraph calls this with None while the view is still being built
            self.refresh()

    def showEvent(self, event: QEvent) -> None:
        self.refresh()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.ignore()

    def wheelEvent(self, event: QWheelEvent) -> None:
        turned = event.angleDelta().y()
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._viewport.zoom(_ZOOM_PER_NOTCH ** (turned / 120), self._point(event.position()))
        elif not self._drag:
            self._session.scroll(self.pane, -self._notches.add(turned))
        event.accept()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.setFocus()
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
