"""`msviewer [PATH]`, ended once `image`, `votes` or `worklist`, the first argument, has been painted."""

import os
import sys

from msviewer import cli
from msviewer.cli import process

goal = sys.argv.pop(1)
import_window = cli.import_window


def watch(window):
    from PySide6.QtCore import QTimer

    parts = window.parts

    def end_once_painted(is_there):
        if is_there:
            QTimer.singleShot(0, lambda: (window.repaint(), os._exit(0)))

    if goal == "image":
        parts.painted.changed.connect(lambda: os._exit(0))
    elif goal == "votes":
        parts.analyst.changed.connect(lambda: end_once_painted(parts.analyst.judgement))
        parts.analyst.analysis_changed.connect(
            lambda: (
                parts.analyst.analysis and not parts.analyst.findings and os._exit(1)
            )  # a refusal is quick
        )
    else:
        parts.studies.loaded.connect(lambda: end_once_painted(parts.studies.rows))
    return window


def import_and_watch(**named):
    run = import_window(**named)
    from msviewer.ui import app

    make_window = app.make_window
    app.make_window = lambda *given, **named: watch(make_window(*given, **named))
    return run


cli.import_window = import_and_watch
process.run()
