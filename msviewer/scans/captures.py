"""A screen capture as a series for each of its panes. Listing leaves this out, since it needs the pixels."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from msviewer.progress import Progress, no_progress
from msviewer.remarks import About, Remark
from msviewer.scans.failures import ScanError
from msviewer.scans.pane_finder import find_panes
from msviewer.scans.panes import Box, Pane
from msviewer.scans.pictures import PictureSeries
from msviewer.scans.scan import Scan
from msviewer.scans.series import Series
from msviewer.words import counted, listed


@dataclass(frozen=True, eq=False)
class PaneSeries(PictureSeries):
    """One pane of the `whole` picture. It loads as a picture of its own, with remarks on where it lies."""

    whole: PictureSeries
    pane: Pane

    def load(self, progress: Progress = no_progress) -> Scan:
        scan = self._read(self.pages, progress, self.pane.box)
        return replace(scan, pane=self.pane, warnings=(*_remarks(self.pane), *scan.warnings))

    def _middle_slice(self) -> Scan:
        return self.load()


def with_panes(series: Iterable[Series], progress: Progress = no_progress) -> list[Series]:
    """`series`, with each screen capture replaced by its panes. It reads every lone picture."""
    series = list(series)
    found: list[Series] = []
    for done, one in enumerate(series):
        progress(done / len(series))
        found += _panes_of(one) or [one]
    return found


def _panes_of(series: Series) -> list[PaneSeries]:
    if type(series) is not PictureSeries or series.slice_count > 1:
        return []
    try:
        scan = series.load()
    except ScanError:  # which is said when it is opened
        return []
    grey = scan.voxels[:, :, 0].T
    capture = find_panes(-grey if scan.inverted else grey)
    if capture is None:
        return []
    return [
        PaneSeries(
            source=series.source,
            name=f"{series.name}, pane {number}" if len(capture.panes) > 1 else series.name,
            details=series.details,
            slice_count=1,
            file=series.file,
            pages=series.pages,
            whole=series,
            pane=Pane(capture, number),
        )
        for number in range(1, len(capture.panes) + 1)
    ]


def _remarks(pane: Pane) -> list[Remark]:
    capture = pane.capture
    if pane.has_others:
        remarks = [
            Remark(About.ONE_PANE, number=pane.number, count=len(capture.panes), part=_place(pane.box))
        ]
    else:
        remarks = [Remark(About.ONLY_PANE, part=_place(pane.box))]
    if capture.thumbnails:
        corners = listed([f"({box.left + 1}, {box.top + 1})" for box in capture.thumbnails])
        what = counted(len(capture.thumbnails), "small image")
        remarks.append(Remark(About.THUMBNAILS, what=what, part=corners))
    return remarks


def _place(box: Box) -> str:
    """Counted from 1, as the window counts."""
    return f"columns {box.left + 1} to {box.right}, rows {box.top + 1} to {box.bottom}"
