"""Another program's mask or label map, laid on a scan's grid. Review and training both read masks here."""

import os
import re
from collections import Counter
from collections.abc import Container, Iterable, Mapping
from pathlib import Path

import numpy as np
from scipy import ndimage

from msviewer.scans.failures import ScanError, reading
from msviewer.scans.files import StoredFile, printable
from msviewer.scans.kinds import Kind, kind_of
from msviewer.scans.labels import holds_labels, is_soft_mask
from msviewer.scans.listing import list_series
from msviewer.scans.pictures import PictureSeries
from msviewer.scans.regridding import NEIGHBOURS, Canvas
from msviewer.scans.scan import Scan
from msviewer.scans.series import Series

_MOST_ML = 400.0  # the heaviest lesion loads are under half of this, and a brain is thrice as much
_MOST_SHARE = 0.25
_FEW_VALUES = 8
_DARKEST_WHITE = 64  # of a mask saved as JPEG, whose marks may be red or blue
_LESION_NAME = re.compile(r"lesion|wmh|hyperintens|hypointens|plaque", re.IGNORECASE)
_FREESURFER_WHITE_MATTER = {2, 41}
_FREESURFER_LESIONS = {25: "left lesion", 57: "right lesion", 77: "white matter hypointensity", 99: "lesion"}


class SeveralLabels(ScanError):
    """The mask holds several kinds of structure. Ask which are lesions, and read it again.

    Attributes:
        names: by value or segment number.
        suggested: those whose names say that they are lesions.
        volumes_ml: by value or segment number; empty where the mask has no voxel size.
    """

    def __init__(self, label: str, names: Mapping[int, str], volumes_ml: Mapping[int, float]) -> None:
        super().__init__(f"{label} holds {len(names)} different labels: choose those that are lesions.")
        self.names = names
        self.suggested = tuple(value for value, name in names.items() if _LESION_NAME.search(name))
        self.volumes_ml = volumes_ml


def lesion_mask(path: str | os.PathLike[str], scan: Scan, chosen: Container[int] | None = None) -> np.ndarray:
    """The lesions that a file marks, as (i, j, k) bool on the scan's grid. Raises `ScanError`.

    `chosen` are the values or segment numbers to take. Without it, a map of several kinds of structure
    raises `SeveralLabels`.
    """
    mask = _read(path, scan, chosen)
    voxel_ml = 0.0 if scan.affine is None else abs(np.linalg.det(scan.affine)) / 1000
    if _is_too_much(mask, voxel_ml):
        raise ScanError(f"{printable(Path(path).name)} covers too much of the scan to be a lesion mask.")
    return mask


def whole_mask(path: str | os.PathLike[str], scan: Scan) -> np.ndarray:
    """All that a file marks, under any label, as (i, j, k) bool on the scan's grid. Raises `ScanError`."""
    return _read(path, scan, range(1, 2**31))


def _read(path: str | os.PathLike[str], scan: Scan, chosen: Container[int] | None) -> np.ndarray:
    label = printable(Path(path).name)
    with reading(label):
        file = StoredFile.at(os.fspath(path), label, Path(path).stat())
    canvas = Canvas(scan, label)
    # A lone slice may well have an ordinary DICOM image for its mask, as a volume may have a folder of them.
    if file.path.is_file() and kind_of(file) is Kind.DICOM and _is_segmentation(file, scan):
        _paint_segmentation(canvas, file, chosen)
    else:
        _paint_image(canvas, path, chosen)
    return canvas.finished()


def _is_segmentation(file: StoredFile, scan: Scan) -> bool:
    from msviewer.scans.dicom.segmentation import is_segmentation

    if is_segmentation(file):
        return True
    if min(scan.voxels.shape[:3]) > 1 and list_series(file.path).series[0].slice_count == 1:
        raise ScanError(f"{file.label} is DICOM, but not a Segmentation.")
    return False


def _paint_segmentation(canvas: Canvas, file: StoredFile, chosen: Container[int] | None) -> None:
    from msviewer.scans.dicom.segmentation import read_segmentation

    names, frames = read_segmentation(file, canvas.scan)
    if chosen is None and len(names) > 1 and not all(map(_LESION_NAME.search, names.values())):
        volumes_ml: Counter[int] = Counter()
        for number, affine, mask in frames:
            volumes_ml[number] += mask.sum() * abs(np.linalg.det(affine)) / 1000
        raise SeveralLabels(file.label, names, {number: float(volumes_ml[number]) for number in names})
    for number, affine, mask in frames:
        if chosen is None or number in chosen:
            canvas.paint(mask, affine)


