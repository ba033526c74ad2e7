"""NIfTI-1, NIfTI-2 and Analyze, as one file or as a header and image pair; and masks written as NIfTI."""

import gzip
import logging
import math
from dataclasses import replace
from itertools import product
from typing import Any

import nibabel
import numpy as np
from nibabel.affines import apply_affine
from nibabel.spm99analyze import Spm99AnalyzeHeader

from msviewer.remarks import About, Remark
from msviewer.scans import limits
from msviewer.scans.failures import ScanError, cut_short
from msviewer.scans.files import StoredFile
from msviewer.scans.scan import Scan
from msviewer.scans.series import IdentifyingRow, Series, TagRow
from msviewer.scans.volume_file import (
    Placement,
    VolumeFile,
    VoxelBlock,
    packing_of,
    unpacked,
    usable_affine,
    usable_sizes,
)

_MM_PER_UNIT = {1: 1000.0, 3: 0.001}  # metres and microns; millimetres otherwise
_FORMS_AGREE_MM = 1.0
_UNHEARD = logging.Logger("header repairs", logging.CRITICAL + 1)
_GEOMETRY_FIELDS = (
    *("pixdim", "xyzt_units"),
    *("qform_code", "quatern_b", "quatern_c", "quatern_d", "qoffset_x", "qoffset_y", "qoffset_z"),
    *("sform_code", "srow_x", "srow_y", "srow_z"),
)


def list_nifti(file: StoredFile, partner: StoredFile | None) -> Series:
    """`file` begins with the header; `partner` is the .img beside it, if there is one."""
    with unpacked(file, packing_of(file), damage="it has no valid NIfTI header") as stream:
        header = _read_header(stream.read(nibabel.Nifti2Header.sizeof_hdr), file.label)
        is_nifti = isinstance(header, nibabel.Nifti1Header)
        is_single = is_nifti and header["magic"] == header.single_magic
        image = file if is_single else partner
        if image is None:
            raise ScanError(
                f"{file.label} is only a header: the .img file that belongs beside it is missing."
            )
        extents = [int(extent) for extent in header.get_data_shape()]
        limits.check_shape(file.label, tuple(extents))
        columns, rows, slices = [*extents, 1, 1][:3]
        shape = (columns, rows, slices, math.prod(extents[3:]))

        # Taken before the repairs, which make up sizes.
        geometry = {name: header[name].copy() for name in _GEOMETRY_FIELDS} if is_nifti else {}
        unit = _MM_PER_UNIT.get(int(header["xyzt_units"]) % 8, 1.0) if is_nifti else 1.0
        voxel_mm = usable_sizes(header["pixdim"][1:4].astype(float) * unit, slices)
        if is_single:
            header["vox_offset"] = max(header.get_data_offset(), header.single_vox_offset)
        header.check_fix(logger=_UNHEARD)
        placement = _placement(header, unit, shape[:3], voxel_mm) if is_nifti else Placement(None, voxel_mm)

        slope, intercept = (None, None) if header.get_data_dtype().names else header.get_slope_inter()
        block = VoxelBlock(
            file=image,
            packing=packing_of(image),
            dtype=header.get_data_dtype(),
            shape=shape,
            offset=header.get_data_offset(),
            slope=slope or 1.0,
            intercept=intercept or 0.0,
        )
        block.check()
        return VolumeFile.of(file, block, replace(placement, nifti_geometry=geometry), header_rows(header))


def header_rows(header: Any) -> list[TagRow]:
    """The fields of one of nibabel's headers."""
    rows: list[TagRow] = []
    for name, value in header.items():
        if value.dtype.kind == "S":  # converters put names and dates into the free text
            text = value.item().split(b"\0")[0].decode(errors="replace")
            rows.append((TagRow if name == "magic" else IdentifyingRow)("", name, text))
        else:
            rows.append(TagRow("", name, " ".join(f"{number:g}" for number in value.ravel())))
    return rows


