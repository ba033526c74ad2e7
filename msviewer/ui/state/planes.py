"""The two planes across the one that is read, linked to it through one point in the patient."""

from dataclasses import replace
from functools import partial
from typing import get_args

import numpy as np

from msviewer.scans.stack import Plane, SliceStack
from msviewer.ui.state.display import Layout
from msviewer.ui.state.events import Watched
from msviewer.ui.state.library import Library, OpenScan
from msviewer.ui.state.viewport import Pose, Shown, Viewport
from msviewer.ui.state.worker import Latest, Worker


class Planes:
    """They are planes of the scan's own voxels: nothing is resampled, and edits land where they are drawn."""

    def __init__(self, worker: Worker, library: Library, main: Viewport, layout: Watched[Layout]) -> None:
        self.viewports = (Viewport(), Viewport())
        self._library, self._main, self._layout = library, main, layout
        self._turning = Latest(worker)
        self._scan: OpenScan | None = None
        self._linking = False
        layout.changed.connect(self._follow)
        library.current_changed.connect(self._follow)
        for viewport in (main, *self.viewports):
            viewport.changed.connect(partial(self._link, viewport))

    @property
    def possible(self) -> bool:
        scan = self._library.current
        return scan is not None and scan.stack.affine is not None and len(scan.stack) > 1

    def _follow(self) -> None:
        scan = self._library.current if self._layout.value == "planes" and self.possible else None
        if scan is self._scan:
            return
        self._scan = scan
        self._turning.cancel()
        for viewport in self.viewports:
            viewport.show(None)
        if scan:
            others = [plane for plane in get_args(Plane) if plane != scan.stack.plane]
            self._turning.submit(
                lambda _: [SliceStack.of(scan.stack.scan, plane, scan.frame) for plane in others],
                partial(self._show, scan),
            )
        else:
            self._main.adjust(crosshair=None)

    def _show(self, scan: OpenScan, stacks: list[SliceStack]) -> None:
        for viewport, stack in zip(self.viewports, stacks, strict=True):
            viewport.show(Shown(stack, scan.presets, Pose.first(stack, scan.presets)))
        if shown := self._main.shown:
            self._main.adjust(crosshair=shown.pose.crosshair or shown.pose.centre)

    def _link(self, source: Viewport) -> None:
        shown = source.shown
        if self._linking or not (self._scan and shown and shown.pose.crosshair):
            return
        self._linking = True
        try:
            for viewport in (self._main, *self.viewports):
                if viewport is not source and viewport.shown:
                    viewport.show(_following(viewport.shown, shown))
        finally:
            self._linking = False


def _following(shown: Shown, leader: Shown) -> Shown:
    assert shown.stack.affine is not None
    assert leader.stack.affine is not None
    assert leader.pose.crosshair
    world = leader.stack.affine @ (leader.pose.index, *leader.pose.crosshair, 1)
    last = np.subtract(shown.stack.pixels.shape, 1)
    index, row, column = np.clip(np.linalg.solve(shown.stack.affine, world)[:3], 0, last).tolist()
    pose = replace(
        shown.pose,
        index=round(index),
        crosshair=(row, column),
        window=leader.pose.window,
        inverted=leader.pose.inverted,
    )
    reach = (last[1:] + 1) / pose.zoom / 2
    if pose.zoom > 1 and (np.abs(np.subtract((row, column), pose.centre)) > reach).any():
        pose = replace(pose, centre=(row, column))
    return replace(shown, pose=pose)
