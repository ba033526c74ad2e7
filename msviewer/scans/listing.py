"""From the paths that a user hands over to the series in them.

Each format's reader is imported when its first file is met, so that no one waits for the others.
"""

import os
import re
import stat
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from msviewer.progress import Progress, no_progress, part_of
from msviewer.remarks import About, Remark
from msviewer.scans import limits
from msviewer.scans.failures import Refusal, ScanError, reading
from msviewer.scans.files import (
    StoredFile,
    files_in_folder,
    files_in_zip,
    natural_key,
    noting,
    printable,
    too_many_files,
)
from msviewer.scans.kinds import Kind, kind_of
from msviewer.scans.scan import Scan
from msviewer.scans.series import Listing, Series

if TYPE_CHECKING:
    from msviewer.scans.dicom.header import Frame

AnyPath = str | os.PathLike[str]

WHOLE_SCAN_ENDING = re.compile(r"\.(nii|gz|hdr|mg[hz]|nrrd|nhdr|png|jpe?g|tiff?|bmp|zip)$", re.IGNORECASE)
"""Of a file that is no slice of a DICOM series."""
_PAIR_ENDING = re.compile(r"\.(hdr|img)(\.gz)?$", re.IGNORECASE)
_MOST_PROBLEMS_TOLD = 5


def open_scans(path: AnyPath) -> list[Scan]:
    """Every scan in a file, folder, zip or DICOMDIR, with its pixels.

    Files that could not be opened are named in the warnings of the scans that could. Raises `ScanError`,
    with a sentence for the user, when there is no scan to give.
    """
    listing = list_series([path])
    scans: list[Scan] = []
    failures: list[str] = []
    for series in listing.series:
        with noting(failures):
            scans.append(series.load())
    if not scans:
        raise ScanError(failures[0])
    told = {warning for scan in scans for warning in scan.warnings}
    untold = [
        Remark(About.UNREADABLE_FILE, problem=problem)
        for problem in dict.fromkeys([*listing.problems, *failures])
        if problem not in told
    ]
    if len(untold) > _MOST_PROBLEMS_TOLD:
        untold[_MOST_PROBLEMS_TOLD:] = [Remark(About.MANY_UNOPENED_FILES, count=len(untold))]
    return [replace(scan, warnings=(*scan.warnings, *untold)) for scan in scans]


