"""From the start of the process until the window has painted an image, or votes."""

import os
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.scans import disc_folder, scan_file, series_folder
from benchmarks.timing import PEER_PYTHON, PROBES, Row, duration, in_turns, process, within


def until_painted(goal: str, *paths: Path, home: Path | None = None) -> float:
    """Seconds of `msviewer PATHS`. Without a `home` it is a new user's, who has nothing in the cache."""
    with tempfile.TemporaryDirectory() as new_home:
        return process([PROBES / "show_in_msviewer.py", goal, *paths], home=home or Path(new_home)).seconds


def start(scratch: Path) -> Iterator[Row]:
    scan = scan_file(scratch, "thick")
    image, votes, bare = in_turns(
        5,
        partial(until_painted, "image", scan),
        partial(until_painted, "votes", scan),
        lambda: process([PROBES / "show_in_pyqtgraph.py", scan]).seconds,
    )
    yield within("first image", image, "pyqtgraph", bare, 1.15)
    yield within("first votes", votes, "pyqtgraph", bare, 2.5)
    if os.environ.get("QT_QPA_PLATFORM") == "offscreen":
        yield Row("first image", duration(image), "napari needs a screen")
    else:  # Its first start fills caches, so the quicker of two is taken.
        napari = min(process([PROBES / "show_in_napari.py", scan], PEER_PYTHON).seconds for _ in range(2))
        yield within("first image", image, "napari", napari, None)


def disc(scratch: Path) -> Iterator[Row]:
    """A FLAIR of 182 files among 20,000, beside the same FLAIR alone."""
    series, folder = series_folder(scratch), disc_folder(scratch)
    opened = (partial(until_painted, "image", path) for path in (series, folder, folder / "DICOMDIR"))
    alone, by_folder, by_index = in_turns(3, *opened)
    yield within("first image, 20,000 files", by_folder, "one series", alone, 3)
    yield within("by DICOMDIR", by_index, "one series", alone, 3)
