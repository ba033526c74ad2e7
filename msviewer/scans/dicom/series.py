"""A DICOM volume as a `Series`."""

from dataclasses import dataclass, replace

import numpy as np

from msviewer.progress import Progress, no_progress
from msviewer.remarks import About, Remark
from msviewer.scans import limits
from msviewer.scans.dicom.grid import Grid, grid_of
from msviewer.scans.dicom.grouping import volumes_in
from msviewer.scans.dicom.header import Frame
from msviewer.scans.dicom.identity import series_in
from msviewer.scans.dicom.joining import join_parts
from msviewer.scans.dicom.naming import volume_names
from msviewer.scans.dicom.source import SourceImage
from msviewer.scans.dicom.tags import tag_rows
from msviewer.scans.dicom.volume import Volume, commonest, is_localiser
from msviewer.scans.dicom.voxels import read_voxels
from msviewer.scans.failures import Refusal, reading
from msviewer.scans.files import StoredFile, noting
from msviewer.scans.head_size import with_size_checked
from msviewer.scans.scan import Scan, ScanDetails
from msviewer.scans.series import Series, TagRow
from msviewer.scans.stack import coverage_of, reading_axis

_MOST_FILES_NAMED = 5
_UNUSABLE = "the slice positions of its series make no sense"


@dataclass(frozen=True, eq=False, repr=False)
class DicomSeries(Series):
    """One volume of a DICOM series."""

    volume: Volume
    grid: Grid
    unplaced: tuple[str, ...]  # about files in the same folder that are too damaged to say where they belong
    lost_series: tuple[str, ...] = ()  # the names of those in its study of which no image is whole

    @property
    def sop_instance_uids(self) -> tuple[str, ...]:
        uids = (frame.image.sop_instance_uid for times in self.volume.slices for frame in times)
        return tuple(dict.fromkeys(filter(None, uids)))

    @property
    def files(self) -> tuple[StoredFile, ...]:
        return tuple(frame.image.file for frame in self.volume.frames)

    def is_mask(self) -> bool:
        return False  # DICOM keeps masks as Segmentations, which are not listed

    def load(self, progress: Progress = no_progress) -> Scan:
        return with_size_checked(self._read(self.volume, self.grid, progress))

    def tags(self) -> list[TagRow]:
        return tag_rows(self.volume.first.source_image())

    def _middle_slice(self) -> Scan:
        sound = [times[0] for times in self.volume.slices if not times[0].image.damage]
        middle = replace(self.volume, slices=[[(sound or self.volume.slices[0])[len(sound) // 2]]])
        return self._read(middle, grid_of(middle), no_progress)

    def _read(self, volume: Volume, grid: Grid, progress: Progress) -> Scan:
        with reading(self.name):
            read = read_voxels(volume, grid, progress)
        problems = dict.fromkeys([*read.failures, *self.unplaced])
        remarks = [Remark(About.UNREADABLE_FILE, problem=problem) for problem in problems]
        if len(remarks) > _MOST_FILES_NAMED:
            remarks[_MOST_FILES_NAMED:] = [Remark(About.MANY_UNREADABLE_FILES, count=len(remarks))]
        if read.failures:
            remarks.append(Remark(About.UNREADABLE_SLICES))
        remarks += [Remark(About.UNREADABLE_SERIES, name=name) for name in self.lost_series]
        is_sound = np.asarray(read.present.all(axis=0))
        sources = [_source_images(volume, grid, is_sound, time) for time in range(len(read.values))]
        return Scan(
            voxels=read.values.T if len(read.values) > 1 else read.values[0].T,
            affine=None if grid.affine is None else grid.affine.copy(),
            source=self.source,
            name=self.name,
            details=self.details,
            voxel_mm=grid.voxel_mm,
            stated_affine=grid.stated_affine,
            warnings=(*remarks, *grid.warnings, *read.remarks),
            inverted=volume.first.image.is_inverted,
            coloured=read.coloured,
            filled_slices=tuple(np.flatnonzero(~is_sound).tolist()),
            source_images=sources[0],
            uncleaned_voxels=read.uncleaned_voxels(),
            later_source_images=tuple(sources[1:]),
        )


def _source_images(
    volume: Volume, grid: Grid, is_sound: np.ndarray, time: int
) -> tuple[SourceImage | None, ...]:
    at_k = dict(zip(grid.indices, volume.slices, strict=True))
    return tuple(at_k[k][time].source_image() if is_sound[k] else None for k in range(len(grid)))


def list_dicom(
    frames: list[Frame], unplaced: dict[str, list[str]], problems: list[str], progress: Progress
) -> list[Series]:
    """The volumes among `frames`, by patient, study and series. Those refused add to `problems`."""
    all_series = sorted(series_in(frames), key=lambda series: _list_order(series[0]))
    parted: list[list[Volume]] = []
    for done, series in enumerate(all_series):
        progress(done / len(all_series))
        file = series[0].image.file
        with noting(problems, file.source), reading(file.label, _UNUSABLE):
            parted.append(list(volumes_in(series)))
    listed: list[DicomSeries] = []
    lost_series: dict[tuple[str, str], list[str]] = {}
    for volumes in join_parts(parted):
        volumes.sort(key=_order_in_series)
        for volume, name in zip(volumes, volume_names(volumes), strict=True):
            file = volume.first.image.file
            if all(frame.image.damage for frame in volume.frames):
                problems.append(Refusal.of(file.source, volume.first.image.damage))
                if volume.first.details.study_uid:  # or nothing ties it to any other series
                    lost_series.setdefault(_visit(volume.first.details), []).append(name)
                continue
            folders = dict.fromkeys(frame.image.file.folder for frame in volume.frames) if unplaced else {}
            lost = tuple(problem for folder in folders for problem in unplaced.get(folder, ()))
            with noting(problems, file.source), reading(file.label, _UNUSABLE):
                listed.append(_series(volume, name, lost))
    return [replace(one, lost_series=tuple(lost_series.get(_visit(one.details), ()))) for one in listed]


def _visit(details: ScanDetails) -> tuple[str, str]:
    return details.patient_id, details.study_uid


def _series(volume: Volume, name: str, unplaced: tuple[str, ...]) -> DicomSeries:
    first = volume.first
    grid = grid_of(volume)
    shape = (*first.shape, len(grid))
    times = len(volume.slices[0])
    limits.check_shape(f"The series of {first.image.file.label}", (*shape, times) if times > 1 else shape)
    filled = len(grid) - len(volume.slices)
    return DicomSeries(
        source=first.given,
        name=name,
        details=_shared_details([frame.details for frame in volume.frames]),
        slice_count=shape[
            reading_axis(shape, grid.stated_affine if grid.affine is None else grid.affine, filled)
        ],
        coverage=coverage_of(shape, grid.affine, filled),
        volume=volume,
        grid=grid,
        unplaced=unplaced,
    )


def _shared_details(details: list[ScanDetails]) -> ScanDetails:
    """The details of a volume from those of its frames, which may differ in spelling, UIDs and times."""
    series_uid, *other_uids = sorted({each.series_uid for each in details})
    return replace(
        details[0],
        patient_name=commonest(each.patient_name for each in details),
        study_uid=commonest(each.study_uid for each in details),
        series_uid=series_uid,
        merged_series_uids=tuple(other_uids),
        series_time=min(each.series_time for each in details),
        diffusion_b=max(each.diffusion_b or 0 for each in details) or None,
    )


def _list_order(frame: Frame) -> tuple[object, ...]:
    details = frame.details
    return (
        details.patient_name.casefold(),
        details.patient_id,
        details.study_date,
        details.study_uid,
        frame.series_number,
    )


def _order_in_series(volume: Volume) -> tuple[object, ...]:
    """The main stack first."""
    first = volume.slices[0][0]
    when = min(times[0].moment for times in volume.slices)
    return is_localiser(first), -len(volume.slices), first.details.echo_ms or 0, first.echo_number or 0, when
