"""What is drawn on the anatomy: lesion outlines, the reader's region and the crosshair."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF, QTransform

from msviewer.ui import theme
from msviewer.ui.state.modes import Tool
from msviewer.ui.state.reviewing.rows import Look, row_label
from msviewer.ui.state.screen.images import Banner
from msviewer.ui.state.screen.scene import Scene, alike
from msviewer.ui.state.viewing.ruler import Length
from msviewer.ui.state.viewing.viewport import Point, Projection
from msviewer.ui.views.annotations import write

_CROSSHAIR = "#a06cb2f0"
LOOKS = {
    Look.PROPOSED: (theme.FINDING, Qt.PenStyle.SolidLine, ""),
    Look.SHRUNK: (theme.SHRUNK, Qt.PenStyle.SolidLine, ""),
    Look.STABLE: (theme.STABLE, Qt.PenStyle.SolidLine, ""),
    Look.DOUBTFUL: (theme.DOUBTFUL, Qt.PenStyle.DashLine, "?"),
    Look.ACCEPTED: (theme.ACCEPTED, Qt.PenStyle.SolidLine, " \N{CHECK MARK}"),
    Look.REJECTED: (theme.REJECTED, Qt.PenStyle.DotLine, " \N{BALLOT X}"),
}


def path_through(x: np.ndarray, y: np.ndarray) -> QPainterPath:
    """The straight lines from each point to the next."""
    points = QPolygonF(list(map(QPointF, x.tolist(), y.tolist())))
    path = QPainterPath()
    path.addPolygon(points)
    return path


def lesion_paths(labels: np.ndarray) -> dict[int, QPainterPath]:
    """For each id in a (row, column) label image, its edge, with x the column and y the row."""
    from skimage.measure import find_contours

    rows, columns = np.divmod(np.flatnonzero(labels != 0), labels.shape[1])  # ten times as quick as nonzero
    ids = labels[rows, columns]
    paths = {}
    for each in np.unique(ids):
        own_rows, own_columns = rows[ids == each], columns[ids == each]
        corner = np.array([own_rows.min() - 1, own_columns.min() - 1])  # a border closes every contour
        inside = np.zeros((np.ptp(own_rows) + 3, np.ptp(own_columns) + 3))
        inside[own_rows - corner[0], own_columns - corner[1]] = 1
        path = paths[int(each)] = QPainterPath()
        for contour in find_contours(inside, 0.5, fully_connected="high"):
            y, x = (contour + corner).T
            path.addPath(path_through(x, y))
    return paths


class Marks:
    """Draws the marks of a scene. It keeps the last outlines, as a drag redraws them many times."""

    def __init__(self) -> None:
        self._labels: np.ndarray | None = None
        self._paths: dict[int, QPainterPath] = {}

    def draw(self, painter: QPainter, scene: Scene, projection: Projection) -> None:
        painter.setBrush(Qt.BrushStyle.NoBrush)
        self._draw_lesions(painter, scene, projection)
        if region := scene.region:
            corners = (QPointF(*projection.to_screen(corner)) for corner in (region.start, region.end))
            painter.setPen(QPen(QColor(theme.REGION), 1.3))
            box = QRectF(next(corners), next(corners)).normalized()
            (painter.drawEllipse if region.tool is Tool.ELLIPSE else painter.drawRect)(box)
        if scene.spot:
            _cross(painter, QPointF(*projection.to_screen(scene.spot)), theme.TEXT, 14, 22)
        for length in scene.lengths:
            _draw_length(painter, length, projection)

    def _draw_lesions(self, painter: QPainter, scene: Scene, projection: Projection) -> None:
        if scene.labels is None or not scene.looks:
            return
        if not alike(scene.labels, self._labels):
            self._labels, self._paths = scene.labels, lesion_paths(scene.labels)
        to_screen = QTransform(projection.across, 0, 0, projection.down, projection.left, projection.top)
        painter.setFont(theme.font(1.0, bold=True))
        changed = {} if scene.changed_tissue is None else lesion_paths(scene.changed_tissue)
        for path in changed.values():
            painter.strokePath(to_screen.map(path), QPen(QColor(theme.TEXT), 1.0, Qt.PenStyle.DotLine))
        for number, path in self._paths.items():
            if number not in scene.looks:
                continue
            chosen, on_screen = number in scene.chosen, to_screen.map(path)
            colour, style, sign = LOOKS[scene.looks[number]]
            colour = theme.CHOSEN_FINDING if chosen and not sign else colour
            if scene.image.banner is Banner.PRIOR:  # it is the current scan's outline, and must hide nothing
                style = Qt.PenStyle.DotLine
            width = 1.8 if chosen else 1.2
            # Orange is lost in a map's yellow, and grey in the brain's.
            if scene.overlay or (colour == theme.STABLE and style is Qt.PenStyle.SolidLine):
                painter.strokePath(on_screen, QPen(QColor("black"), width + 2))
            painter.strokePath(on_screen, QPen(QColor(colour), width, style))
            if chosen:
                corner = on_screen.boundingRect().topRight() + QPointF(2, 0)
                align = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignBottom
                write(painter, QRectF(corner, corner), align, f"{row_label(number)}{sign}", colour)


def draw_crosshair(painter: QPainter, crosshair: Point, projection: Projection) -> None:
    reach = painter.device().width() + painter.device().height()
    _cross(painter, QPointF(*projection.to_screen(crosshair)), _CROSSHAIR, 14, reach)


def draw_brush(
    painter: QPainter, scene: Scene, projection: Projection, pointer: Point | None, width_mm: float
) -> None:
    """The stroke so far, and the brush's edge around the pointer."""
    from msviewer.review.tools import pixel_mm

    width = width_mm * projection.across / pixel_mm(scene.view.grid)[2]
    if stroke := scene.stroke:
        colour = QColor(theme.REJECTED if stroke.erases else theme.ACCEPTED)
        colour.setAlpha(90)
        points = [QPointF(*projection.to_screen(point)) for point in stroke.points]
        painter.setPen(QPen(colour, width, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin))
        painter.drawPolyline([points[0] + QPointF(0.1, 0), *points])
    if pointer:
        painter.setPen(QPen(QColor(theme.TEXT), 1))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawEllipse(QPointF(*projection.to_screen(pointer)), width / 2, width / 2)


def _draw_length(painter: QPainter, length: Length, projection: Projection) -> None:
    line = QLineF(*(QPointF(*projection.to_screen(end)) for end in (length.start, length.end)))
    across = line.normalVector()
    across.setLength(4)
    tick = QPointF(across.dx(), across.dy())
    painter.setPen(QPen(QColor(theme.REGION), 1.3))
    painter.drawLines([line, *(QLineF(end - tick, end + tick) for end in (line.p1(), line.p2()))])
    painter.setFont(theme.font())
    beside = max(line.p1(), line.p2(), key=QPointF.x) + QPointF(8, 0)
    align = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
    write(painter, QRectF(beside, beside), align, length.text, theme.REGION)


def _cross(painter: QPainter, centre: QPointF, colour: str, gap: float, reach: float) -> None:
    painter.setPen(QPen(QColor(colour), 1))
    centre = QPointF(int(centre.x()) + 0.5, int(centre.y()) + 0.5)  # or each line is smeared over two
    ways = (QPointF(1, 0), QPointF(-1, 0), QPointF(0, 1), QPointF(0, -1))
    painter.drawLines([QLineF(centre + way * gap, centre + way * reach) for way in ways])
