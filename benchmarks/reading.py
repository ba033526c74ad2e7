"""Opening and listing DICOM files."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import SimpleITK

from benchmarks.timing import Row, race, within
from msviewer.scans import list_series, open_scans
from tests.writers import write_dicom_series


def dicom(scratch: Path) -> Iterator[Row]:
    folder = scratch / "series"
    voxels = np.random.default_rng(0).integers(0, 4096, (256, 256, 200), dtype=np.uint16)
    write_dicom_series(folder, voxels, np.eye(4), shuffle=True)

    def with_simpleitk() -> np.ndarray:
        names = SimpleITK.ImageSeriesReader.GetGDCMSeriesFileNames(str(folder))
        return SimpleITK.GetArrayFromImage(SimpleITK.ReadImage(names))

    assert np.array_equal(open_scans(folder)[0].voxels.T, with_simpleitk())
    ours, theirs = race(5, lambda: open_scans(folder), with_simpleitk)
    yield within("Opening a DICOM series of 200 files", ours, "SimpleITK", theirs, 1.5)


def listing(scratch: Path) -> Iterator[Row]:
    folders = [scratch / "archive" / str(number) for number in range(10)]
    for folder in folders:
        write_dicom_series(folder, np.zeros((32, 32, 200), np.uint16), np.eye(4))
    many, few = race(3, lambda: list_series(folders), lambda: list_series(folders[:1]))
    yield within("Listing 2,000 DICOM files", many, "200 files", few, None)
