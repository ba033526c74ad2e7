"""What is written at a pane's edges: corners, side letters, scale bar and colour bar."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPen

from msviewer.ui import theme
from msviewer.ui.state.modes import PaneKind
from msviewer.ui.state.screen.captions import colour_bar_marks, edge_letters
from msviewer.ui.state.screen.images import Banner
from msviewer.ui.state.screen.scene import Scene
from msviewer.ui.state.viewing.layers import Layer
from msviewer.ui.state.viewing.viewport import Projection
from msviewer.ui.views import colours

_MARGIN = 8
_SMALL_PANE = 420
# A small pane leaves out what the main one beside it says.
_CORNERS_IF_SMALL = {PaneKind.PLANE: ("position",), PaneKind.SEQUENCE: ("series", "window")}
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


def annotate(painter: QPainter, pane: QRectF, scene: Scene, projection: Projection, kind: PaneKind) -> None:
    """Write around a scene, in a pane of this kind."""
    area = pane.adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN)
    grid = scene.view.grid
    painter.setFont(theme.font(1.15, bold=True))
    for letters, edge in zip(edge_letters(grid) or (), _EDGES, strict=False):
        write(painter, area, edge, letters)
    painter.setFont(theme.font())
    _corners(painter, area, scene, only=_CORNERS_IF_SMALL.get(kind) if pane.width() < _SMALL_PANE else None)
    line = painter.fontMetrics().height()
    below_corners = area.adjusted(0, 4 * line, 0, 0)
    if scene.is_gap:
        write(
            painter, below_corners, _EDGES[1], "Gap: this slice is missing, and only filled in", theme.WARNING
        )
    if grid.spacing_mm:
        foot = QPointF(area.right(), area.bottom() - 2.6 * line)
        _scale_bar(painter, foot, projection.across / grid.spacing_mm[2], area.width() / 5)
    if scene.overlay:
        bar = QRectF(area.right() - 10, below_corners.top(), 10, area.height() / 4)
        _colour_bar(painter, bar, scene.overlay)
    below_patient = area.adjusted(0, (len(scene.corners.patient) + 0.3) * line, 0, 0)
    if banner := scene.image.banner:
        painter.setFont(theme.font(1.15, bold=True))
        colour = theme.ACCENT if banner in (Banner.CURRENT, Banner.SUBTRACTION) else theme.WARNING
        write(painter, below_patient, _TOP | _LEFT, banner, colour)


def _corners(painter: QPainter, area: QRectF, scene: Scene, only: tuple[str, ...] | None) -> None:
    metrics, room = painter.fontMetrics(), int(area.width() / 2) - 20
    for name, lines, corner in zip(scene.corners._fields, scene.corners, _CORNERS, strict=True):
        if only is None or name in only:
            if name == "position":  # broken at its commas, as shortening would drop the side's letter
                is_cramped = any(metrics.horizontalAdvance(line) > room for line in lines)
                lines = ", ".join(lines).split(", ") if is_cramped else lines
            fitted = (metrics.elidedText(line, Qt.TextElideMode.ElideMiddle, room) for line in lines)
            write(painter, area, corner, "\n".join(fitted))


def write(
    painter: QPainter, area: QRectF, align: Qt.AlignmentFlag, text: str, colour: str = theme.TEXT
) -> None:
    """Text on a dark plate, to be legible on bright tissue."""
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
    table = colours.overlay_table(fading=bool(layer.against))
    for entry in range(0, 256, 15):
        gradient.setColorAt(entry / 255, QColor.fromRgba(table[entry]))
    painter.fillRect(bar, QColor(theme.LINE))
    painter.fillRect(bar, gradient)
    write(painter, QRectF(bar.left(), bar.top() - 4, bar.width(), 0), _BOTTOM | _RIGHT, layer.title)
    beside = bar.translated(-bar.width() - 4, 0)
    top, middle, foot = colour_bar_marks(layer)
    is_roomy = bar.height() >= (2 * len(foot.split()) + 1) * painter.fontMetrics().height()
    foot = foot.replace(" ", "\n") if is_roomy else foot.partition(" ")[0]
    for text, height in zip((top, middle, foot), (_TOP, _ALIGN.AlignVCenter, _BOTTOM), strict=True):
        if text:
            write(painter, beside, height | _RIGHT, text)
