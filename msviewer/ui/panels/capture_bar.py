"""The strip above a pane of a screen capture, which shows what was judged and what was not."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from msviewer.scans.panes import Box, Capture
from msviewer.ui import theme
from msviewer.ui.state.events import Watched
from msviewer.ui.state.opening.capture_map import CaptureMap
from msviewer.ui.widgets import button, column, holding, label, refresh_on, row
from msviewer.words import counted

_MAP_WIDTH, _MAP_HEIGHT = 184, 104
_DIMMED = 0.35


class _Map(QWidget):
    """The capture, dimmed outside its numbered panes. What was passed over has a dashed frame."""

    def __init__(self, capture_map: CaptureMap, private: Watched[bool]) -> None:
        super().__init__()
        self._capture_map, self._private = capture_map, private
        self.setFixedSize(_MAP_WIDTH, _MAP_HEIGHT)
        self.setAccessibleName("Map of the screen capture")

    def frame_of(self, box: Box, capture: Capture) -> QRectF:
        """Where a part of the capture is drawn."""
        rows, columns = capture.shape
        scale = min(self.height() / rows, self.width() / columns)
        frame = QRectF(box.left * scale, box.top * scale, box.width * scale, box.height * scale)
        return frame.translated((self.width() - columns * scale) / 2, (self.height() - rows * scale) / 2)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if pane := self._capture_map.pane:
            for number, box in enumerate(pane.capture.panes, start=1):
                if self.frame_of(box, pane.capture).contains(event.position()):
                    self._capture_map.show_pane(number)

    def paintEvent(self, event: QPaintEvent) -> None:
        if (pane := self._capture_map.pane) is None:
            return
        capture = pane.capture
        with QPainter(self) as painter:
            self._paint_picture(painter, capture)
            painter.setPen(QPen(QColor(theme.QUIET), 1, Qt.PenStyle.DashLine))
            for box in capture.thumbnails:
                painter.drawRect(self.frame_of(box, capture))
            painter.setFont(theme.font(0.8, bold=True))
            for number, box in enumerate(capture.panes, start=1):
                is_shown = number == pane.number
                painter.setPen(QPen(QColor(theme.ACCENT if is_shown else theme.QUIET), 2 if is_shown else 1))
                frame = self.frame_of(box, capture)
                painter.drawRect(frame)
                if pane.has_others:
                    painter.setPen(QColor("white"))
                    painter.drawText(frame.adjusted(2, 0, 0, 0), str(number))

    def _paint_picture(self, painter: QPainter, capture: Capture) -> None:
        whole = self.frame_of(Box(0, 0, *capture.shape), capture)
        painter.fillRect(whole, QColor("black"))
        overview = self._capture_map.overview
        if overview is None or self._private.value:  # a viewer writes the patient's name all over
            return
        rows, columns = overview.grey.shape
        image = QImage(overview.grey.data, columns, rows, columns, QImage.Format.Format_Grayscale8)
        size = (whole.size() * self.devicePixelRatioF()).toSize()
        image = image.scaled(size, mode=Qt.TransformationMode.SmoothTransformation)
        painter.setOpacity(_DIMMED)
        painter.drawImage(whole, image)
        painter.setOpacity(1.0)
        for box in capture.panes:
            painter.setClipRect(self.frame_of(box, capture))
            painter.drawImage(whole, image)
        painter.setClipping(False)


class CaptureBar(QWidget):
    """The map, what it means, and a way to read it as one picture."""

    def __init__(self, capture_map: CaptureMap, private: Watched[bool]) -> None:
        super().__init__()
        self._capture_map = capture_map
        self.map = _Map(capture_map, private)
        self.heading, self.text = label(bold=True, wrap=True), label(wrap=True)
        self.whole = button("Read it as one picture", capture_map.show_whole)
        self.whole.setToolTip("For a picture that was cut up wrongly")
        words = column(self.heading, self.text, None, row(self.whole, None), spacing=2)
        line = row(self.map, words, margin=6, spacing=10)
        self.setLayout(column(holding(line, "bar")))
        refresh_on(self, self._refresh, capture_map.changed, private.changed)

    def _refresh(self) -> None:
        pane, overview = self._capture_map.pane, self._capture_map.overview
        self.setVisible(pane is not None)
        if pane is None:
            return
        if pane.has_others:
            self.heading.setText(f"Pane {pane.number} of {len(pane.capture.panes)} in a screen capture")
            sentences = ["Only the numbered panes were judged, each alone. Click one to read it."]
        else:
            self.heading.setText("Part of a screen capture")
            sentences = ["Only the framed part was judged."]
        if thumbnails := pane.capture.thumbnails:
            sentences.append(f"Passed over: {counted(len(thumbnails), 'small image')} (dashed).")
        if overview and overview.has_stored_work:
            sentences.append("You have stored work on the whole picture.")
        self.text.setText(" ".join(sentences))
        self.map.update()
