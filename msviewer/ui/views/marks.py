"""What is drawn on the anatomy: lesion outlines, the reader's region and the crosshair."""

import numpy as np
from pyqtgraph import arrayToQPath
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QTransform

from msviewer.lesions.findings import Findings
from msviewer.ui import theme
from msviewer.ui.state.picture import Picture
from msviewer.ui.state.viewport import Projection
from msviewer.ui.views.annotations import write


def lesion_paths(labels: np.ndarray) -> dict[int, QPainterPath]:
    """For each id in a (row, column) label image, its edge, with x the column and y the row."""
    from skimage.measure import find_contours

    rows, columns = np.nonzero(labels)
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
            path.addPath(arrayToQPath(x, y, finiteCheck=False))
    return paths


class Marks:
    """Keeps the outlines of the slices that it has drawn, for as long as the findings are the same."""

    def __init__(self) -> None:
        self._findings: Findings | None = None
        self._paths: dict[int, dict[int, QPainterPath]] = {}

    def draw(self, painter: QPainter, view: QRectF, picture: Picture, projection: Projection) -> None:
        if picture.findings is not self._findings:
            self._findings, self._paths = picture.findings, {}
        if picture.bare:
            return
        painter.setBrush(Qt.BrushStyle.NoBrush)
        self._draw_lesions(painter, picture, projection)
        if region := picture.region:
            corners = (QPointF(*projection.to_screen(corner)) for corner in (region.start, region.end))
            painter.setPen(QPen(QColor(theme.REGION), 1.3))
            box = QRectF(next(corners), next(corners)).normalized()
            (painter.drawEllipse if region.shape == "ellipse" else painter.drawRect)(box)
        if picture.spot:
            _cross(painter, QPointF(*projection.to_screen(picture.spot)), theme.TEXT, 14, 22)
        if crosshair := picture.shown.pose.crosshair:
            _cross(
                painter,
                QPointF(*projection.to_screen(crosshair)),
                theme.ACCENT,
                7,
                view.width() + view.height(),
            )

    def _draw_lesions(self, painter: QPainter, picture: Picture, projection: Projection) -> None:
        findings, index = picture.findings, picture.shown.pose.index
        if findings is None or not picture.outlined:
            return
        if index not in self._paths:
            self._paths[index] = lesion_paths(findings.labels[index])
        to_screen = QTransform(projection.across, 0, 0, projection.down, projection.left, projection.top)
        doubtful = {lesion.id for lesion in findings.doubtful}
        painter.setFont(theme.font(1.0, bold=True))
        for number, path in self._paths[index].items():
            if number not in picture.outlined:
                continue
            chosen, on_screen = number == picture.chosen, to_screen.map(path)
            colour = (
                theme.CHOSEN_FINDING if chosen else theme.DOUBTFUL if number in doubtful else theme.FINDING
            )
            style = Qt.PenStyle.DashLine if number in doubtful else Qt.PenStyle.SolidLine
            painter.strokePath(on_screen, QPen(QColor(colour), 1.8 if chosen else 1.2, style))
            if chosen:
                corner = on_screen.boundingRect().topRight() + QPointF(2, 0)
                align = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignBottom
                write(painter, QRectF(corner, corner), align, str(number), colour)


def _cross(painter: QPainter, centre: QPointF, colour: str, gap: float, reach: float) -> None:
    painter.setPen(QPen(QColor(colour), 1))
    centre = QPointF(int(centre.x()) + 0.5, int(centre.y()) + 0.5)  # or each line is smeared over two
    ways = (QPointF(1, 0), QPointF(-1, 0), QPointF(0, 1), QPointF(0, -1))
    painter.drawLines([QLineF(centre + way * gap, centre + way * reach) for way in ways])