def list_series(
    paths: AnyPath | Iterable[AnyPath], progress: Progress = no_progress, *, may_be_empty: bool = False
) -> Listing:
    """The series in `paths`, from headers alone.

    DICOM comes first, by patient, study and series; then other volumes and pictures in natural name order.
    Raises `ScanError` only when there is no series at all, unless the listing `may_be_empty`.
    """
    given = [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    inventory = _Inventory()
    for path in given:
        progress(0.0)
        with noting(inventory.problems, path):
            inventory.find(path, progress)
        if len(inventory.files) > limits.MAX_FILES:
            raise too_many_files("The selection")
    inventory.read_headers(part_of(progress, 0.0, 0.95))
    series = inventory.series(part_of(progress, 0.95, 1.0))
    if not (series or may_be_empty):
        raise _nothing_to_open(given, inventory)
    progress(1.0)
    problems = tuple(dict.fromkeys(map(str, inventory.problems)))
    refused = tuple((each.source, str(each)) for each in inventory.problems if isinstance(each, Refusal))
    return Listing(tuple(series), problems, inventory.skipped, tuple(inventory.unreadable), refused)


def list_files(files: Iterable[StoredFile], given: str, progress: Progress) -> list[Series]:
    """The series in some of the files that were found at the path `given`."""
    inventory = _Inventory()
    for file in files:
        inventory.add(file, given, is_zip=_is_named_zip(file))
    inventory.read_headers(progress)
    return inventory.series(progress)


@dataclass
class _Inventory:
    """What has been learnt so far about the files below the given paths."""

    files: dict[tuple[Path, tuple[str, ...]], tuple[StoredFile, str]] = field(default_factory=dict)
    halves: dict[tuple[str, str, str], StoredFile] = field(default_factory=dict)  # of .hdr and .img pairs
    frames: "list[Frame]" = field(default_factory=list)
    others: list[Series] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    unplaced: dict[str, list[str]] = field(default_factory=dict)  # by folder: may be lost slices of a series
    unreadable: list[tuple[StoredFile, str]] = field(default_factory=list)
    skipped: int = 0
    skipped_dicom: int = 0

    def find(self, path: str, progress: Progress) -> None:
        label = printable(Path(path).name or path)
        with reading(label):
            status = os.stat(path)  # noqa: PTH116 (Path would take "" for the working folder)
            if stat.S_ISDIR(status.st_mode):
                for file in files_in_folder(path, self.problems, progress):
                    self.add(file, path, is_zip=_is_named_zip(file))
                return
            if not stat.S_ISREG(status.st_mode):
                raise ScanError(f"{label} is not an ordinary file or folder.")
            if not status.st_size:
                raise ScanError(f"{label} is empty.")
            file = StoredFile.at(path, label, status)
            if is_dicomdir(file.name):
                from msviewer.scans.dicom.dicomdir import files_in_dicomdir

                for each in files_in_dicomdir(file, self.problems, progress):
                    self.add(each, path)
            elif ending := _PAIR_ENDING.search(path):
                self.add(file, path)
                self._add_other_half(file, path[: ending.start()])
            else:
                self.add(file, path, is_zip=kind_of(file) is Kind.ZIP)

    def add(self, file: StoredFile, given: str, is_zip: bool = False) -> None:
        with noting(self.problems, file.source):
            for each in self._contents(file) if is_zip else [file]:
                self.files.setdefault((each.path, each.members), (each, given))
                if key := _half_key(each):
                    self.halves.setdefault(key, each)

    def _contents(self, archive: StoredFile) -> list[StoredFile]:
        """The files in a zip and in the zips inside it."""
        found: list[StoredFile] = []
        waiting = files_in_zip(archive)
        unpacked = sum(file.size for file in waiting)
        while waiting:
            if unpacked > limits.MAX_UNPACKED_BYTES:
                raise ScanError(
                    f"{archive.label} is too large: it unpacks to {unpacked / 1e9:,.1f} GB, "
                    f"and the limit is {limits.MAX_UNPACKED_BYTES / 1e9:g} GB."
                )
            if len(found) + len(waiting) > limits.MAX_FILES:
                raise too_many_files(archive.label)
            file = waiting.pop()
            if not _is_named_zip(file):
                found.append(file)
                continue
            with noting(self.problems, file.source):
                inner = files_in_zip(file)
                waiting += inner
                unpacked += sum(each.size for each in inner)
        return found

    def _add_other_half(self, file: StoredFile, stem: str) -> None:
        half = "img" if ".hdr" in file.source[len(stem) :].lower() else "hdr"
        for ending in (half, half.upper(), f"{half}.gz"):
            other = Path(f"{stem}.{ending}")
            if other.is_file():
                self.add(replace(StoredFile.at(str(other), other.name, other.stat()), source=file.source), "")
                return

    def read_headers(self, progress: Progress) -> None:
        ordered = sorted(self.files.values(), key=lambda found: natural_key(found[0].source))
        for done, (file, given) in enumerate(ordered):
            progress(done / len(ordered))
            try:
                self._read_header(file, given)
            except ScanError as error:
                self.problems.append(str(error))
                self.unreadable.append((file, str(error)))
                if not WHOLE_SCAN_ENDING.search(file.name):
                    self.unplaced.setdefault(file.folder, []).append(str(error))

    def _read_header(self, file: StoredFile, given: str) -> None:
        half = _half_key(file)
        if half and half[2] == "img" and (*half[:2], "hdr") in self.halves:
            return  # it is listed with its header
        match kind_of(file):
            case Kind.DICOM if not is_dicomdir(file.name):
                from msviewer.scans.dicom.header import read_frames

                frames = read_frames(file, given)
                self.frames += frames
                self.skipped += not frames
                self.skipped_dicom += not frames
                if frames and frames[0].image.damage:
                    self.problems.append(frames[0].image.damage)
            case Kind.NIFTI:
                from msviewer.scans.nifti import list_nifti

                self.others.append(list_nifti(file, self.halves.get((*half[:2], "img")) if half else None))
            case Kind.PICTURE:
                from msviewer.scans.pictures import list_picture

                self.others += list_picture(file)
            case Kind.MGH:
                from msviewer.scans.mgh import list_mgh

                self.others.append(list_mgh(file))
            case Kind.NRRD:
                from msviewer.scans.nrrd import list_nrrd

                self.others.append(list_nrrd(file))
            case Kind.ZIP if file.members:
                raise ScanError(
                    f"{file.label} is a zip inside a zip, but not named so: unpack the outer one."
                )
            case Kind.OTHER if half and half[2] == "img" and file.source == given:
                raise ScanError(
                    f"{file.label} has no header: the .hdr file that belongs beside it is missing."
                )
            case Kind.OTHER if half and half[2] == "hdr" and (*half[:2], "img") in self.halves:
                raise ScanError(f"{file.label} is damaged: it has no valid NIfTI header.")
            case _:
                self.skipped += not is_dicomdir(file.name)

    def series(self, progress: Progress) -> list[Series]:
        if not self.frames:
            return self.others
        from msviewer.scans.dicom.series import list_dicom

        return [*list_dicom(self.frames, self.unplaced, self.problems, progress), *self.others]


def _is_named_zip(file: StoredFile) -> bool:
    return file.name.lower().endswith(".zip") and not file.name.startswith("._")


def is_dicomdir(name: str) -> bool:
    """Whether a file of this name is a disc's index."""
    return name.upper().rstrip(".;1") == "DICOMDIR"


def _half_key(file: StoredFile) -> tuple[str, str, str] | None:
    """Folder, stem, and "hdr" or "img", for a file that is named like half of a pair."""
    ending = _PAIR_ENDING.search(file.name)
    return (file.folder, file.name[: ending.start()], ending[1].lower()) if ending else None


def _nothing_to_open(given: list[str], inventory: _Inventory) -> ScanError:
    if inventory.problems:
        first, *rest = dict.fromkeys(inventory.problems)
        more = f" {len(rest):,} more {'file' if len(rest) == 1 else 'files'} could not be opened either."
        return ScanError(first + more if rest else first)
    name = printable(Path(given[0]).name or given[0]) if len(given) == 1 else "The selection"
    if inventory.skipped_dicom:
        return ScanError(f"{name} holds no image, only other DICOM data such as a report or an outline.")
    return ScanError(f"{name} holds no DICOM, NIfTI, MGZ, NRRD, PNG, JPEG, TIFF or BMP image.")
