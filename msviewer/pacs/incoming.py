"""Where files from the network are put: in a draft, which no listing sees, until their study is whole."""

import filecmp
import hashlib
import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import platformdirs
import pydicom

from msviewer.pacs import PacsError
from msviewer.scans import ScanError
from msviewer.scans.dicom.details import details_of
from msviewer.scans.dicom.fields import Fields
from msviewer.scans.dicom.identity import is_uid
from msviewer.scans.failures import reading
from msviewer.scans.scan import ScanDetails
from msviewer.storage import make_private_folder, move, remove, remove_drafts, write_file

_DRAFTS_KEPT_SECONDS = 7 * 24 * 3600


@dataclass(frozen=True)
class Incoming:
    """One DICOM file as it came."""

    content: bytes
    details: ScanDetails
    sop_instance_uid: str

    @classmethod
    def of(cls, content: bytes) -> "Incoming":
        """Raises `PacsError` unless it says to which study it belongs."""
        try:
            with reading("A file that came"):
                fields = Fields.of(pydicom.dcmread(io.BytesIO(content), stop_before_pixels=True, force=True))
                incoming = cls(content, details_of(fields), fields.text("SOPInstanceUID"))
        except ScanError as error:
            raise PacsError(str(error)) from None
        if not (incoming.details.study_uid and incoming.sop_instance_uid):
            raise PacsError("A file that came is not DICOM, or lacks its UIDs.")
        return incoming

    @property
    def series_folder(self) -> str:
        return _digest(self.details.series_uid)[:12]  # a third UID would make a path too long for Windows

    def write_into(self, draft: Path) -> Path:
        """Raises `PacsError`."""
        path = draft / self.series_folder / f"{file_name(self.sop_instance_uid)}.dcm"
        with writing_to(draft.parent):
            path.parent.mkdir(exist_ok=True)
            write_file(path, self.content)
        return path


def studies_folder(data_folder: Path | None = None) -> Path:
    """Where studies go unless the user names a folder. Only the user can enter it. Raises `PacsError`."""
    folder = (data_folder or platformdirs.user_data_path("msviewer", False)) / "received"
    with writing_to(folder):
        make_private_folder(folder)
    return folder


def prepare(folder: Path) -> None:
    """Make the folder for studies, and clear it of drafts that were given up. Raises `PacsError`."""
    with writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
    remove_drafts(folder, _DRAFTS_KEPT_SECONDS)


def file_name(uid: str) -> str:
    """A UID as a safe name. What is more than digits and dots is replaced by its digest."""
    return uid if is_uid(uid) else _digest(uid)[:32]


def publish(draft: Path, folder: Path) -> None:
    """Make a draft the study's `folder`, or add it to what is there. Raises `PacsError`."""
    with writing_to(folder):
        _merge(draft, folder)


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise PacsError(f"{folder} cannot be written to: {error.strerror}.") from None


def _merge(new: Path, old: Path) -> None:
    """A new study or series appears at a stroke. A file that is the same is left alone: it may be open."""
    if not old.exists():
        move(new, old)
    elif new.is_dir():
        for each in list(new.iterdir()):
            _merge(each, old / each.name)
        new.rmdir()
    elif filecmp.cmp(new, old, shallow=False):
        remove(new)
    else:
        move(new, old)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()
