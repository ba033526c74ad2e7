"""One notch of the wheel, from its event until everything that it changed is painted."""

import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pyqtgraph as pg
from PySide6.QtCore import QAbstractEventDispatcher, QEventLoop, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

from benchmarks.scans import scan_file
from benchmarks.timing import BY_CPU, Row, within
from benchmarks.window import is_analysed, open_window, wait
from msviewer.imaging.enhance import Mode
from msviewer.progress import Progress
from msviewer.ui.state.modes import Layout
from msviewer.ui.views.slice_view import SliceView
from msviewer.ui.window import MainWindow

_BETWEEN_NOTCHES_MS = 16
_ROUNDS = 1 if BY_CPU else 3
_clock = time.thread_time if BY_CPU else time.perf_counter  # the other threads are the busy worker's


def scroll(scratch: Path) -> Iterator[Row]:
    """At 512 x 512 with CLAHE, outlines and an overlay, beside one grey image in a view of the same size."""
    window = ready_window(scratch)
    parts, view = window.parts, window.stage.view
    analysis, count = parts.analyst.analysis, len(parts.library.current.stack)
    bare, bare_step = _bare_view(window)

    def ours() -> list[float]:
        painted = []
        link = view.painted.connect(lambda: painted.append(view.scene_shown))
        times = there_and_back(partial(_turn_wheel, view), count)
        view.painted.disconnect(link)
        assert len({each.view.index for each in painted}) == count
        assert all(each.overlay and each.looks and each.image.treatment == "CLAHE" for each in painted)
        return times

    def analyse_for_ever(progress: Progress) -> None:
        while True:
            analysis.model.loaded().read(analysis.stack, None, progress)

    idle, busy, theirs = [], [], []
    for _ in range(_ROUNDS):
        bare.show()
        wait(bare.windowHandle().isExposed)
        theirs += there_and_back(bare_step, count)
        bare.hide()
        idle += ours()
        job = parts.workers.analysis.submit(analyse_for_ever, print)
        busy += ours() + ours()
        job.cancel()
        wait(lambda: parts.workers.idle)
    window.close()
    peer = statistics.median(theirs)
    yield within("one step", statistics.median(idle), "pyqtgraph", peer, 2)
    yield within("while analysing", statistics.median(busy), "pyqtgraph", peer, 2)


def oblique(scratch: Path) -> Iterator[Row]:
    """A step in the coronal one of three planes through a tilted scan, beside that through an upright one."""
    window, medians = open_window(scratch), []
    parts, view = window.parts, window.stage.planes[1]
    for degrees in (8, 0):
        parts.library.close_all()
        parts.opener.open([str(scan_file(scratch, "raw", degrees=degrees))])
        wait(lambda: is_analysed(window), every_ms=50)
        if parts.layouts.current is not Layout.PLANES:
            parts.layouts.toggle(Layout.PLANES)
        wait(lambda: parts.workers.idle and view.scene_shown, every_ms=50)
        medians.append(statistics.median(there_and_back(partial(_turn_wheel, view), 40)))
    yield within("one step", medians[0], "upright", medians[1], None)


def _turn_wheel(view: SliceView, _: int, direction: int) -> None:
    place, turn = QPointF(100, 100), QPoint(0, -120 * direction)
    none = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False
    QApplication.sendEvent(view.viewport(), QWheelEvent(place, place, QPoint(), turn, *none))


def ready_window(scratch: Path) -> MainWindow:
    """On the first slice, with each slice's CLAHE and overlay made."""
    window = open_window(scratch)
    parts = window.parts
    parts.opener.open([str(scan_file(scratch, "fine"))])
    wait(lambda: is_analysed(window), every_ms=50)
    parts.display.enhance(mode=Mode.CLAHE)
    parts.display.set_overlay(feature="contrast")
    parts.panes.pointer.set((window.stage.view.pane, (256, 256)))  # so that the readout follows too
    for index in reversed(range(len(parts.library.current.stack))):
        parts.viewport.go_to(index)
        wait(lambda: parts.workers.idle, every_ms=20)
    return window


def there_and_back(step: Callable[[int, int], None], count: int) -> list[float]:
    """The seconds from each `step(index, direction)` until the event loop has nothing left to do."""
    times, loop, dispatcher = [], QEventLoop(), QAbstractEventDispatcher.instance()
    for index, direction in [(at, 1) for at in range(1, count)] + [(at, -1) for at in range(count - 1)[::-1]]:
        QTimer.singleShot(_BETWEEN_NOTCHES_MS, loop.quit)
        loop.exec()
        start = _clock()
        step(index, direction)
        while dispatcher.processEvents(QEventLoop.ProcessEventsFlag.AllEvents):
            pass
        times.append(_clock() - start)
    return times


def _bare_view(window: MainWindow) -> tuple[pg.GraphicsLayoutWidget, Callable[[int, int], None]]:
    """One grey image and nothing else, as large on the screen as ours."""
    scan, item = window.parts.library.current, pg.ImageItem(axisOrder="row-major")
    bare = pg.GraphicsLayoutWidget(size=window.stage.view.size().toTuple())
    bare.ci.setContentsMargins(0, 0, 0, 0)
    bare.addViewBox(lockAspect=True, invertY=True, defaultPadding=0).addItem(item)

    def step(index: int, _: int) -> None:
        item.setImage(scan.stack.pixels[index], autoLevels=False, levels=scan.presets.usual.span)

    step(0, 0)
    return bare, step
