"""The empty window."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QLabel, QPushButton, QWidget

from msviewer.ui import theme
from msviewer.ui.widgets import column, label, row

_BUTTONS = {
    "open_files": "Open files…",
    "open_folder": "Open a folder…",
    "open_sample": "Try a simulated scan",
}


class Welcome(QWidget):
    def __init__(self, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        picture = QLabel()
        picture.setPixmap(theme.icon("drop").pixmap(64))
        lines = (
            picture,
            label("Drop a brain MRI here", scale=2.0),
            label(
                "A DICOM file, folder or zip, a NIfTI file, or slices as PNG, JPEG, TIFF or BMP", "quiet", 1.1
            ),
            label("Drop the prior study with it to see what has changed.", "quiet", 1.1),
            label("Lesions are found on FLAIR and T2. Nothing leaves this computer.", "quiet", 1.1),
        )
        for line in lines:
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.buttons = {name: QPushButton(title) for name, title in _BUTTONS.items()}
        for name, button in self.buttons.items():
            button.setMinimumHeight(32)
            button.clicked.connect(actions[name].trigger)
        buttons = row(None, *self.buttons.values(), None, margin=16, spacing=10)
        self.setLayout(column(None, *lines, buttons, None, spacing=10))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(theme.LINE), 2, Qt.PenStyle.DashLine))
            painter.drawRoundedRect(self.rect().adjusted(28, 28, -28, -28), 14, 14)
