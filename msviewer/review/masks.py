"""Another tool's lesion mask, placed on a scan's grid. Nothing is resampled."""

import os
from collections.abc import Collection, Mapping
from itertools import product
from pathlib import Path

import numpy as np
from nibabel.affines import apply_affine
from scipy import ndimage

from msviewer.lesions.measure import connected
from msviewer.review.outline import Outline
from msviewer.scans import Scan, ScanError, open_scans
from msviewer.scans.failures import reading
from msviewer.scans.files import StoredFile, printable
from msviewer.scans.kinds import Kind, kind_of

MOST_LESIONS = 2000
_MOST_ML = 400.0  # the heaviest lesion loads are under half of this, and a brain is thrice as much
_MOST_SHARE = 0.25
_OFF_GRID_VOXELS, _OFF_GRID_MM = 0.1, 0.35  # the second allows for unevenly spaced DICOM slices


class SeveralLabels(ScanError):
    """The mask holds several kinds of structure. Ask which of `names` are lesions, and read it again."""

    def __init__(self, label: str, names: Mapping[int, str]) -> None:
        super().__init__(f"{label} holds {len(names)} different labels: choose those that are lesions.")
        self.names = names


def read_mask(
    path: str | os.PathLike[str], scan: Scan, chosen: Collection[int] | None = None
) -> list[Outline]:
    """The connected lesions of a NIfTI mask or DICOM Segmentation, largest first. Raises `ScanError`.

    Its voxels must be the scan's, in any axis order, cropped or padded. Probabilities are cut at a half.
    `chosen` are the values or segment numbers to take, after `SeveralLabels`.
    """
    label = printable(Path(path).name)
    with reading(label):
        file = StoredFile.at(os.fspath(path), label, Path(path).stat())
    labels = np.zeros(scan.voxels.shape[:3], np.int32)
    if kind_of(file) is Kind.DICOM:
        from msviewer.scans.dicom.segmentation import read_segmentation

        names, frames = read_segmentation(file, scan)
        for number, affine, mask in frames:
            if chosen is None or number in chosen:
                labels[_placed(label, mask, affine, scan)] = number
        is_named_lesion = all("lesion" in name.lower() for name in names.values())
        if chosen is None and len(names) > 1 and not is_named_lesion:
            raise SeveralLabels(label, names)
    else:
        image = open_scans(path)[0]
        values = _whole_values(label, image.voxels)
        if chosen is not None:
            values = np.where(np.isin(values, list(chosen)), values, 0)
        labels[_placed(label, values, image.affine, scan)] = values[values != 0]
        if chosen is None and (kinds := _kinds(labels)):
            raise SeveralLabels(label, {value: f"Value {value}" for value in kinds})
    return _lesions(label, Outline.of((0, 0, 0), labels != 0), scan)


def _whole_values(label: str, voxels: np.ndarray) -> np.ndarray:
    if voxels.ndim > 3:
        raise ScanError(f"{label} holds several volumes, and a mask is one.")
    whole = np.rint(voxels)
    if np.abs(voxels - whole).max() > 0.01 and voxels.min() > -0.01 and voxels.max() < 1.01:
        return (voxels >= 0.5).astype(np.int32)
    if np.abs(voxels - whole).max() > 0.01 or whole.min() < 0 or whole.max() > np.iinfo(np.uint16).max:
        raise ScanError(f"{label} is not a mask: its values are neither labels nor probabilities.")
    return whole.astype(np.int32)


def _kinds(labels: np.ndarray) -> list[int]:
    """The values, if they stand for kinds of structure; none where each numbers a lesion of its own."""
    boxes = {value: box for value, box in enumerate(ndimage.find_objects(labels), start=1) if box}
    if len(boxes) > 1 and any(connected(labels[box] == value).max() > 1 for value, box in boxes.items()):
        return list(boxes)
    return []


def _placed(label: str, mask: np.ndarray, affine: np.ndarray | None, scan: Scan) -> tuple[np.ndarray, ...]:
    """The scan's (i, j, k) indices of each voxel that is set in `mask`."""
    shape = scan.voxels.shape[:3]
    if np.count_nonzero(mask) > _MOST_SHARE * np.prod(shape):
        raise _too_large(label)
    if scan.affine is None:
        if mask.shape != shape:
            raise ScanError(
                f"{label} is not of this scan: it has {_extent(mask.shape)} voxels, not {_extent(shape)}."
            )
        return np.nonzero(mask)
    if affine is None:
        raise ScanError(f"{label} does not say which side is left, so it cannot be laid on this scan.")
    exact = np.linalg.inv(scan.affine) @ affine
    whole = np.rint(exact)
    corners = np.array(list(product(*((0, extent - 1) for extent in mask.shape))))
    off = np.abs(apply_affine(exact, corners) - apply_affine(whole, corners)).max(axis=0)
    allowed = np.full(3, _OFF_GRID_VOXELS)
    if scan.source_images:
        allowed[2] = np.clip(_OFF_GRID_MM / np.linalg.norm(scan.affine[:3, 2]), _OFF_GRID_VOXELS, 0.45)
    steps = np.abs(whole[:3, :3]).sum(axis=0)[np.greater(mask.shape, 1)]
    if (off > allowed).any() or (steps != 1).any():
        raise ScanError(
            f"{label} is on another grid than this scan: open the series that it was drawn on, "
            "or resample it to this one."
        )
    indices = apply_affine(whole, np.argwhere(mask)).astype(int)
    if ((indices < 0) | (indices >= shape)).any():
        raise ScanError(f"{label} is not of this scan: it marks voxels outside it.")
    return tuple(indices.T)


def _lesions(label: str, outline: Outline, scan: Scan) -> list[Outline]:
    if not outline:
        raise ScanError(f"{label} marks nothing.")
    if scan.affine is not None and len(outline) * abs(np.linalg.det(scan.affine)) > _MOST_ML * 1000:
        raise _too_large(label)
    if connected(outline.mask).max() > MOST_LESIONS:
        raise ScanError(f"{label} has more than {MOST_LESIONS:,} separate regions, the limit.")
    return outline.pieces()


def _too_large(label: str) -> ScanError:
    return ScanError(f"{label} covers too much of the scan to be a lesion mask.")


def _extent(shape: tuple[int, ...]) -> str:
    return " x ".join(map(str, shape))
