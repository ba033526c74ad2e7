"""The empty window."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QLabel, QPushButton, QWidget

from msviewer.ui import theme
from msviewer.ui.widgets import column, label, row
from msviewer.words import CTRL

Action = Callable[[], object]


class Welcome(QWidget):
    """What can be dropped, and the ways to start."""

    def __init__(
        self,
        open_files: Action,
        open_folder: Action,
        open_sample: Action,
        show_worklist: Action,
        search_archive: Action,
    ) -> None:
        super().__init__()
        picture = QLabel()
        picture.setPixmap(theme.icon("drop").pixmap(64))
        lines = (
            picture,
            label("Drop a brain MRI here", scale=2.0),
            label("DICOM files, a folder or a zip; NIfTI, MGZ or NRRD; or slices as pictures", "quiet", 1.1),
            label("Drop the prior study with it to see what has changed.", "quiet", 1.1),
            label(f"Or paste a screenshot or a copied image with {CTRL}+V.", "quiet", 1.1),
            label("Lesions are found on FLAIR and T2. Nothing leaves this computer unasked.", "quiet", 1.1),
        )
        for line in lines:
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.buttons = {}
        for name, title, action in (
            ("open_files", "Open files…", open_files),
            ("open_folder", "Open a folder…", open_folder),
            ("archive", "Search an archive…", search_archive),
            ("open_sample", "Try a simulated scan", open_sample),
            ("worklist", "Start a worklist", show_worklist),
        ):
            button = self.buttons[name] = QPushButton(title)
            button.setMinimumHeight(32)
            button.clicked.connect(action)
        buttons = row(None, *self.buttons.values(), None, margin=16, spacing=10)
        self.setLayout(column(None, *lines, buttons, None, spacing=10))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(theme.LINE), 2, Qt.PenStyle.DashLine))
            painter.drawRoundedRect(self.rect().adjusted(28, 28, -28, -28), 14, 14)
