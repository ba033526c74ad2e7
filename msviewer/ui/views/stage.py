"""The middle of the window: the views in their layout, and the slice slider under them."""

from PySide6.QtCore import QBuffer, QIODevice, Qt, QTimer, Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from msviewer.ui.state.display import Pane
from msviewer.ui.state.sequences import PLACES
from msviewer.ui.state.session import Session
from msviewer.ui.state.viewport import Viewport
from msviewer.ui.views.hint import Hint
from msviewer.ui.views.slice_view import SliceView
from msviewer.ui.views.strip import VoteStrip
from msviewer.ui.widgets import column, holding, refresh_on

_FLICKER_MS = 450
Cell = tuple[int, int, int]
"""Row, column, and how many rows it spans."""


class Stage(QWidget):
    """`filling` is the view that has the whole window, if one has."""

    fill_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.filling: SliceView | None = None
        self._cells: dict[SliceView, Cell] = {}
        self._grid = QGridLayout()
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(2)
        self._views = holding(self._grid)
        self.view, self.original = self._make(Pane("main")), self._make(Pane("original"))
        self.planes = [self._make(Pane("plane", place)) for place in range(2)]
        self.sequences = [self._make(Pane("sequence", place)) for place in range(PLACES)]
        self.prior, self.subtraction = self._make(Pane("prior")), self._make(Pane("subtraction"))
        self.strip = VoteStrip(session)
        self.setLayout(column(self._views, self.strip, spacing=0))
        self.hint = Hint(session.notices, self)
        self._flicker = QTimer(self, interval=_FLICKER_MS)
        phase = session.follow_up.prior_phase
        self._flicker.timeout.connect(lambda: phase.set(not phase.value))
        refresh_on(
            self,
            self._arrange,
            session.display.changed,
            session.layout.changed,
            session.library.current_changed,
            session.sequences.changed,
            session.follow_up.mode.changed,
        )

    @property
    def active_pane(self) -> Pane:
        """What the keys act on: the view that was clicked last."""
        return next((view for view in self._cells if view.hasFocus()), self.filling or self.view).pane

    @property
    def active_viewport(self) -> Viewport:
        return self._session.viewport_of(self.active_pane)

    def toggle_fill(self, view: SliceView | None = None) -> None:
        self.filling = None if self.filling else view or self.view
        self._arrange()
        self.fill_changed.emit()

    def png(self, private: bool) -> bytes:
        """The views as they are on screen, or else without patient details and with nothing but the brain."""
        before, buffer = self._session.private.value, QBuffer()
        self._session.private.set(private)
        self._session.display.update(brain_only=private)
        try:
            for view in self._cells:
                view.refresh()
            buffer.open(QIODevice.OpenModeFlag.WriteOnly)
            self._views.grab().save(buffer, "PNG")
        finally:
            self._session.private.set(before)
            self._session.display.update(brain_only=False)
        return bytes(buffer.data().data())

    def _make(self, pane: Pane) -> SliceView:
        view = SliceView(self._session, pane)
        view.setParent(self._views)
        view.hide()
        view.double_clicked.connect(lambda: self.toggle_fill(view))
        # Queued, so that the image has reached the screen before torch is imported.
        view.painted.connect(self._begin_analysis, Qt.ConnectionType.QueuedConnection)
        return view

    def _begin_analysis(self) -> None:
        self._session.analyst.begin()

    def _plan(self) -> tuple[dict[SliceView, Cell], tuple[int, int]]:
        """Where each view goes, and the two columns' shares of the width."""
        session, main = self._session, self.view
        layout, mode = session.layout.value, session.follow_up.mode.value
        if layout == "planes":
            return {main: (0, 0, 2), self.planes[0]: (0, 1, 1), self.planes[1]: (1, 1, 1)}, (3, 2)
        if layout == "sequences":
            others = [view for view, on in zip(self.sequences, session.sequences.chosen, strict=True) if on]
            cells = {1: [(0, 1, 2)], 2: [(0, 1, 1), (1, 1, 1)]}.get(
                len(others), [(0, 1, 1), (1, 0, 1), (1, 1, 1)]
            )
            own = (0, 0, 1 if len(others) == PLACES else 2)
            return {main: own, **dict(zip(others, cells, strict=False))}, (
                3,
                {0: 0, 2: 2}.get(len(others), 3),
            )
        if layout == "compare" and mode == "subtraction":
            return {self.prior: (0, 0, 1), main: (1, 0, 1), self.subtraction: (0, 1, 2)}, (2, 3)
        if layout == "compare" and mode == "beside":
            return {self.prior: (0, 0, 2), main: (0, 1, 2)}, (1, 1)
        if session.shows_original:
            return {self.original: (0, 0, 2), main: (0, 1, 2)}, (1, 1)
        return {main: (0, 0, 2)}, (1, 0)

    def _arrange(self) -> None:
        session, (cells, shares) = self._session, self._plan()
        scan = session.library.current
        if self.filling and not (scan and self.filling in cells):
            self.toggle_fill()
        if self.filling:
            cells, shares = {self.filling: (0, 0, 2)}, (1, 0)
        self.strip.setVisible(scan is not None and len(scan.stack) > 1)
        if session.layout.value != "compare" or session.follow_up.mode.value != "flicker":
            self._flicker.stop()
        elif not self._flicker.isActive():
            self._flicker.start()
        if cells == self._cells:
            return
        had_focus = any(view.hasFocus() and view not in cells for view in self._cells)
        for view in self._cells:
            self._grid.removeWidget(view)
            view.setVisible(view in cells)
        for view, (row, place, rows) in cells.items():
            self._grid.addWidget(view, row, place, rows, 1)
            view.show()
        for place, share in enumerate(shares):
            self._grid.setColumnStretch(place, share)
            self._grid.setRowStretch(place, 1)
        self._cells = cells
        if had_focus:
            next(iter(cells)).setFocus()
