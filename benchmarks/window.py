"""The window at work: its longest stall, and its memory over many scans."""

import os
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path

import psutil
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from benchmarks.timing import BY_CPU, Row, clock, process, within
from msviewer.imports import remove_qt_import_hook, without_collections
from msviewer.ui import app
from msviewer.ui.window import MainWindow

_FRAME_SECONDS = 1 / 60
_PATIENCE_SECONDS = 1200 if BY_CPU else 200


def open_window(scratch: Path) -> MainWindow:
    remove_qt_import_hook()
    with without_collections():  # as `msviewer` starts
        app.make_application()
        window = app.make_window(scratch / "data", scratch / "settings")
    window.show()
    return window


def wait(until: Callable[[], bool], every_ms: int = 2) -> None:
    """Run the event loop, and ask `until` at each tick."""
    loop, deadline = QEventLoop(), time.monotonic() + _PATIENCE_SECONDS
    timer = QTimer(interval=every_ms, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: loop.quit() if until() or time.monotonic() > deadline else None)
    timer.start()
    loop.exec()
    timer.stop()
    assert time.monotonic() < deadline


def wait_until_idle(window: MainWindow) -> None:
    """Until no work is left, and what it changed has been painted."""
    wait(lambda: window.parts.workers.idle)
    QApplication.processEvents()


def is_analysed(window: MainWindow) -> bool:
    analyst = window.parts.analyst
    done = analyst.run is not None and analyst.run.complete and window.parts.workers.idle
    if analyst.run and (analyst.run.failed or (done and not analyst.findings)):
        print("The scan was refused, or its analysis failed.", file=sys.stderr)
        os._exit(1)  # an exception would not get out of the event loop
    return done


def stall(scratch: Path) -> Iterator[Row]:
    """The longest gap in a 2 ms timer, from opening a 1 mm scan in a new window until all votes are in."""
    # Made elsewhere, so that this process has imported no more than a new window has.
    making = (
        "import sys, pathlib, benchmarks.scans as s; print(s.scan_file(pathlib.Path(sys.argv[1]), 'volume'))"
    )
    scan = process(["-c", making, scratch]).output.splitlines()[-1]
    window, ticks = open_window(scratch), []
    wait(window.windowHandle().isExposed)

    def tick() -> bool:
        ticks.append(clock())
        return is_analysed(window)

    tick()
    window.parts.opener.open([scan])
    wait(tick)
    longest = max(later - earlier for earlier, later in pairwise(ticks))
    yield within("longest, 1 mm scan", longest, "frame", _FRAME_SECONDS, 6)


def reopen(scratch: Path) -> Iterator[Row]:
    """Time and memory as one window opens, analyses and closes scan after scan, of five slices each."""
    from benchmarks.scans import scan_file  # `stall` must not have what this imports

    window, seconds, resident = open_window(scratch), [], []
    for number in range(12 if BY_CPU else 25):
        scan, start = scan_file(scratch, "slab", number), clock()
        window.parts.opener.open([str(scan)])
        wait(lambda: is_analysed(window), every_ms=10)
        window.parts.library.close_all()
        seconds.append(clock() - start)
        resident.append(psutil.Process().memory_info().rss / 1e9)
    # The first five load the models and fill the caches.
    early, late = statistics.median(seconds[5:10]), statistics.median(seconds[-5:])
    yield within(f"{len(seconds)}th scan", late, "tenth", early, 1.2)
    early, late = statistics.median(resident[5:10]), statistics.median(resident[-5:])
    yield Row(
        "memory", f"{late:.2f} GB", f"tenth {early:.2f} GB", f"{late / early:.2f}", "1.1", late <= 1.1 * early
    )
