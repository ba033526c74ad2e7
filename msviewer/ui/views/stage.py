"""The middle of the window: the views, and the slice slider under them."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from msviewer.ui.state.session import Session
from msviewer.ui.views.slice_view import SliceView
from msviewer.ui.views.strip import VoteStrip
from msviewer.ui.widgets import column, refresh_on, row


class Stage(QWidget):
    """`filling` is the view that has the whole window, if one has."""

    fill_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.filling: SliceView | None = None
        self.original, self.view = SliceView(session, "original"), SliceView(session, "enhanced")
        self.strip = VoteStrip(session)
        self.setLayout(column(row(self.original, self.view, spacing=2), self.strip, spacing=0))
        for view in (self.original, self.view):
            view.double_clicked.connect(lambda view=view: self.toggle_fill(view))
            # Queued, so that the image has reached the screen before torch is imported.
            view.painted.connect(self._begin_analysis, Qt.ConnectionType.QueuedConnection)
        refresh_on(self, self._arrange, session.display.changed, session.library.current_changed)

    def toggle_fill(self, view: SliceView | None = None) -> None:
        self.filling = None if self.filling else view or self.view
        self._arrange()
        self.fill_changed.emit()

    def _begin_analysis(self) -> None:
        self._session.analyst.begin()

    def _arrange(self) -> None:
        side_by_side = self._session.display.value.side_by_side
        if self.filling and (
            not self._session.library.current or (self.filling is self.original and not side_by_side)
        ):
            self.toggle_fill()
        scan = self._session.library.current
        self.strip.setVisible(scan is not None and len(scan.stack) > 1)
        self.original.setVisible(side_by_side and self.filling is not self.view)
        self.view.setVisible(self.filling is not self.original)
