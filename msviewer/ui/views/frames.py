"""A scene drawn at the size of its pane, and the next slice's drawn before the reader scrolls to it."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QImage, QPainter, QTransform

from msviewer.ui.state.modes import PaneKind
from msviewer.ui.state.screen.scene import Scene, alike
from msviewer.ui.state.viewing.layers import Layer
from msviewer.ui.state.viewing.viewport import Projection
from msviewer.ui.state.worker import JobSlot, Worker
from msviewer.ui.views import colours
from msviewer.ui.views.annotations import annotate
from msviewer.ui.views.marks import Marks


class FrameRequest(NamedTuple):
    """All that a frame depends on."""

    scene: Scene
    size: QSize
    pixel_ratio: float
    kind: PaneKind


class Frames:
    """The frame on screen and one more. Each is shown only for a request just like its own."""

    def __init__(self, worker: Worker) -> None:
        self._preparing, self._marks = JobSlot(worker), Marks()
        self._shown: tuple[FrameRequest, QImage] | None = None
        self._prepared: tuple[FrameRequest, QImage] | None = None

    def of(self, request: FrameRequest) -> QImage:
        kept = (each for each in (self._prepared, self._shown) if each and all(map(alike, each[0], request)))
        self._shown = next(kept, None) or (request, draw(request, self._marks))
        return self._shown[1]

    def prepare(self, request: FrameRequest) -> None:
        self._preparing.submit(lambda _: (request, draw(request, Marks())), self._keep)

    def clear(self) -> None:
        self._preparing.cancel()
        self._shown, self._prepared, self._marks = None, None, Marks()

    def _keep(self, prepared: tuple[FrameRequest, QImage]) -> None:
        self._prepared = prepared


def draw(request: FrameRequest, marks: Marks) -> QImage:
    """The frame for a request. It touches no widget, so any thread may call it."""
    scene, area = request.scene, QRectF(0, 0, request.size.width(), request.size.height())
    projection = Projection.of(scene.view, area.width(), area.height())
    frame = QImage(request.size * request.pixel_ratio, QImage.Format.Format_RGB32)
    frame.setDevicePixelRatio(request.pixel_ratio)
    frame.fill(Qt.GlobalColor.black)
    with QPainter(frame) as painter:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        corner = projection.to_screen((-0.5, -0.5))
        painter.setTransform(QTransform(projection.across, 0, 0, projection.down, *corner))
        painter.drawImage(0, 0, _blended(scene))
        painter.resetTransform()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        marks.draw(painter, scene, projection)
        annotate(painter, area, scene, projection, request.kind)
    return frame


def _blended(scene: Scene) -> QImage:
    """The image with its overlays, at the slice's own size: Qt is only quick to enlarge one RGB32 image."""
    image = scene.image
    grey = _bytes(image.pixels, image.window.span, 255, image.inverted)
    blend = _wrapped(grey, QImage.Format.Format_Grayscale8).convertToFormat(QImage.Format.Format_RGB32)
    if scene.overlay:
        lay_over(blend, scene.overlay, scene.opacity)
    if scene.anatomy is not None:
        _paint_over(blend, np.ascontiguousarray(scene.anatomy, np.uint8), colours.anatomy_table(), 1.0)
    return blend


def lay_over(image: QImage, overlay: Layer, opacity: float) -> None:
    """Colour an RGB32 image by an overlay of its own size."""
    if overlay.scale:
        entries = _bytes(overlay.values, overlay.scale.span, 256)
        _paint_over(image, entries, colours.overlay_table(fading=bool(overlay.against)), opacity)


def _paint_over(image: QImage, entries: np.ndarray, table: list[int], opacity: float) -> None:
    layer = _wrapped(entries, QImage.Format.Format_Indexed8)
    layer.setColorTable(table)
    with QPainter(image) as painter:
        painter.setOpacity(opacity)
        painter.drawImage(0, 0, layer)


def _bytes(values: np.ndarray, span: tuple[float, float], steps: int, inverted: bool = False) -> np.ndarray:
    """`span` as 0 to `steps`, clipped to a byte. A NaN becomes 0, also when inverted."""
    start, end = span[::-1] if inverted else span
    with np.errstate(over="ignore"):
        scaled = np.subtract(values, start, dtype=np.float32, order="C")
        scaled *= steps / ((end - start) or 1)
    np.clip(scaled, 0, 255, out=scaled)
    scaled[np.isnan(scaled)] = 0
    return scaled.astype(np.uint8)


def _wrapped(entries: np.ndarray, kind: QImage.Format) -> QImage:
    """An image that shares the memory of (row, column) bytes, which must outlive it."""
    rows, columns = entries.shape
    return QImage(entries.data, columns, rows, columns, kind)
