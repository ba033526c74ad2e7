"""A few series of a large disc, each of them whole, long before all of its headers could be read.

Every file is skimmed for the bytes that say whose it is and of which series. Only the files that could be
part of a wanted series then have their headers read, by the same code as in any listing. A DICOMDIR's
records are not trusted for this, since they may leave files out.
"""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from msviewer.progress import Progress
from msviewer.scans import limits
from msviewer.scans.failures import ScanError
from msviewer.scans.files import StoredFile
from msviewer.scans.listing import is_dicomdir, list_files
from msviewer.scans.series import Series
from msviewer.storage import is_draft

if TYPE_CHECKING:
    from msviewer.scans.dicom.header import Frame

LARGE_DISC_FILES = 1000  # fewer are listed in about a second
_MOST_FILES_READ = 2500  # with more, the whole listing might as well be waited for
_LEAST_RECORD_BYTES = 100  # of an image in a DICOMDIR
_HEAD_BYTES = 16384
_NO_SLICE = re.compile(r"\.(png|jpe?g|tiff?|bmp|gif|html?|css|js|dll|exe)$|dicomdir$", re.IGNORECASE)

# An element in little endian: its tag, four bytes of type and length, and its value.
_ROWS = re.compile(rb"\x28\0\x10\0(?:US\x02\0|\x02\0\0\0)")
_STUDY_DATE, _PATIENT_ID, _ECHO_TIME, _SERIES_UID = (
    re.compile(tag + rb".{4}([ -~]*)", re.DOTALL)
    for tag in (rb"\x08\0\x20\0", rb"\x10\0\x20\0", rb"\x18\0\x81\0", rb"\x20\0\x0e\0")
)
_FILE_ID = re.compile(rb"\x04\0\0\x15.{4}([!-~]+)", re.DOTALL)


def first_series(
    path: str, choose: Callable[[list[Series]], list[Series]], progress: Progress
) -> list[Series]:
    """Whole series from a large folder or DICOMDIR; none for any other path, or where that is not quick.

    Args:
        choose: is given one image of each series, as a `Series`, and returns those that are wanted. Others
            that were acquired alike may come with them.
    """
    try:
        return _first_series(path, choose, progress)
    except (OSError, ScanError):  # the listing of everything will name the cause
        return []


def _first_series(
    path: str, choose: Callable[[list[Series]], list[Series]], progress: Progress
) -> list[Series]:
    has_index = is_dicomdir(Path(path).name)
    if has_index and Path(path).stat().st_size < LARGE_DISC_FILES * _LEAST_RECORD_BYTES:
        return []
    folder = str(Path(path).parent) if has_index else path
    files = _files_below(folder, progress)
    if len(files) < LARGE_DISC_FILES:
        return []
    groups, unplaced = _skimmed(files, progress)
    if len(groups) + len(unplaced) > LARGE_DISC_FILES:
        return []

    def listed(sources: list[str]) -> list[Series]:
        stored = (
            StoredFile.at(each, Path(each).relative_to(folder).as_posix(), Path(each).stat())
            for each in sources
        )
        return list_files(stored, path, progress)

    samples = [sample for group in groups for sample in listed(group[:1])]  # singly, or some would be joined
    wanted = _with_kin(choose(samples), samples)
    unwanted = _sources(samples) - _sources(wanted)  # a file that gave no sample may stand for anything
    needed = [file for group in groups if group[0] not in unwanted for file in group] + unplaced
    if not wanted or len(needed) > _MOST_FILES_READ:
        return []
    whole = [series for series in listed(needed) if _sources([series]) & _sources(wanted)]
    return _named_in(Path(path), whole) if has_index else whole


def _files_below(folder: str, progress: Progress) -> list[str]:
    """None at all if there are too many, or links to folders, which are left to the listing to follow."""
    files: list[str] = []
    waiting = [folder]
    while waiting:
        progress(0.0)
        with os.scandir(waiting.pop()) as entries:
            for entry in entries:
                if is_draft(entry.name):
                    continue
                if entry.is_file():
                    files.append(entry.path)
                elif entry.is_dir():
                    if entry.is_symlink():
                        return []
                    waiting.append(entry.path)
        if len(files) + len(waiting) > limits.MAX_FILES:
            return []
    return files


def _skimmed(files: list[str], progress: Progress) -> tuple[list[list[str]], list[str]]:
    """The files of each visit, series and echo; and those that may be DICOM but do not tell."""
    groups: dict[Hashable, list[str]] = defaultdict(list)
    for file in files:
        progress(0.0)
        with open(file, "rb", buffering=0) as stream:  # noqa: PTH123 (a Path takes as long as the reading)
            signature = _signature(stream.read(_HEAD_BYTES))
        if signature or not _NO_SLICE.search(file):
            groups[signature].append(file)
    unplaced = groups.pop(None, [])
    return list(groups.values()), unplaced


def _signature(head: bytes) -> Hashable | None:
    """Equal only for files of one patient, date, series and echo time; None if the bytes do not say.

    A tag may also stand in a nested reference, so every occurrence before the image's size counts.
    """
    rows = _ROWS.search(head)
    if rows is None:
        return None
    end = rows.start()
    patient, series = _PATIENT_ID.findall(head, 0, end), _SERIES_UID.findall(head, 0, end)
    if not (patient and series):
        return None
    return *patient, *series, *_STUDY_DATE.findall(head, 0, end), *_ECHO_TIME.findall(head, 0, end)


def _with_kin(chosen: list[Series], samples: list[Series]) -> list[Series]:
    """`chosen`, and each sample whose files the listing could join to theirs, directly or through others."""
    ties = {sample: set(_ties(sample)) for sample in samples}
    kin: list[Series] = []
    while len(chosen) > len(kin):
        kin = chosen
        shared = set().union(*(ties[sample] for sample in kin))
        chosen = [sample for sample in samples if ties[sample] & shared]
    return kin


def _ties(sample: Series) -> Iterator[Hashable]:
    """Parts of one volume share at least one of these: see `dicom/identity.py` and `dicom/joining.py`."""
    from msviewer.scans.dicom.joining import plain_description
    from msviewer.scans.dicom.series import DicomSeries

    frames: list[Frame] = sample.volume.frames if isinstance(sample, DicomSeries) else []
    for frame in frames:
        details = frame.details
        visit = details.patient_id.casefold(), details.study_date
        yield visit, "series", details.series_uid
        yield visit, "number", frame.series_number
        yield visit, "echo", round(details.echo_ms or 0) or plain_description(frame)


def _sources(series: list[Series]) -> set[str]:
    return {file.source for each in series for file in each.files}


def _named_in(dicomdir: Path, series: list[Series]) -> list[Series]:
    """Those of `series` of which the DICOMDIR names every file."""
    from msviewer.scans.dicom.dicomdir import as_on_disc

    names = set(_FILE_ID.findall(dicomdir.read_bytes().upper()))

    def is_named(file: StoredFile) -> bool:
        return as_on_disc(file.label).replace("/", "\\").encode() in names

    return [each for each in series if all(map(is_named, each.files))]
