"""What is written at a view's edges: corners, side letters, scale bar, colour bar and legend."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPen

from msviewer.ui import theme
from msviewer.ui.state.captions import number
from msviewer.ui.state.layers import Layer
from msviewer.ui.state.picture import Picture
from msviewer.ui.state.viewport import Projection, edge_letters
from msviewer.ui.views import colours

_MARGIN = 8
_SMALL_VIEW = 420
_PLATE = QColor(0, 0, 0, 150)
_SCALE_LENGTHS_MM = (100, 50, 20, 10, 5, 2, 1, 0.5, 0.2, 0.1)
_ALIGN = Qt.AlignmentFlag
_LEFT, _RIGHT, _TOP, _BOTTOM = _ALIGN.AlignLeft, _ALIGN.AlignRight, _ALIGN.AlignTop, _ALIGN.AlignBottom
_CORNERS = (_TOP | _LEFT, _TOP | _RIGHT, _BOTTOM | _LEFT, _BOTTOM | _RIGHT)
_EDGES = (
    _LEFT | _ALIGN.AlignVCenter,
    _TOP | _ALIGN.AlignHCenter,
    _RIGHT | _ALIGN.AlignVCenter,
    _BOTTOM | _ALIGN.AlignHCenter,
)


def annotate(
    painter: QPainter, view: QRectF, picture: Picture, projection: Projection, sparing: bool
) -> None:
    """`sparing` leaves out of a small view what the main one beside it says."""
    area = view.adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN)
    stack = picture.shown.stack
    painter.setFont(theme.font(1.15, bold=True))
    for letters, edge in zip(edge_letters(stack) or (), _EDGES, strict=False):
        write(painter, area, edge, letters)
    painter.setFont(theme.font())
    metrics, room = painter.fontMetrics(), int(area.width() / 2) - 20
    for lines, corner in zip(picture.corners, _CORNERS, strict=True):
        if sparing and view.width() < _SMALL_VIEW and corner != _BOTTOM | _LEFT:
            continue
        fitted = (metrics.elidedText(line, Qt.TextElideMode.ElideMiddle, room) for line in lines)
        write(painter, area, corner, "\n".join(fitted))
    line = metrics.height()
    if banner := picture.image.banner:
        painter.setFont(theme.font(1.15, bold=True))
        colour = theme.WARNING if banner == "Prior" else theme.ACCENT
        write(
            painter,
            area.adjusted(0, (len(picture.corners[0]) + 0.3) * line, 0, 0),
            _TOP | _LEFT,
            banner,
            colour,
        )
        painter.setFont(theme.font())
    if picture.shown.pose.index in stack.filled_slices:
        below_corners = area.adjusted(0, 4 * line, 0, 0)
        write(
            painter, below_corners, _EDGES[1], "Gap: this slice is missing, and only filled in", theme.WARNING
        )
    if stack.spacing_mm:
        foot = QPointF(area.right(), area.bottom() - 2.6 * line)
        _scale_bar(painter, foot, projection.across / stack.spacing_mm[2], area.width() / 5)
    if picture.overlay:
        _colour_bar(
            painter, QRectF(area.right() - 10, area.top() + 4 * line, 10, area.height() / 4), picture.overlay
        )
    if picture.anatomy is not None:
        _anatomy_legend(painter, QPointF(area.left(), area.top() + 4 * line))


def write(
    painter: QPainter, area: QRectF, align: Qt.AlignmentFlag, text: str, colour: str = theme.TEXT
) -> None:
    """On a dark plate, to be legible on bright tissue."""
    flags = align.value | Qt.TextFlag.TextDontClip.value
    painter.fillRect(painter.boundingRect(area, flags, text).adjusted(-2, 0, 2, 0), _PLATE)
    painter.setPen(QColor(colour))
    painter.drawText(area, flags, text)


def scale_length_mm(pixels_per_mm: float, room: float) -> float:
    return next((mm for mm in _SCALE_LENGTHS_MM if mm * pixels_per_mm <= room), _SCALE_LENGTHS_MM[-1])


def _scale_bar(painter: QPainter, right: QPointF, pixels_per_mm: float, room: float) -> None:
    length = scale_length_mm(pixels_per_mm, room)
    left, tick = right - QPointF(length * pixels_per_mm, 0), QPointF(0, -5)
    for pen in (QPen(QColor("black"), 3), QPen(QColor(theme.TEXT), 1)):
        painter.setPen(pen)
        painter.drawPolyline([left + tick, left, right, right + tick])
    write(painter, QRectF(left + tick, right + tick), _BOTTOM | _RIGHT, f"{length:g} mm")


def _colour_bar(painter: QPainter, bar: QRectF, layer: Layer) -> None:
    gradient = QLinearGradient(bar.bottomLeft(), bar.topLeft())
    for entry in range(0, 256, 15):
        gradient.setColorAt(entry / 255, QColor.fromRgb(colours.viridis()[entry]))
    painter.fillRect(bar, gradient)
    write(painter, QRectF(bar.left(), bar.top() - 4, bar.width(), 0), _BOTTOM | _RIGHT, layer.title)
    if layer.scale:
        beside = bar.translated(-bar.width() - 4, 0)
        write(painter, beside, _TOP | _RIGHT, number(layer.scale.high))
        write(painter, beside, _BOTTOM | _RIGHT, number(layer.scale.low))


def _anatomy_legend(painter: QPainter, corner: QPointF) -> None:
    line = painter.fontMetrics().height()
    for place, (name, (red, green, blue, _)) in enumerate(colours.ANATOMY.values()):
        swatch = QRectF(corner.x(), corner.y() + place * line, 9, 9)
        painter.fillRect(swatch, QColor(red, green, blue))
        write(painter, swatch.translated(14, 0), _LEFT | _ALIGN.AlignVCenter, name)
