"""Which series of a study the models should read: the FLAIR, or failing that the T2."""

from collections.abc import Sequence as Several

from msviewer.lesions.findings import Sequence
from msviewer.lesions.tags import sequence_by_name, sequence_by_tags
from msviewer.progress import Progress, no_progress, part_of
from msviewer.scans import ScanError, Series

_RANKS = {Sequence.FLAIR: 3, Sequence.T2: 2, None: 1}
_LEAST_VOLUME_SLICES = 10


def best_series(series: Several[Series]) -> Series:
    """By headers and names alone. Of equals, the first."""
    return max(series, key=lambda one: _merit(one, _named_sequence(one)))


def pick_by_pixels(series: Several[Series], progress: Progress = no_progress) -> Series:
    """As `best_series`, but the survey network looks at those whose headers leave it open."""
    best = best_series(series)
    rivals = [one for one in series if _named_sequence(one) in (None, Sequence.T2)]
    if _named_sequence(best) is Sequence.FLAIR or len(rivals) < 2:
        return best
    from msviewer.lesions.survey import survey  # imports torch
    from msviewer.scans.stack import SliceStack

    merits = []
    for done, one in enumerate(rivals):
        part = part_of(progress, done / len(rivals), (done + 1) / len(rivals))
        try:
            seen = survey(SliceStack.of(one.load(part_of(part, 0, 0.5))), None, part_of(part, 0.5, 1))
        except ScanError:  # said when the reader opens it
            merits.append(_merit(one, Sequence.OTHER))
        else:
            merits.append(_merit(one, seen.sequence if seen.reason is None else Sequence.OTHER))
    return rivals[merits.index(max(merits))]


def series_to_analyse(series: Several[Series]) -> list[Series]:
    """One series of each DICOM study, and every NIfTI file and picture, in the order given."""
    studies: dict[object, list[Series]] = {}
    for one in series:
        details = one.details
        studies.setdefault((details.patient_id, details.study_uid) if details.study_uid else one, []).append(
            one
        )
    return [pick_by_pixels(study) for study in studies.values()]


def _named_sequence(series: Series) -> Sequence | None:
    return sequence_by_tags(series.details) or sequence_by_name(series.name)


def _merit(series: Series, sequence: Sequence | None) -> tuple[int, bool, bool, int]:
    """Of two with one sequence: a whole volume, what the scanner acquired, then the thinner slices."""
    whole = series.slice_count >= _LEAST_VOLUME_SLICES
    original = "DERIVED" not in series.details.image_type
    return (
        _RANKS.get(sequence, 0),
        whole,
        original,
        series.slice_count if sequence in _RANKS and sequence else 0,
    )
