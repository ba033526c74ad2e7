"""The words on a pane, and those that say what is under the pointer."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from msviewer.anatomy.structures import Structure
from msviewer.imaging.planes import Grid
from msviewer.lesions.findings import Findings
from msviewer.ui.state.opening.library import OpenScan
from msviewer.ui.state.opening.titles import patient_lines, scan_title
from msviewer.ui.state.screen.images import PaneImage
from msviewer.ui.state.viewing.layers import Layer
from msviewer.ui.state.viewing.viewport import Point, View

_AXIS_ACROSS = {"sagittal": 0, "coronal": 1, "axial": 2}
_SECOND_LETTER_FROM = 0.38  # sine of 22.5 degrees


class Corners(NamedTuple):
    """The lines of text in a pane's corners: top left, top right, bottom left, bottom right."""

    patient: list[str]
    series: list[str]
    position: list[str]
    window: list[str]


def structure_name(findings: Findings, value: int) -> str:
    """The name of a value of the anatomy map; empty outside the brain."""
    names = {values[0]: name for name, values in findings.legend.items()}
    return capitalised(names.get(Structure(value), ""))


def corners(scan: OpenScan, view: View, image: PaneImage, private: bool) -> Corners:
    series = [scan_title(image.entry, private)]
    if image.treatment:
        series.append(image.treatment)
    window = [f"W {number(image.window.width)}  L {number(image.window.level)}"]
    if view.zoom != 1:
        window.insert(0, f"Zoom {view.zoom:.1f}\N{MULTIPLICATION SIGN}")
    position = _position_lines(scan, view) if image.in_place else []
    return Corners(patient_lines(image.entry, private), series, position, window)


@lru_cache(maxsize=8)  # asked for each frame
def edge_letters(grid: Grid) -> tuple[str, str, str, str] | None:
    """Where the left, top, right and bottom of the screen point in the patient; None without geometry."""
    if grid.affine is None:
        return None
    down, across = grid.affine[:3, 1], grid.affine[:3, 2]
    return _letters(-across), _letters(-down), _letters(across), _letters(down)


def readout(view: View, point: Point, image: PaneImage, overlay: Layer | None, structure: str) -> str:
    """The stored value, never the enhanced one, and the position of the pixel under a point."""
    if (pixel := view.pixel_at(point)) is None:
        return ""
    _, row, column = pixel
    value = image.pixels[row, column]
    parts = ["No value" if np.isnan(value) else f"Value {number(value)}"]
    if image.in_place and (position := view.grid.position_mm(*pixel)) is not None:
        parts.append("  ".join(_along(axis, mm) for axis, mm in enumerate(position)) + " mm")
    parts.append(f"column {column + 1}, row {row + 1}")
    if structure:
        parts.append(structure)
    if overlay and not np.isnan(texture := overlay.values[row, column]):
        parts.append(f"{overlay.title} {f'{deviations(texture)} SD' if overlay.against else number(texture)}")
    return "   ·   ".join(parts)


def colour_bar_marks(layer: Layer) -> tuple[str, str, str]:
    """What stands at the top, the middle and the foot of an overlay's colour bar."""
    if layer.scale is None:
        return "", "", ""
    if layer.against:
        return f"{layer.scale.high:+g} SD", f"{layer.scale.level:+g} SD", f"Normal {layer.against}"
    return number(layer.scale.high), "", number(layer.scale.low)


def deviations(value: float) -> str:
    """Standard deviations, with their sign."""
    return f"{value:+.0f}" if abs(value) >= 10 else f"{value:+.1f}"


def number(value: float) -> str:
    """Three significant digits, or all of those before the point."""
    return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"


def _position_lines(scan: OpenScan, view: View) -> list[str]:
    grid, lines = view.grid, []
    if grid is scan.grid or not scan.grid.is_oblique:  # a resampled plane is no slice of the file
        lines.append(f"Slice {view.index + 1} of {len(grid)}")
    if scan.frame_count > 1:
        lines.append(f"Time point {scan.frame + 1} of {scan.frame_count}")
    _, rows, columns = grid.shape
    centre = grid.position_mm(view.index, (rows - 1) / 2, (columns - 1) / 2)
    if grid.plane and centre is not None:
        axis = _AXIS_ACROSS[grid.plane]
        plane = f"Oblique {grid.plane}" if grid.is_oblique else grid.plane.capitalize()
        lines.append(f"{plane}, {_along(axis, centre[axis])} mm")
    return lines


def capitalised(name: str) -> str:
    """With a capital first letter; `str.capitalize` would spoil "CSF"."""
    return name[:1].upper() + name[1:]


def _letter(axis: int, towards: float) -> str:
    return "RAS"[axis] if towards >= 0 else "LPI"[axis]


def _along(axis: int, mm: float) -> str:
    return f"{_letter(axis, mm)} {abs(mm):.1f}"


def _letters(direction: np.ndarray) -> str:
    unit = direction / np.linalg.norm(direction)
    axes = [axis for axis in np.argsort(-np.abs(unit)) if abs(unit[axis]) >= _SECOND_LETTER_FROM]
    return "".join(_letter(axis, unit[axis]) for axis in axes)
