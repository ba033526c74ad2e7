"""The studies in files and folder trees, listed a few thousand files at a time."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from msviewer import storage
from msviewer.cohorts.cases import Case, Found, Part, digest, file_key
from msviewer.pipeline.batch import Batch
from msviewer.scans import Listing, ScanError, list_series
from msviewer.scans.files import natural_key
from msviewer.scans.listing import WHOLE_SCAN_ENDING
from msviewer.studies import Study
from msviewer.studies.study import is_dicom

_MOST_FILES = 3000  # in one part

Paths = tuple[str, ...]


def folder_parts(paths: Sequence[str]) -> list[Part]:
    """Parts that together hold all of `paths`, and of which no two share a DICOM study."""
    pieces = list(_pieces(tuple(paths)))
    if len(pieces) > 1:
        pieces = _joined_by_study(pieces)
    return [partial(_found, piece, frozenset(paths)) for piece in pieces]


def _pieces(paths: Paths) -> Iterator[Paths]:
    """`paths` if they hold few files. Otherwise the files among them, and the pieces of each folder."""
    folders = [path for path in paths if os.path.isdir(path)]  # noqa: PTH112 (Path.is_dir can raise)
    if not _hold_many_files(folders):
        yield paths
        return
    if files := tuple(path for path in paths if not os.path.isdir(path)):  # noqa: PTH112
        yield files
    for folder in folders:
        contents = _contents(folder) if _hold_many_files([folder]) else ()
        yield from _pieces(contents) if contents else [(folder,)]


def _hold_many_files(folders: Sequence[str]) -> bool:
    count = 0
    for folder in folders:
        for _, _, files in os.walk(folder, followlinks=True):
            count += 1 + len(files)
            if count > _MOST_FILES:
                return True
    return False


def _contents(folder: str) -> Paths:
    """What lies in a folder; nothing if it is best listed whole, as a disc is."""
    try:
        entries = [entry for entry in os.scandir(folder) if not storage.is_draft(entry.name)]
        here = Path(folder).resolve()
        inner = [Path(entry.path).resolve() for entry in entries if entry.is_dir()]
        is_disc = any(entry.name.upper().startswith("DICOMDIR") for entry in entries)
        # A link to a folder above, or from one link to the next, may lead round in a circle.
        has_circle = any(map(here.is_relative_to, inner)) or Path(folder).is_symlink()
        if is_disc or has_circle or not inner:
            return ()
        kept = (entry.path for entry in entries if not _is_passed_over(entry))
        return tuple(sorted(kept, key=natural_key))
    except OSError:  # which the listing says
        return ()


def _is_passed_over(entry: os.DirEntry[str]) -> bool:
    """An empty file is, as in a folder that is listed whole, unless it was meant as a scan."""
    return entry.is_file() and not entry.stat().st_size and not WHOLE_SCAN_ENDING.search(entry.name)


def _joined_by_study(pieces: list[Paths]) -> list[Paths]:
    """An archive may put each series of a study into a folder of its own."""
    leaders = list(range(len(pieces)))

    def leader(place: int) -> int:
        while leaders[place] != place:
            place = leaders[place]
        return place

    first_places: dict[str, int] = {}
    for place, piece in enumerate(pieces):
        for uid in {series.details.study_uid for series in _listing(piece).series} - {""}:
            earlier, later = sorted((leader(first_places.setdefault(uid, place)), leader(place)))
            leaders[later] = earlier
    joined: dict[int, list[str]] = {}
    for place, piece in enumerate(pieces):
        joined.setdefault(leader(place), []).extend(piece)
    return list(map(tuple, joined.values()))


def _listing(paths: Paths) -> Listing:
    try:
        return list_series(paths, may_be_empty=True)
    except ScanError as error:
        return Listing((), (str(error),))


def _found(paths: Paths, named: frozenset[str]) -> Found:
    """`named` are the paths that the user gave, each of which is owed an answer."""
    listing = _listing(paths)
    batch = Batch.of(listing.series, [path for path in paths if path in named])
    studies: dict[Case, Study | None] = {}
    keys = set()
    studies_at = Counter(study.choice.series.source for study in batch.studies)
    for study in batch.studies:
        case = _case(study, is_alone=studies_at[study.choice.series.source] == 1)
        while case.key in keys:  # the pages of one file, or studies that an anonymiser made alike
            case = replace(case, key=digest(case.key))
        keys.add(case.key)
        studies[case] = study
    failures = _failures(listing, [path for path in paths if path in named])
    studies |= {Case.failed(source, problem): None for source, problem in failures.items()}
    return Found(studies, batch.notes, [*listing.problems, *failures.values()])


def _case(study: Study, is_alone: bool) -> Case:
    series = study.choice.series
    if not study.is_dicom:
        return replace(Case.of(study, identity=None), key=file_key(series.source))
    details, file = series.details, series.files[0]
    identity = details.study_uid or file.path, details.patient_id, details.patient_name, study.date
    folder = "" if is_alone else str(Path(file.source).parent)
    # The place alone would not do: each disc in a drive has the same file names.
    origin = digest((details.study_uid, file.path, file.members)) if details.study_uid else ""
    return replace(Case.of(study, identity), folder=folder, origin=origin)


def _failures(listing: Listing, named: Sequence[str]) -> dict[str, str]:
    """The files and folders that were meant as studies and gave none, each with the reason."""
    dicom_folders = {file.folder for series in listing.series if is_dicom(series) for file in series.files}
    failures = dict(listing.refused)
    for file, problem in listing.unreadable:
        if file.source in named or WHOLE_SCAN_ENDING.search(file.name):
            failures[file.source] = problem
        elif file.folder not in dicom_folders:  # if it is, this is a lost slice, which its scan tells of
            failures.setdefault(str(Path(file.source).parent), problem)
    answered = {Path(source) for source in (*failures, *(series.source for series in listing.series))}
    answered |= {folder for source in answered for folder in source.parents}
    for path in named:
        if Path(path) not in answered:
            try:
                list_series([path])
            except ScanError as error:
                failures[path] = str(error)
    return failures
