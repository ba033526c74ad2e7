"""Times one feature through the window, the command line and Python, at its usual size and ten times it."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from benchmarks.timing import clock, duration, process
from benchmarks.window import is_analysed, wait
from msviewer.imports import remove_qt_import_hook
from msviewer.pipeline.cache import Cache
from msviewer.ui import app
from msviewer.ui.window import MainWindow

_TIMES = 10
_MOST_GROWTH = 13  # ten, and what noise adds to a single run


@dataclass
class Trial:
    """One run, for a user who has nothing but what the feature's `prepare` has put into `home`.

    Attributes:
        inputs: what `prepare` returned.
    """

    home: Path
    size: int
    inputs: Any = None
    seconds: float = 0.0
    _windows: list[MainWindow] = field(default_factory=list)

    @property
    def data(self) -> Path:
        """The user's folder for data, settings and the cache alike."""
        return self.home / "msviewer"

    @property
    def out(self) -> Path:
        return self.home / "out"

    @contextmanager
    def timed(self) -> Iterator[None]:
        start = clock()
        yield
        self.seconds += clock() - start

    def command(self, *arguments: object) -> str:
        """Time `msviewer ARGUMENTS` as a whole process, and return what it printed."""
        finished = process(["-m", "msviewer", *arguments], home=self.home)
        self.seconds += finished.seconds
        return finished.output

    def window(self, *paths: Path) -> MainWindow:
        """A window, once any `paths` are open in it and analysed."""
        window = app.make_window(self.data, self.data, results=Cache(self.data))
        self._windows.append(window)
        window.show()
        window.parts.opener.open([str(path) for path in paths])
        wait(lambda: is_analysed(window) if paths else window.windowHandle().isExposed())
        return window

    def close(self) -> None:
        for window in self._windows:
            window.close()
            window.parts.workers.join()
        shutil.rmtree(self.home)


Way = Callable[[Trial], None]


@dataclass(frozen=True)
class Growth:
    """A line of the table: for each way, the seconds at both sizes, or None where there is no such way."""

    work: str
    seconds: list[tuple[float, float] | None]

    def cells(self) -> list[str]:
        return [self.work, *(_cell(*pair) if pair else "none" for pair in self.seconds)]


@dataclass(frozen=True)
class Feature:
    """What is measured, as a callable for `benchmarks.run`.

    Attributes:
        prepare: makes the inputs, in the folder that it is given, and anything that the user has stored.
    """

    usual: int
    unit: str
    prepare: Callable[[Trial, Path], Any]
    window: Way
    command: Way | None
    python: Way

    def __call__(self, scratch: Path) -> Iterator[Growth]:
        remove_qt_import_hook()
        app.make_application()
        usual, large = (self._prepared(scratch, size) for size in (self.usual, _TIMES * self.usual))
        seconds = []
        for way in (self.window, self.command, self.python):
            if way is self.window:
                _run(way, usual)  # which imports what this process needs
            seconds.append((_run(way, usual), _run(way, large)) if way else None)
        yield Growth(f"{self.usual} {self.unit}", seconds)

    def _prepared(self, scratch: Path, size: int) -> Trial:
        folder = scratch / f"{self.prepare.__name__}-{self.window.__name__}-{size}"
        trial = Trial(folder / "home", size)
        trial.data.mkdir(parents=True)
        trial.inputs = self.prepare(trial, folder / "inputs")
        return trial


def _run(way: Way, prepared: Trial) -> float:
    home = shutil.copytree(prepared.home, prepared.home.with_name("trial"))
    trial = Trial(home, prepared.size, prepared.inputs)
    way(trial)
    trial.close()
    return trial.seconds


def _cell(usual: float, large: float) -> str:
    growth = f"×{large / usual:.1f}"  # noqa: RUF001
    return f"{duration(usual)} {growth if large <= _MOST_GROWTH * usual else f'**{growth}**'}"
