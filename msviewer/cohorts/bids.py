"""The visits in a BIDS dataset. Its derivatives and source data are not read."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from msviewer.cohorts.cases import Case, Found, Part, file_key
from msviewer.scans import ScanError, list_series
from msviewer.scans.files import natural_key
from msviewer.studies import Role, Study, role_of
from msviewer.studies.bids import visit_of

DESCRIPTION = "dataset_description.json"


def dataset_of(path: str) -> Path | None:
    """The dataset that `path` is, or of which it is a subject's or a session's folder."""
    try:
        folder = Path(path).absolute()
        if not folder.is_dir():
            return None
        for prefix in ("ses-", "sub-"):
            if folder.name.startswith(prefix):
                folder = folder.parent
        return folder if (folder / DESCRIPTION).is_file() and any(folder.glob("sub-*/")) else None
    except OSError:
        return None


def bids_parts(path: str) -> list[Part]:
    """A part for each visit below a path that has a `dataset_of`."""
    folder = Path(path)
    is_dataset = dataset_of(path) == folder.absolute()
    subjects = list(folder.glob("sub-*/")) if is_dataset else [folder]
    visits = [visit for subject in subjects for visit in list(subject.glob("ses-*/")) or [subject]]
    return [partial(_found, visit) for visit in sorted(visits, key=lambda each: natural_key(str(each)))]


def _found(visit: Path) -> Found:
    labels = (
        visit.absolute().parts[-2:] if visit.absolute().name.startswith("ses-") else (visit.absolute().name,)
    )
    subject, session = (*labels, "")[:2]
    anat = str(visit / "anat")
    try:
        listing = list_series([anat])
        images = tuple(
            series for series in listing.series if visit_of(series.name) and role_of(series) is not Role.MASK
        )
        if not images:
            raise ScanError("It holds no image with a BIDS name.")
        lost = [*((file.source, problem) for file, problem in listing.unreadable), *listing.refused]
        if damaged := [problem for source, problem in lost if "_flair.nii" in Path(source).name.lower()]:
            raise ScanError(damaged[0])  # or a T2 would stand in for it unnoticed
    except ScanError as error:
        problem = f"{visit}: {error}"
        case = replace(Case.failed(anat, problem), subject=subject, session=session)
        return Found({case: None}, problems=[problem])
    study = Study(images)
    case = replace(Case.of(study, None, subject, session), key=file_key(anat), is_bids=True)
    return Found({case: study}, problems=listing.problems)
