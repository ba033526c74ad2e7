"""The inputs: the bundled sample, resampled to the grids that scanners commonly give, in several formats."""

import io
from functools import cache
from pathlib import Path

import nibabel
import numpy as np
from PIL import Image
from pydicom import Dataset, uid
from pydicom.dataset import FileMetaDataset
from scipy.spatial.transform import Rotation

from benchmarks.timing import ROOT
from msviewer.bundled import SAMPLE_SCAN
from tests.writers import mr_images, write_dicom_series, write_nifti

GRIDS = {
    "thick": ((256, 256, 20), (0.9, 0.9, 6.5)),
    "thin": ((256, 256, 200), (0.9, 0.9, 0.65)),
    "fine": ((512, 512, 24), (0.45, 0.45, 5.0)),
    "raw": ((320, 320, 46), (0.72, 0.72, 3.0)),
    "volume": ((256, 256, 176), (1.0, 1.0, 1.0)),
    "series": ((256, 256, 182), (1.0, 1.0, 1.0)),
    "slab": ((256, 256, 5), (0.9, 0.9, 6.5)),
    "tiny": ((64, 64, 8), (1.5, 1.5, 6.0)),
}
"""Voxels, and their sizes in millimetres."""

_PUBLIC_PAIR = ROOT.parent / "shared" / "follow-up" / "ljubljana-long-01"
_OTHER_SERIES, _FILES_IN_EACH = 109, 182


def head(grid: str | tuple, number: int = 0, degrees: float = 0.0) -> tuple[np.ndarray, np.ndarray]:
    """(i, j, k) int16 voxels and their affine, turned about each axis. Each `number` has its own noise."""
    voxels, affine = _resampled(*GRIDS.get(grid, grid))
    noise = np.random.default_rng(number).standard_normal(voxels.shape, np.float32) * 0.005 * voxels.max()
    turn = np.eye(4)
    turn[:3, :3] = Rotation.from_euler("xyz", [degrees] * 3, degrees=True).as_matrix()
    return abs(voxels + noise).astype(np.int16), turn @ affine


def scan_file(scratch: Path, grid: str, number: int = 0, degrees: float = 0.0) -> Path:
    """A NIfTI file of `head`."""
    path = scratch / "scans" / f"{grid}-{number}-{degrees:g}.nii.gz"
    return path if path.exists() else write_nifti(path, *head(grid, number, degrees))


def picture_file(scratch: Path) -> Path:
    """A slice through the ventricles, as a PNG."""
    pixels = np.rot90(head("thick")[0][..., 11])
    path = scratch / "slice.png"
    Image.fromarray((pixels * (255 / pixels.max())).astype(np.uint8)).save(path)
    return path


def raw_pair(scratch: Path) -> tuple[list[Path], str]:
    """A prior and a current scan, and a word for them: the public ones where they are at hand."""
    if _PUBLIC_PAIR.exists():
        return [_PUBLIC_PAIR / "prior.nii.gz", _PUBLIC_PAIR / "current.nii.gz"], "raw"
    return [scan_file(scratch, "raw"), scan_file(scratch, "raw", 1, degrees=3)], "simulated"


def series_folder(scratch: Path) -> Path:
    """A FLAIR of 182 shuffled DICOM files."""
    folder = scratch / "disc" / "FLAIR"
    if not folder.exists():
        write_dicom_series(folder, *head("series"), shuffle=True, StudyInstanceUID="1.2.3")
    return folder


def disc_folder(scratch: Path) -> Path:
    """`series_folder` and other series of its study, 20,020 files in all, with a DICOMDIR."""
    folder = series_folder(scratch).parent
    voxels = np.zeros((64, 64, _FILES_IN_EACH), np.int16)
    tags = {"SeriesDescription": "DWI", "SeriesNumber": 2, "SeriesInstanceUID": "1.2.3.1000"}
    templates = []
    for number, image in enumerate(mr_images(voxels, np.eye(4), StudyInstanceUID="1.2.3", **tags)):
        image.SOPInstanceUID = f"1.2.3.1000.{number}"
        image.save_as(stream := io.BytesIO(), enforce_file_format=True)
        templates.append(stream.getvalue())
    for series in range(1000, 1000 + _OTHER_SERIES):
        (folder / f"S{series}").mkdir()
        for number, template in enumerate(templates):  # pydicom would take half a minute
            content = template.replace(b"1.2.3.1000", b"1.2.3.%d" % series)
            (folder / f"S{series}" / f"IM{number}").write_bytes(content)
    for file in series_folder(scratch).glob("*.dcm"):
        file.rename(file.with_suffix(""))  # a DICOMDIR allows no dot
    _write_dicomdir(folder)
    return folder


def _write_dicomdir(folder: Path) -> None:
    """With a record for each image, but without the tree of patients and series, which is not read."""
    index = Dataset()
    records = []
    for file in folder.glob("*/*"):
        records.append(record := Dataset())
        record.DirectoryRecordType = "IMAGE"
        record.ReferencedFileID = [file.parent.name, file.name]
    index.DirectoryRecordSequence = records
    index.file_meta = FileMetaDataset()
    index.file_meta.MediaStorageSOPClassUID = uid.MediaStorageDirectoryStorage
    index.file_meta.MediaStorageSOPInstanceUID = uid.generate_uid()
    index.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    index.save_as(folder / "DICOMDIR", enforce_file_format=True)


@cache
def _resampled(shape: tuple[int, ...], sizes: tuple[float, ...]) -> tuple[np.ndarray, np.ndarray]:
    sample = nibabel.load(SAMPLE_SCAN)
    voxels, to_sample = np.asarray(sample.dataobj, np.float32), np.eye(4)
    for axis, step in enumerate(np.divide(sizes, sample.header.get_zooms())):
        first = (sample.shape[axis] - 1 - step * (shape[axis] - 1)) / 2
        to_sample[axis, [axis, 3]] = step, first
        places = first + step * np.arange(shape[axis])
        weights = np.maximum(1 - abs(np.arange(sample.shape[axis])[:, None] - places), 0)
        voxels = np.tensordot(voxels, weights.astype(np.float32), (0, 0))  # moves the axis to the end
    return voxels, sample.affine @ to_sample
