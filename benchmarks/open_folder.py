"""Time listing folders of 500 and 5,000 DICOM files, and opening one series of 200 against SimpleITK.

Run as: python benchmarks/open_folder.py
"""

import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path

import numpy as np
import SimpleITK

from msviewer.scans import list_series, open_scans

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from tests.writers import write_dicom_series


def seconds(work: Callable[[], object], repeats: int) -> float:
    """The least processor time of several runs, which other programs disturb less than the clock's."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def read_with_simpleitk(folder: Path) -> np.ndarray:
    names = SimpleITK.ImageSeriesReader.GetGDCMSeriesFileNames(str(folder))
    return SimpleITK.GetArrayFromImage(SimpleITK.ReadImage(names))


def time_listing(root: Path) -> None:
    written = 0
    for count in (500, 5000):
        while written < count:
            write_dicom_series(root / str(written), np.zeros((32, 32, 100), np.uint16), np.eye(4))
            written += 100
        taken = seconds(lambda: list_series([root]), 2)
        print(f"list {count:,} files: {taken:.2f} s, {1000 * taken / count:.2f} ms a file")
    tracemalloc.start()
    listing = list_series([root / "0"])
    held = tracemalloc.get_traced_memory()[0] / listing.series[0].slice_count
    tracemalloc.stop()
    print(f"a listing holds {held / 1000:.1f} kB a file")


def time_opening(folder: Path) -> None:
    voxels = np.random.default_rng(0).integers(0, 4096, (256, 256, 200), dtype=np.uint16)
    write_dicom_series(folder, voxels, np.eye(4), shuffle=True)
    assert np.array_equal(open_scans(folder)[0].voxels.T, read_with_simpleitk(folder))
    ours, theirs = seconds(lambda: open_scans(folder), 3), seconds(lambda: read_with_simpleitk(folder), 3)
    print(f"open 200 files of 256 x 256: {ours:.2f} s; SimpleITK {theirs:.2f} s; ratio {ours / theirs:.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        time_opening(Path(scratch, "series"))
        time_listing(Path(scratch, "archive"))
