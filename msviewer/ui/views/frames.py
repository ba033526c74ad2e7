"""A picture drawn at the size of its view, and the next slice's drawn before the reader scrolls to it."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QImage, QPainter, QTransform

from msviewer.ui.state.picture import Picture, alike
from msviewer.ui.state.viewport import Projection
from msviewer.ui.state.worker import Latest, Worker
from msviewer.ui.views import colours
from msviewer.ui.views.annotations import annotate
from msviewer.ui.views.marks import Marks


class Order(NamedTuple):
    """All that a frame depends on. `sparing` leaves out of a small view what the main one says."""

    picture: Picture
    size: QSize
    pixel_ratio: float
    sparing: bool


class Frames:
    """Keeps the frame on screen and one more. A frame is shown only for an order just like its own."""

    def __init__(self, worker: Worker) -> None:
        self._preparing, self._marks = Latest(worker), Marks()
        self._shown: tuple[Order, QImage] | None = None
        self._prepared: tuple[Order, QImage] | None = None

    def of(self, order: Order) -> QImage:
        kept = (each for each in (self._prepared, self._shown) if each and all(map(alike, each[0], order)))
        self._shown = next(kept, None) or (order, draw(order, self._marks))
        return self._shown[1]

    def prepare(self, order: Order) -> None:
        self._preparing.submit(lambda _: (order, draw(order, Marks())), self._keep)

    def clear(self) -> None:
        self._preparing.cancel()
        self._shown, self._prepared, self._marks = None, None, Marks()

    def _keep(self, prepared: tuple[Order, QImage]) -> None:
        self._prepared = prepared


def draw(order: Order, marks: Marks) -> QImage:
    """It touches no widget, so any thread may call it."""
    picture, view = order.picture, QRectF(0, 0, order.size.width(), order.size.height())
    to = Projection.of(picture.shown.stack, picture.shown.pose, view.width(), view.height())
    frame = QImage(order.size * order.pixel_ratio, QImage.Format.Format_RGB32)
    frame.setDevicePixelRatio(order.pixel_ratio)
    frame.fill(Qt.GlobalColor.black)
    with QPainter(frame) as painter:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.setTransform(QTransform(to.across, 0, 0, to.down, *to.to_screen((-0.5, -0.5))))
        painter.drawImage(0, 0, _blended(picture))
        painter.resetTransform()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        marks.draw(painter, view, picture, to)
        annotate(painter, view, picture, to, order.sparing)
    return frame


def _blended(picture: Picture) -> QImage:
    """At the slice's own size, because to enlarge one RGB32 image is the only quick way that Qt has."""
    image = picture.image
    grey = _bytes(image.pixels, image.window.span, 255, image.inverted)
    blend = _wrapped(grey, QImage.Format.Format_Grayscale8).convertToFormat(QImage.Format.Format_RGB32)
    layers = []
    if (overlay := picture.overlay) and overlay.scale:
        layers.append((_bytes(overlay.values, overlay.scale.span, 256), colours.viridis(), picture.opacity))
    if picture.anatomy is not None:
        layers.append((np.ascontiguousarray(picture.anatomy, np.uint8), colours.anatomy_table(), 1.0))
    for entries, table, opacity in layers:
        layer = _wrapped(entries, QImage.Format.Format_Indexed8)
        layer.setColorTable(table)
        with QPainter(blend) as painter:
            painter.setOpacity(opacity)
            painter.drawImage(0, 0, layer)
    return blend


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
    """It shares the memory of (row, column) bytes, which must outlive it."""
    rows, columns = entries.shape
    return QImage(entries.data, columns, rows, columns, kind)
