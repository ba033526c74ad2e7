"""Opening a DICOM series, beside SimpleITK, which must give the same voxels."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import SimpleITK

from benchmarks.scans import series_folder
from benchmarks.timing import Row, race, within
from msviewer.scans import open_scans


def dicom(scratch: Path) -> Iterator[Row]:
    folder = series_folder(scratch)

    def with_simpleitk() -> np.ndarray:
        names = SimpleITK.ImageSeriesReader.GetGDCMSeriesFileNames(str(folder))
        return SimpleITK.GetArrayFromImage(SimpleITK.ReadImage(names))

    assert np.array_equal(open_scans(folder)[0].voxels.T, with_simpleitk())
    ours, theirs = race(9, lambda: open_scans(folder), with_simpleitk)
    yield within("182 files", ours, "SimpleITK", theirs, 1)
