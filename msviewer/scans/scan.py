"""A scan: its voxels, where they are, and whose they are."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

import numpy as np

from msviewer.remarks import Remark
from msviewer.scans.panes import Pane

if TYPE_CHECKING:
    from msviewer.scans.dicom.source import SourceImage

Plane = Literal["axial", "coronal", "sagittal"]


@dataclass(frozen=True)
class ScanDetails:
    """What a file says about its patient and acquisition; empty or None where it is silent.

    Attributes:
        patient_id_issuer: the institution within which `patient_id` is unique.
        series_date: of the acquisition, or else of the series. It may differ from `study_date`.
        series_time: when the first image was acquired, or else when the series began.
        contrast_agent: its name, or "unnamed" where only a dose says that one was given.
        component: "magnitude", "phase", "real" or "imaginary".
        merged_series_uids: the other UIDs, where one acquisition came as several series.
    """

    patient_name: str = ""
    patient_id: str = ""
    study_uid: str = ""
    study_date: str = ""  # YYYY-MM-DD
    study_description: str = ""
    series_uid: str = ""
    series_description: str = ""
    modality: str = ""
    body_part: str = ""
    image_type: tuple[str, ...] = ()
    repetition_ms: float | None = None
    echo_ms: float | None = None
    inversion_ms: float | None = None
    diffusion_b: float | None = None
    echo_planar: bool = False
    patient_id_issuer: str = ""
    birth_date: str = ""  # YYYY-MM-DD
    accession_number: str = ""
    study_time: str = ""  # HH:MM:SS
    series_number: int | None = None
    series_date: str = ""  # YYYY-MM-DD
    series_time: str = ""  # HH:MM:SS
    frame_of_reference_uid: str = ""
    contrast_agent: str = ""
    component: str = ""
    merged_series_uids: tuple[str, ...] = ()
    manufacturer: str = ""
    scanner_model: str = ""
    scanner_serial: str = ""
    field_tesla: float | None = None

    @property
    def person(self) -> str:
        """The patient's name as it is shown, without DICOM's carets."""
        return " ".join(self.patient_name.replace("^", " ").split())


@dataclass(frozen=True)
class Coverage:
    """What part of space a scan spans.

    Attributes:
        plane: that of its default `SliceStack`: as acquired for thick slices, axial for an even 3-D scan.
        extent_mm: along its axes that lie nearest to left-right, back-front and foot-head.
        slice_mm: between the slices of `plane`.
    """

    plane: Plane
    extent_mm: tuple[float, float, float]
    slice_mm: float


@dataclass(frozen=True, eq=False)
class Scan:
    """One volume or lone slice.

    Attributes:
        voxels: (i, j, k) or (i, j, k, time), after rescale, all finite. A lone slice has extent 1 on one
            axis. Without geometry the axes are (column, row, slice), row 0 at the top.
        affine: (4, 4), voxel index to RAS+ millimetres; None where the file does not say where voxels are.
        source: the path as the user gave it.
        name: a short title, from the series description or the file name.
        voxel_mm: (i, j, k) size of a voxel for a file that has sizes but no orientation; else None.
        warnings: sentences that the reader must see, such as a gap between slices.
        inverted: the lowest value is shown white (MONOCHROME1).
        coloured: the file was a colour picture, not just grey stored as RGB; `voxels` is its luminance.
        filled_slices: each k that was not acquired or could not be read, and is interpolated or blank.
        source_images: for each k, the DICOM image it came from (at the first time point), or None where it
            fills a gap; empty for other formats. A DICOM scan's (i, j) are the image's (column, row).
        bottom_up: without geometry, row 0 belongs at the bottom of the screen, as in NIfTI and Analyze.
        later_source_images: the same as `source_images` for each further time point.
        stated_affine: the file's affine where it is impossible or incomplete, and `affine` is therefore
            None. It says only how the axes are turned.
        uncleaned_voxels: as the files hold them, where padding or overlays were taken out of `voxels`.
            Stored reviews may be named after them.
        nifti_geometry: the fields of a NIfTI header that place its voxels, for the masks written on its grid.
        pane: where it lies in a screen capture, if it is a part of one.
    """

    voxels: np.ndarray
    affine: np.ndarray | None
    source: str = ""
    name: str = ""
    details: ScanDetails = field(default_factory=ScanDetails)
    voxel_mm: tuple[float, float, float] | None = None
    warnings: tuple[Remark, ...] = ()
    inverted: bool = False
    coloured: bool = False
    filled_slices: tuple[int, ...] = ()
    source_images: "tuple[SourceImage | None, ...]" = field(default=(), repr=False)
    bottom_up: bool = False
    later_source_images: "tuple[tuple[SourceImage | None, ...], ...]" = field(default=(), repr=False)
    stated_affine: np.ndarray | None = field(default=None, repr=False)
    uncleaned_voxels: np.ndarray | None = field(default=None, repr=False)
    nifti_geometry: Mapping[str, np.ndarray] = field(default_factory=dict, repr=False)
    pane: Pane | None = None

    @property
    def file_affine(self) -> np.ndarray | None:
        """The affine that the file gives, possible or not. Other files on its grid give the same."""
        return self.stated_affine if self.affine is None else self.affine

    def source_images_at(self, time_point: int) -> "tuple[SourceImage | None, ...]":
        """`source_images` at a time point, counted from 0."""
        return (
            self.later_source_images[time_point - 1]
            if time_point and self.source_images
            else self.source_images
        )

    @property
    def frame_count(self) -> int:
        """The number of time points."""
        return self.voxels.shape[3] if self.voxels.ndim == 4 else 1
