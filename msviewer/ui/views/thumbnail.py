"""A close view of one lesion."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QTransform

from msviewer.ui.state.viewing.layers import Layer
from msviewer.ui.state.viewing.viewport import Point, View
from msviewer.ui.views.frames import lay_over
from msviewer.ui.views.marks import lesion_paths

_LEAST_ACROSS_MM = 56.0
_ROOM_AROUND = 1.5
_OVERLAY_OPACITY = 0.8


def draw_thumbnail(
    painter: QPainter,
    frame: QRectF,
    pixels: np.ndarray,
    view: View,
    mask: np.ndarray,
    pen: QPen | None,
    overlay: Layer | None = None,
) -> None:
    """Draw (row, column) `pixels` around the bool `mask` in a square, in the view's window."""
    sizes = np.array(view.grid.spacing_mm[1:] if view.grid.spacing_mm else (1.0, 1.0))
    inside = np.argwhere(mask)
    centre: Point = tuple((inside.min(axis=0) + inside.max(axis=0)) / 2)
    across_mm = max(_LEAST_ACROSS_MM, _ROOM_AROUND * float(((np.ptp(inside, axis=0) + 1) * sizes).max()))
    reach = across_mm / 2 / sizes
    top, left = np.maximum(np.floor(centre - reach).astype(int) - 1, 0)
    bottom, right = np.ceil(centre + reach).astype(int) + 2

    grey = np.clip((pixels[top:bottom, left:right] - view.window.low) / view.window.width, 0, 1)
    grey = np.ascontiguousarray(255 * (1 - grey if view.inverted else grey), np.uint8)
    image = QImage(grey.data, grey.shape[1], grey.shape[0], grey.shape[1], QImage.Format.Format_Grayscale8)
    if overlay:
        image = image.convertToFormat(QImage.Format.Format_RGB32)
        lay_over(image, replace(overlay, values=overlay.values[top:bottom, left:right]), _OVERLAY_OPACITY)
    down, across = frame.width() / across_mm * sizes
    middle = frame.center()
    to_frame = QTransform(across, 0, 0, down, middle.x() - centre[1] * across, middle.y() - centre[0] * down)

    painter.save()
    painter.setClipRect(frame, Qt.ClipOperation.IntersectClip)
    painter.setRenderHints(QPainter.RenderHint.SmoothPixmapTransform | QPainter.RenderHint.Antialiasing)
    painter.fillRect(frame, QColor("black"))
    painter.drawImage(to_frame.mapRect(QRectF(left - 0.5, top - 0.5, grey.shape[1], grey.shape[0])), image)
    if pen:
        painter.strokePath(to_frame.map(lesion_paths(mask)[1]), pen)
    painter.restore()
