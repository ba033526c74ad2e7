"""Everything that one view draws, taken at one moment, so that its parts cannot be of different scans."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from msviewer.lesions.findings import Findings
from msviewer.ui.state import captions
from msviewer.ui.state.inspection import Outline
from msviewer.ui.state.layers import Layer
from msviewer.ui.state.session import Session
from msviewer.ui.state.viewport import Shown

Role = Literal["original", "enhanced"]


@dataclass(frozen=True, eq=False)
class Picture:
    """`corners` holds lines of text: top left, top right, bottom left, bottom right."""

    shown: Shown
    pixels: np.ndarray
    corners: tuple[list[str], ...]
    bare: bool
    overlay: Layer | None = None
    opacity: float = 0.0
    anatomy: np.ndarray | None = None
    findings: Findings | None = None
    outlined: frozenset[int] = frozenset()
    chosen: int | None = None
    region: Outline | None = None
    spot: tuple[int, int] | None = None


def take_picture(session: Session, role: Role) -> Picture | None:
    """The original view shows neither enhancement nor texture overlay."""
    shown, scan, display = session.viewport.shown, session.library.current, session.display.value
    if shown is None or scan is None:
        return None
    index, window, private = shown.pose.index, shown.pose.window, session.private.value
    pixels, treatment = shown.stack.pixels[index], "Original" if display.side_by_side else ""
    if role == "enhanced" and session.layers.enhanced.wanted:
        layer = session.layers.enhanced.visible
        pixels, treatment = (layer.values, layer.title) if layer else (pixels, "Original, enhancing…")
    levels = f"W {captions.number(window.width)}  L {captions.number(window.level)}"
    corners = (
        captions.patient_lines(scan.entry, private),
        [line for line in (captions.scan_title(scan.entry, private), treatment) if line],
        captions.slice_lines(scan, shown),
        [f"Zoom {shown.pose.zoom:.1f}\N{MULTIPLICATION SIGN}"] * (shown.pose.zoom != 1) + [levels],
    )
    if display.bare:
        return Picture(shown, pixels, corners, bare=True)
    findings, inspection = session.analyst.findings, session.inspection
    region = inspection.region.outline if inspection.region else None
    return Picture(
        shown,
        pixels,
        corners,
        bare=False,
        overlay=session.layers.overlay.visible if role == "enhanced" else None,
        opacity=display.opacity,
        anatomy=findings.anatomy[index] if findings and display.anatomy else None,
        findings=findings,
        outlined=frozenset(lesion.id for lesion in session.outlined_lesions),
        chosen=inspection.lesion.id if inspection.lesion else None,
        region=region if region and region.index == index else None,
        spot=inspection.subject.spot if inspection.subject else None,
    )
