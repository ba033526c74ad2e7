"""Putting together an acquisition that came in parts, in one series or in several.

Parts are joined only if they were acquired alike in one visit, and together make one even stack whose
slices do not overlap. So a repeat of a scan, which covers the same ground again, stays a scan of its own.
"""

import re
from collections import Counter
from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from msviewer.remarks import About, Remark
from msviewer.scans.dicom.copies import is_copy
from msviewer.scans.dicom.header import Frame
from msviewer.scans.dicom.identity import visit_key
from msviewer.scans.dicom.volume import (
    NEARLY_SAME_COSINE,
    SAME_COSINE,
    Volume,
    clustered,
    commonest,
    grouped,
    is_localiser,
    is_same_pixel_size,
    normal_of,
    rounding_slack_mm,
    sideways_slack_mm,
    spread_radians,
    tilt_slack_mm,
    with_one_pixel_size,
)

_MOST_STACKS_TRIED = 8  # keeps the work linear in a folder of unrelated slices
_SAME_PLACE_SHARE = 0.4  # of a slice's thickness
_LEAST_EVEN_SHARE = 0.75  # of the gaps between slices; the rest may be where files are missing
_ONE_PLANE_COSINE = 0.9


def join_parts(all_series: list[list[Volume]]) -> list[list[Volume]]:
    """The volumes of each series, with parts joined. A joined volume goes to the series of its first part."""
    # The parts of one series first, so that none of them goes to a repeat that lies on the same line.
    all_series = _joined(all_series, across_series=False)
    all_series = _joined(all_series, across_series=True)
    return [_with_parts_told(series) for series in all_series]


def _joined(all_series: list[list[Volume]], across_series: bool) -> list[list[Volume]]:
    volumes = [volume for series in all_series for volume in series]
    study_sizes = Counter(frame.details.study_uid for volume in volumes for frame in volume.frames)

    def acquisition(volume: Volume) -> Hashable:
        first = volume.first
        is_renewed = study_sizes[first.details.study_uid] == 1  # by an anonymiser, in each file
        visit = visit_key(first, "" if is_renewed else first.details.study_uid)
        return visit, first.shape, _manner(volume), across_series or _title(first)

    outcome: dict[int, Volume | None] = {}
    for alike in grouped(filter(_is_plain_stack, volumes), acquisition):
        if len(alike) == 1:
            continue
        for parallel in clustered(alike, lambda volume: volume.first.orientation, NEARLY_SAME_COSINE):
            for stack in _stacks(parallel):
                if whole := stack.joined():
                    outcome |= {id(part): None for part in stack.parts}
                    outcome[id(stack.parts[0])] = whole
    kept = ([outcome.get(id(volume), volume) for volume in series] for series in all_series)
    return [list(filter(None, series)) for series in kept if any(series)]


class _Stack:
    """Parts that lie along one line, each in places of its own."""

    def __init__(self, part: Volume) -> None:
        self.parts = [part]
        self._frames = part.frames
        self._normal = normal_of(part.first)
        self._depths = self._depths_of(self._frames)

    def take(self, part: Volume) -> bool:
        """Add `part` if it fits, and say whether it did."""
        own = self._frames[0]
        other = part.first
        assert own.pixel_mm and other.pixel_mm and own.position and other.position
        offset = np.subtract(other.position, own.position)
        sideways_mm = np.linalg.norm(offset - (offset @ self._normal) * self._normal)
        if sideways_mm > sideways_slack_mm([own, other]) or not is_same_pixel_size(
            own.pixel_mm, other.pixel_mm
        ):
            return False
        new_frames = []
        same_place_mm = _SAME_PLACE_SHARE * (_thinnest_mm([own, other]) or 0.5)
        for frame, depth in zip(part.frames, self._depths_of(part.frames), strict=True):
            nearest = int(np.abs(self._depths - depth).argmin())
            twin = self._frames[nearest]
            if abs(self._depths[nearest] - depth) > same_place_mm:
                new_frames.append(frame)
            elif _title(frame) != _title(twin) or not is_copy(frame, twin):
                return False
        self.parts.append(part)
        self._frames += new_frames
        self._depths = np.append(self._depths, self._depths_of(new_frames))
        return True

    def joined(self) -> Volume | None:
        """None if there is one part only, or the parts make no even stack."""
        if len(self.parts) == 1:
            return None
        has_grown = len(self._frames) > max(len(part.slices) for part in self.parts)
        # Slices that differ in angle may have turned about their corners, or about their middles.
        frames = self._frames
        if has_grown and spread_radians(frames) > SAME_COSINE:
            frames = min(frames, _turned_back(frames), key=lambda each: np.std(self._gaps(each)))
        frames = [frames[at] for at in np.argsort(self._depths_of(frames))]
        if has_grown and not self._is_even(frames):
            return None
        frames = with_one_pixel_size(frames)
        numbers = {frame.series_number for frame in frames}
        remarks = (Remark(About.JOINED_SERIES, count=len(numbers)),) if len(numbers) > 1 else ()
        return Volume([[frame] for frame in frames], has_geometry=True, remarks=remarks)

    def _is_even(self, frames: list[Frame]) -> bool:
        """Whether the ordered `frames` are evenly spaced, and about as far apart as they are thick."""
        gaps = self._gaps(frames)
        step = float(np.median(gaps))
        slack = tilt_slack_mm(frames) + rounding_slack_mm(frames)
        tolerance = min(max(0.05 * step, 0.1, 2 * slack), 0.45 * step)
        if gaps.min() < step - tolerance or np.mean(gaps <= step + tolerance) < _LEAST_EVEN_SHARE:
            return False
        thinnest = _thinnest_mm(frames)
        if thinnest is None:
            return len(gaps) > 1
        usual_gap = gaps[gaps <= step + tolerance].mean()
        widest = max(frame.step_mm or 0.0 for frame in frames)
        overlaps = usual_gap < 0.9 * thinnest
        return bool(usual_gap <= 2.1 * widest and (not overlaps or _say_they_interleave(frames)))

    def _gaps(self, frames: list[Frame]) -> np.ndarray:
        return np.diff(np.sort(self._depths_of(frames)))

    def _depths_of(self, frames: list[Frame]) -> np.ndarray:
        return np.reshape([frame.position or () for frame in frames], (-1, 3)) @ self._normal


