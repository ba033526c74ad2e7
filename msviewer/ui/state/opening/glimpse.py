"""The first image from a large disc, to look at while the rest of it is listed."""

from msviewer.progress import Progress
from msviewer.scans import ScanError, Series
from msviewer.scans.discs import first_series
from msviewer.scans.sequence import seems_not_the_brain
from msviewer.studies import choose_flair, role_of
from msviewer.studies.choice import READABLE
from msviewer.ui.state.opening.entries import Entry
from msviewer.ui.state.opening.library import OpenScan


def glimpse_of(path: str, progress: Progress) -> OpenScan | None:
    """The likeliest FLAIR of the latest visit, whole and loaded. Its entry is not yet in any list."""
    if not (whole := first_series(path, _likeliest, progress)):
        return None
    series = choose_flair(whole).series
    try:
        return OpenScan.of(Entry(series, 0), series.load(progress), 0)
    except ScanError:  # said when the listing comes to it
        return None


def _likeliest(samples: list[Series]) -> list[Series]:
    """Of one image from each series, those with the best role in the latest visit that has it."""
    heads = [sample for sample in samples if not seems_not_the_brain(sample.details)]
    for role in READABLE:
        if alike := [sample for sample in heads if role_of(sample) is role]:
            latest = max(map(_visit, alike))
            return [sample for sample in alike if _visit(sample) == latest]
    return []


def _visit(series: Series) -> tuple[str, str]:
    return series.details.study_date, series.details.patient_id
