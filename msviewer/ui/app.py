"""Opens the window."""

import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import platformdirs
from PySide6.QtCore import QObject, Qt, Signal

from msviewer.imports import without_collections
from msviewer.methods.reading import Model
from msviewer.pipeline.cache import Cache
from msviewer.ui.desktop import Application, forgetful_file_dialogs
from msviewer.ui.state.analysing.loading import load_without_stalls
from msviewer.ui.state.assembly import Parts
from msviewer.ui.state.faults import FaultLog
from msviewer.ui.theme import apply_style_sheet, apply_theme
from msviewer.ui.window import MainWindow

_NAME = "msviewer"
# Painting takes Python's lock many times a frame, and each time waits this long for a busy worker.
_SWITCH_SECONDS = 0.0005


class _MainThreadCaller(QObject):
    """Carries the workers' answers to the window's thread."""

    sent = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.sent.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def deliver(self, function: Callable[[], None]) -> None:
        self.sent.emit(function)

    def _call(self, function: Callable[[], None]) -> None:
        function()


def make_application() -> Application:
    sys.setswitchinterval(_SWITCH_SECONDS)
    application = Application([_NAME])
    application.setDesktopFileName(_NAME)
    apply_theme(application)
    return application


def make_window(
    data_folder: Path,
    settings_folder: Path,
    load: Callable[[str], Model] = load_without_stalls,
    opinions: Sequence[str] | None = None,
    results: Cache | None = None,
) -> MainWindow:
    """A window that is not yet shown. The last three arguments are those of `Parts`."""
    parts = Parts(_MainThreadCaller().deliver, data_folder, load, opinions, results)
    window = MainWindow(parts, settings_folder / "settings.json")
    apply_style_sheet()
    return window


@contextmanager
def showing_faults(faults: FaultLog) -> Iterator[None]:
    """An error that nothing catches is shown and logged, and the program goes on."""
    before = sys.excepthook
    sys.excepthook = lambda _, error, __: faults.report(error)
    try:
        yield
    finally:
        sys.excepthook = before


def run(paths: Sequence[str]) -> int:
    """Show the window, with `paths` open in it, until it is closed. Returns the exit status."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # or Ctrl+C in the terminal would be shown as a fault
    with without_collections():
        application = make_application()
        window = make_window(
            platformdirs.user_data_path(_NAME, False),
            platformdirs.user_config_path(_NAME, False),
            results=Cache(),
        )
    application.handed_over.connect(window.files.take_drop)
    with forgetful_file_dialogs(), showing_faults(window.parts.faults):
        window.parts.opener.open(paths)
        window.show()
        status = application.exec()
    window.parts.workers.stop()
    window.parts.workers.join()
    return status