def _stacks(parallel: list[Volume]) -> list[_Stack]:
    stacks: list[_Stack] = []
    for part in sorted(parallel, key=lambda part: (part.first.series_number, part.first.moment)):
        if not any(stack.take(part) for stack in stacks[-_MOST_STACKS_TRIED:]):
            stacks.append(_Stack(part))
    return stacks


def _turned_back(frames: list[Frame]) -> list[Frame]:
    """The frames, with the corners that they would have if turned about their middles to be parallel."""
    usual = commonest(frame.orientation for frame in frames)
    half_mm = np.multiply(frames[0].shape, frames[0].pixel_mm or ()) / 2

    def moved(frame: Frame) -> Frame:
        shift = half_mm @ np.subtract(frame.orientation or (), usual).reshape(2, 3)
        return replace(frame, position=tuple((shift + frame.position).tolist()))

    return list(map(moved, frames))


def _say_they_interleave(frames: list[Frame]) -> bool:
    """Whether the ordered `frames` are numbered as one stack, or named as its odd and even slices."""
    steps = np.diff([frame.moment.instance for frame in frames])
    is_named = all(re.search(r"odd|even", _title(frame)[1]) for frame in frames)
    return bool(is_named or (len(steps) > 2 and ((steps > 0).all() or (steps < 0).all())))


def _is_plain_stack(volume: Volume) -> bool:
    has_one_time_point = len(volume.slices[0]) == 1 and not volume.note
    return volume.has_geometry and has_one_time_point and not is_localiser(volume.first)


def _manner(volume: Volume) -> Hashable:
    """How it was acquired. The description counts only where there are no timings to go by."""
    details = volume.first.details
    timings = (
        round(details.echo_ms or 0),
        round(details.repetition_ms or 0, -1),
        round(details.inversion_ms or 0, -1),
    )
    description = "" if all(timings[:2]) else plain_description(volume.first)
    photometric = volume.first.image.options["photometric_interpretation"]
    weighting = details.diffusion_b, details.component or "magnitude", bool(details.contrast_agent)
    return details.modality, timings, description, weighting, photometric


def plain_description(frame: Frame) -> str:
    """Its series' description, without what would tell the parts of one acquisition apart."""
    return re.sub(r"odd|even|[\W_]", "", _title(frame)[1])


def _title(frame: Frame) -> tuple[float, str]:
    return frame.series_number, frame.details.series_description.casefold()


def _thinnest_mm(frames: list[Frame]) -> float | None:
    """The least distance at which their headers expect the next slice."""
    stated = (size for frame in frames for size in (frame.thickness_mm, frame.spacing_mm))
    return min(filter(None, stated), default=None)


def _with_parts_told(series: list[Volume]) -> list[Volume]:
    """The volumes, with a remark on each that seems a part of an acquisition and could not be joined."""
    told: dict[int, Volume] = {}
    stacks = [volume for volume in series if _is_plain_stack(volume) and len(volume.slices) > 1]
    for alike in grouped(stacks, lambda volume: (_manner(volume), volume.first.details.image_type)):
        normals = np.array([normal_of(volume.first) for volume in alike])
        counts = np.array([len(volume.slices) for volume in alike])
        for volume, normal in zip(alike, normals, strict=True):
            total = int(counts[np.abs(normals @ normal) > _ONE_PLANE_COSINE].sum())
            if total > len(volume.slices):
                remark = Remark(About.PART_OF_SERIES, count=len(volume.slices), total=total)
                told[id(volume)] = replace(volume, remarks=(*volume.remarks, remark))
    return [told.get(id(volume), volume) for volume in series]