def _paint_image(canvas: Canvas, path: str | os.PathLike[str], chosen: Container[int] | None) -> None:
    label = canvas.label
    series, *others = list_series(path).series
    image = series.load()
    if others or image.voxels.ndim > 3:
        raise ScanError(f"{label} holds several volumes, and a mask is one.")
    is_picture = isinstance(series, PictureSeries)
    labels = _labels(label, image.voxels, is_picture)
    found, counts = _nonzero_values(labels)
    values = found.tolist()
    if chosen is None:
        voxel_ml = 0.0 if image.affine is None else abs(np.linalg.det(image.affine)) / 1000
        if len(values) > 1 and not _numbers_lesions(labels, values, voxel_ml):
            volumes_ml = dict(zip(values, (counts * voxel_ml).tolist(), strict=True)) if voxel_ml else {}
            raise SeveralLabels(label, _names(series, values), volumes_ml)
        mask = labels > 0
    else:
        taken = [value for value in values if value in chosen]
        if values in ([1], [255]) and not taken:
            raise ScanError(f"{label} is a plain mask of the value {values[0]}, which was not chosen.")
        mask = labels > 0 if taken == values else np.isin(labels, taken)
    if (pane := canvas.scan.pane) and mask.shape[:2] == pane.capture.shape[::-1]:
        rows, columns = pane.box.slices
        mask = mask[columns, rows]
    if is_picture:
        canvas.paint_as_shown(mask)
    else:
        canvas.paint(mask, image.file_affine)


def _labels(label: str, voxels: np.ndarray, is_picture: bool) -> np.ndarray:
    """A mask's values as whole numbers. Probabilities, and the greys of a blurred mask, are cut at a half."""
    values = _nonzero_values(voxels)[0]
    if not values.size:
        return np.zeros(voxels.shape, np.uint16)
    peak = float(values[-1])
    is_whole = np.abs(values - np.rint(values)).max() < 0.01 and peak > 0.5
    if values[0] > -0.01 and not is_whole and len(values) == 1:
        return (voxels > 0).astype(np.uint16)
    if values[0] > -0.01 and not is_whole and peak < 1.01 and holds_labels(voxels.clip(0, 1)):
        return (voxels >= 0.5).astype(np.uint16)
    is_grey_scale = peak == 255 or (is_picture and peak > _DARKEST_WHITE)
    if is_grey_scale and len(values) > _FEW_VALUES and is_soft_mask(voxels / peak):
        return (voxels > peak / 2).astype(np.uint16)
    if not (is_whole or is_picture) or values[0] < -0.01 or peak > np.iinfo(np.uint16).max:
        raise ScanError(f"{label} is not a mask: its values are neither labels nor probabilities.")
    if len(values) >= _FEW_VALUES and not holds_labels(voxels):
        raise ScanError(f"{label} is an image, and not a mask: it has {len(values):,} shades of grey.")
    return np.rint(voxels).astype(np.uint16)


def _nonzero_values(voxels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each value other than 0, in order, and how often it occurs."""
    stored = voxels.ravel(order="K")
    return np.unique(stored[stored != 0], return_counts=True)


def _numbers_lesions(labels: np.ndarray, values: list[int], voxel_ml: float) -> bool:
    """Whether each value stands for a lesion of its own, and not for a kind of structure."""
    if _is_too_much(labels, voxel_ml):
        return False
    boxes = ndimage.find_objects(labels)
    in_pieces = sum(ndimage.label(labels[boxes[value - 1]] == value, NEIGHBOURS)[1] > 1 for value in values)
    return in_pieces <= len(values) // _FEW_VALUES  # a reader's eraser cuts the odd lesion in two


def _is_too_much(mask: np.ndarray, voxel_ml: float) -> bool:
    count = np.count_nonzero(mask)
    return bool(count * voxel_ml > _MOST_ML or count > _MOST_SHARE * mask.size)


def _names(series: Series, values: Iterable[int]) -> dict[int, str]:
    names = {value: f"Value {value}" for value in values}
    if _FREESURFER_WHITE_MATTER & names.keys():
        for value in _FREESURFER_LESIONS.keys() & names.keys():
            names[value] += f" (in FreeSurfer, {_FREESURFER_LESIONS[value]})"
    fields = {row.name: row.value for row in series.tags()}
    for field, value_text in fields.items():  # as 3D Slicer names the segments of a NRRD
        if field.endswith("_LabelValue") and value_text.isdecimal() and int(value_text) in names:
            names[int(value_text)] = fields.get(field.replace("_LabelValue", "_Name"), names[int(value_text)])
    return names
