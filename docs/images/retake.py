"""Retakes the screenshots beside this file, of the simulated sample: `python docs/images/retake.py`."""

import os
import tempfile
import time
from pathlib import Path

from PySide6.QtWidgets import QApplication

from msviewer.ui.app import make_window
from msviewer.ui.state.modes import Layout
from msviewer.ui.theme import apply_theme
from msviewer.ui.window import MainWindow


def settle(window: MainWindow) -> None:
    quiet_turns = 0
    while quiet_turns < 5:
        QApplication.processEvents()
        quiet_turns = quiet_turns + 1 if window.parts.workers.idle else 0
        time.sleep(0.01)


def take(window: MainWindow, name: str) -> None:
    settle(window)
    window.grab().save(str(Path(__file__).with_name(f"{name}.png")))


def main() -> None:
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    apply_theme(QApplication([]))
    with tempfile.TemporaryDirectory() as folder:
        window = make_window(Path(folder), Path(folder))
        parts = window.parts
        window.resize(1366, 768)
        window.show()
        parts.guided_read.skip()
        parts.opener.open_sample()
        settle(window)
        parts.guided_read.skip()
        if findings := parts.analyst.findings:
            parts.finding_list.choose(max(findings.lesions, key=lambda each: each.volume_mm3 or 0).id)
        take(window, "window")
        window.workspace.toggle_list()
        parts.layouts.toggle(Layout.PLANES)
        parts.corrector.decide(accept=True)
        parts.corrector.decide(accept=True)
        window.stage.hint.hide()
        take(window, "planes")
        parts.corrector.undo()
        parts.corrector.undo()
        window.stage.hint.hide()
        parts.display.set_overlay(feature="wavelet")
        parts.layouts.toggle_side_by_side()
        window.findings.toggle_why()
        take(window, "why")
        window.close()


if __name__ == "__main__":
    main()
