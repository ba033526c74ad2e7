"""Where Windows and macOS treat a program otherwise than Linux does."""

import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QEvent, QSettings, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

_GATHERING_MS = 100
_FORGETTING_MS = 1000
_VISITED_FOLDERS = ("FileDialog/history", "FileDialog/lastVisited")


class Application(QApplication):
    """Finder hands files over as events, one for each, and not as arguments. `handed_over` gives them."""

    handed_over = Signal(list)

    def __init__(self, arguments: list[str]) -> None:
        super().__init__(arguments)
        self._paths: list[str] = []

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QFileOpenEvent):
            return super().event(event)
        if not self._paths:  # the slices of a series must be opened together
            QTimer.singleShot(_GATHERING_MS, self._hand_over)
        self._paths.append(event.file())
        return True

    def _hand_over(self) -> None:
        paths, self._paths = self._paths, []
        self.handed_over.emit(paths)


@contextmanager
def forgetful_file_dialogs() -> Iterator[None]:
    """Qt notes the folders that any file dialog visited, patients' names and all, in its own settings."""
    if sys.platform in ("win32", "darwin"):
        with _undoing_visits():
            yield
    else:
        with tempfile.TemporaryDirectory(prefix="msviewer") as folder:
            QSettings.setPath(QSettings.Format.NativeFormat, QSettings.Scope.UserScope, folder)
            with _undoing_visits():  # after a crash, the folder stays
                yield


@contextmanager
def _undoing_visits() -> Iterator[None]:
    """The registry and macOS's preferences cannot be led elsewhere, so what they held is put back.

    Every second, and not only at the end, so that a crash leaves nothing there.
    """
    settings = QSettings(QSettings.Scope.UserScope, "QtProject")
    before = {key: settings.value(key) for key in _VISITED_FOLDERS}

    def undo() -> None:
        for key, value in before.items():
            if settings.value(key) == value:
                continue
            if value is None:
                settings.remove(key)
            else:
                settings.setValue(key, value)
            settings.sync()

    timer = QTimer(interval=_FORGETTING_MS)
    timer.timeout.connect(undo)
    timer.start()
    try:
        yield
    finally:
        timer.stop()
        undo()
