"""The files that a DICOMDIR names. Their own headers, not its records, decide what they are."""

import os
from pathlib import Path

from msviewer.progress import Progress
from msviewer.scans.dicom.fields import Fields
from msviewer.scans.dicom.source import DAMAGED_HEADER, opened, read_header
from msviewer.scans.failures import ScanError, reading
from msviewer.scans.files import StoredFile, noting


def files_in_dicomdir(file: StoredFile, problems: list[str], progress: Progress) -> list[StoredFile]:
    with reading(file.label, DAMAGED_HEADER), opened(file) as body:
        fields = Fields.of(read_header(body)[0])
        records = [fields.inner(record) for record in fields.values("DirectoryRecordSequence")]
        named = [record.text("ReferencedFileID").replace("\\", "/") for record in records]
    found = []
    contents: dict[Path, dict[str, str]] = {}
    for label in filter(None, named):
        progress(0.0)
        with noting(problems), reading(label):
            path = Path(file.source).parent
            # Only names found in each folder are followed, so no record can lead outside.
            for part in label.split("/"):
                if path not in contents:
                    contents[path] = {as_on_disc(name): name for name in os.listdir(path)}  # noqa: PTH208
                if as_on_disc(part) not in contents[path]:
                    raise ScanError(f"{label} is listed in {file.label}, but is missing.")
                path /= contents[path][as_on_disc(part)]
            if not path.is_file():
                raise ScanError(f"{label} is listed in {file.label}, but is not a file.")
            found.append(StoredFile.at(str(path), label, path.stat()))
    return found


def as_on_disc(name: str) -> str:
    """Systems show a CD's names in either case, and some with the version that ISO 9660 adds."""
    return name.upper().removesuffix(";1").removesuffix(".")