def nifti_bytes(labels: np.ndarray, scan: Scan, packed: bool = True) -> bytes:
    """A NIfTI file of (i, j, k) `labels` on the scan's grid. It has no text in its header, and no time.

    For a NIfTI scan it has that file's own qform and sform. Programs differ on which of the two they use,
    and so each lays the labels where it lays the scan. For a pane it has the grid of the whole capture.
    """
    if scan.pane:
        labels = scan.pane.in_whole_picture(labels)
    image = nibabel.Nifti1Image(labels.astype(np.uint8 if labels.max() < 256 else np.uint16), None)
    affine = scan.affine
    if scan.nifti_geometry:
        for name, value in scan.nifti_geometry.items():
            image.header[name] = value
    elif affine is not None:
        image.set_sform(affine, "scanner")
        image.set_qform(affine, "scanner")
        if not np.allclose(image.get_qform(), affine, atol=1e-3):  # a qform cannot hold a shear
            image.set_qform(None, "unknown")
        image.header.set_xyzt_units("mm")
    elif scan.voxel_mm:
        image.header.set_zooms(scan.voxel_mm)
        image.header.set_xyzt_units("mm")
    image.header.set_intent("label")
    return gzip.compress(image.to_bytes(), 6, mtime=0) if packed else image.to_bytes()


def _read_header(block: bytes, label: str) -> Any:
    if len(block) < nibabel.Nifti1Header.sizeof_hdr:
        raise cut_short(label)
    for kind in (nibabel.Nifti1Header, nibabel.Nifti2Header, Spm99AnalyzeHeader):
        if kind.may_contain_header(block):
            return kind(block[: kind.sizeof_hdr], check=False)
    raise ScanError(f"{label} is damaged: it has no valid NIfTI header.")


def _placement(
    header: Any, unit: float, shape: tuple[int, ...], voxel_mm: tuple[float, float, float] | None
) -> Placement:
    """By the sform if it is set and usable, else by the qform; with what the reader should know of that."""
    sform = _in_mm(header.get_sform(coded=True)[0], unit, shape)
    try:
        qform = _in_mm(header.get_qform(coded=True)[0], unit, shape)
    except ValueError:  # the quaternion is no rotation
        qform = None
    stated = qform if sform is None else sform
    if voxel_mm is None:
        qform = None  # it takes its sizes from pixdim, which has none
    if sform is not None and np.array_equal(sform[:3, :3], np.eye(3)):
        sizes_differ = voxel_mm is None or not np.allclose(voxel_mm, 1, rtol=0.01)
        if sizes_differ and (qform is not None or not sform[:3, 3].any()):
            sform = None  # a placeholder, which the rest of the header contradicts
    if sform is None and qform is None:
        return Placement(None, voxel_mm, stated_affine=stated)
    if sform is None:
        return Placement(qform, warnings=(Remark(About.UNUSABLE_SFORM),) if header["sform_code"] else ())
    if qform is None:
        return Placement(sform)
    if np.linalg.det(sform) * np.linalg.det(qform) < 0:
        return Placement(sform, warnings=(Remark(About.MIRRORED_FORMS),))
    corners = np.array(list(product(*((0, extent) for extent in shape))))
    apart = np.linalg.norm(apply_affine(sform, corners) - apply_affine(qform, corners), axis=1).max()
    # Under different codes they name different spaces, such as the scanner's and a template's.
    if apart > _FORMS_AGREE_MM and header["sform_code"] == header["qform_code"]:
        return Placement(sform, warnings=(Remark(About.DIFFERING_FORMS, mm=apart),))
    return Placement(sform)


def _in_mm(form: np.ndarray | None, unit: float, shape: tuple[int, ...]) -> np.ndarray | None:
    return None if form is None else usable_affine(np.diag([unit, unit, unit, 1.0]) @ form, shape[2])
