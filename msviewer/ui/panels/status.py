"""The foot of the window: the readout, and the progress of whatever is running."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar, QToolButton

from msviewer.ui.state.picture import pointer_readout
from msviewer.ui.state.session import Session
from msviewer.ui.widgets import Line, label, refresh_on

_POLL_MS = 100


class Status(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session = session
        self.readout, self.activity = Line(), label(tone="quiet")
        self.setContentsMargins(8, 0, 0, 0)
        self.bar = QProgressBar(textVisible=False)
        self.bar.setFixedWidth(140)
        self.bar.setAccessibleName("Progress")
        self.stop = QToolButton()
        self.stop.setText("Cancel")
        self.stop.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.stop.clicked.connect(session.stop_or_resume)
        self.setFixedHeight(self.stop.sizeHint().height() + 5)  # so that the image never jumps
        self.addWidget(self.readout, 1)
        for widget in (self.activity, self.bar, self.stop, label("  For research use only ", "quiet")):
            self.addPermanentWidget(widget)
        self._poll = QTimer(self, singleShot=True, interval=_POLL_MS)
        self._poll.timeout.connect(self._show_progress)
        refresh_on(
            self,
            self._show_progress,
            session.opener.changed,
            session.library.changed,
            session.analyst.changed,
            session.follow_up.changed,
            session.opinions.changed,
        )
        refresh_on(
            self,
            self._show_readout,
            session.pointer.changed,
            session.viewport.changed,
            session.layers.overlay.changed,
            session.follow_up.prior_phase.changed,
        )

    def _show_readout(self) -> None:
        self.readout.show_text(pointer_readout(self._session))

    def _show_progress(self) -> None:
        progress, paused = self._session.progress, self._session.analyst.paused
        self.activity.setText(
            progress[0] if progress else "Analysis stopped" if paused else self._session.opener.outcome
        )
        self.bar.setVisible(progress is not None)
        self.stop.setText("Cancel" if progress else "Resume")
        self.stop.setVisible(progress is not None or paused)
        if progress:
            self.bar.setValue(round(progress[1] * 100))
            self._poll.start()
