"""The words that say whose scan this is and where the pointer is, with or without patient details."""

from functools import lru_cache
from pathlib import Path

import numpy as np

from msviewer import bundled
from msviewer.ui.state.layers import Layer
from msviewer.ui.state.library import Entry, OpenScan
from msviewer.ui.state.viewport import Point, Shown

SAMPLE_TITLE = "Simulated FLAIR"


def is_sample(entry: Entry) -> bool:
    return _place(entry.series.source)[0]


def scan_title(entry: Entry, private: bool) -> str:
    """File names often hold a patient's name, so they are hidden with it."""
    if is_sample(entry):
        return SAMPLE_TITLE
    if private:
        return entry.series.details.series_description or f"Scan {entry.number}"
    return entry.series.name


def folder_name(entry: Entry) -> str:
    """What tells one patient's `flair.nii.gz` from another's."""
    return _place(entry.series.source)[1]


@lru_cache(maxsize=16)
def _place(source: str) -> tuple[bool, str]:
    """Whether it is the sample, and its folder's name. Each scroll step asks, and `Path` is slow."""
    return Path(source) == bundled.SAMPLE_SCAN, Path(source).absolute().parent.name


def visit_title(entry: Entry, private: bool) -> str:
    """Enough to tell two visits apart: the date, or failing that the folder."""
    if private:
        return f"Scan {entry.number}"
    details = entry.series.details
    if details.study_uid:
        return " · ".join(filter(None, (details.study_date, details.person, entry.series.name)))
    return f"{folder_name(entry)}/{entry.series.name}"


def patient_lines(entry: Entry, private: bool) -> list[str]:
    details = entry.series.details
    if is_sample(entry):
        return ["Simulated, not a patient"]
    if private:
        return ["Patient details hidden"]
    who = [line for line in (details.person, details.patient_id) if line] or [folder_name(entry)]
    return [line for line in dict.fromkeys((*who, details.study_date)) if line]


def slice_lines(scan: OpenScan, shown: Shown) -> list[str]:
    stack, index = shown.stack, shown.pose.index
    lines = [f"Slice {index + 1} of {len(stack)}"]
    if scan.frame_count > 1:
        lines.append(f"Time point {scan.frame + 1} of {scan.frame_count}")
    if stack.plane and (centre := stack.slice_centre_mm(index)):
        axis = ("sagittal", "coronal", "axial").index(stack.plane)
        lines.append(f"{stack.plane.capitalize()}, {_along(axis, centre[axis])} mm")
    return lines


def readout(shown: Shown, point: Point, pixels: np.ndarray, overlay: Layer | None) -> str:
    """The stored value, never the enhanced one, and the position of the pixel under a point."""
    pixel = shown.pixel_at(point)
    if pixel is None:
        return ""
    value = pixels[pixel[1:]]
    parts = ["No value" if np.isnan(value) else f"Value {number(value)}"]
    if position := shown.stack.position_mm(*pixel):
        parts.append("  ".join(_along(axis, mm) for axis, mm in enumerate(position)) + " mm")
    parts.append(f"column {pixel[2] + 1}, row {pixel[1] + 1}")
    if overlay:
        parts.append(f"{overlay.title} {number(overlay.values[pixel[1:]])}")
    return "   ·   ".join(parts)


def number(value: float) -> str:
    """Three significant digits, or all of those before the point."""
    return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"


def _along(axis: int, mm: float) -> str:
    return f"{('RAS' if mm >= 0 else 'LPI')[axis]} {abs(mm):.1f}"
