"""The foot of the window: the readout, and the progress of whatever is running."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar, QToolButton

from msviewer.ui.state.activity import Activity
from msviewer.ui.state.analysing.analyst import Analyst
from msviewer.ui.state.opening.opener import Opener
from msviewer.ui.state.screen.scenes import Scenes
from msviewer.ui.widgets import Line, label, refresh_on

_POLL_MS = 100


class Status(QStatusBar):
    """The readout on the left; on the right what is running, with a button that stops it."""

    def __init__(self, activity: Activity, analyst: Analyst, opener: Opener, scenes: Scenes) -> None:
        super().__init__(sizeGripEnabled=False)
        self._activity, self._analyst, self._opener, self._scenes = activity, analyst, opener, scenes
        self.readout, self.activity = Line(), label(tone="quiet")
        self.setContentsMargins(8, 0, 0, 0)
        self.bar = QProgressBar(textVisible=False)
        self.bar.setFixedWidth(140)
        self.bar.setAccessibleName("Progress")
        self.stop = QToolButton()
        self.stop.setText("Cancel")
        self.stop.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.stop.clicked.connect(self.stop_or_resume)
        self.setFixedHeight(self.stop.sizeHint().height() + 5)  # so that the image never jumps
        self.addWidget(self.readout, 1)
        for widget in (self.activity, self.bar, self.stop, label("  For research use only ", "quiet")):
            self.addPermanentWidget(widget)
        self._poll = QTimer(self, singleShot=True, interval=_POLL_MS)
        self._poll.timeout.connect(self._show_progress)
        refresh_on(self, self._show_progress, activity.changed)
        refresh_on(self, self._show_readout, scenes.readout_changed)

    def stop_or_resume(self) -> None:
        if self._activity.task:
            self._activity.cancel()
        else:
            self._analyst.resume()

    def _show_readout(self) -> None:
        self.readout.show_text(self._scenes.readout())

    def _show_progress(self) -> None:
        task, paused = self._activity.task, self._analyst.paused
        if task:
            self.activity.setText(task.title)
            # Otherwise the bar paints at once, and with it all of the window that is waiting to be painted.
            self.bar.setUpdatesEnabled(False)
            self.bar.setValue(round(task.share * 100))
            self.bar.setUpdatesEnabled(True)
            self._poll.start()
        else:
            self.activity.setText("Analysis stopped" if paused else self._opener.outcome)
        self.bar.setVisible(task is not None)
        self.stop.setText("Cancel" if task else "Resume")
        self.stop.setVisible(task is not None or paused)
