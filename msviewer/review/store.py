"""Reviews on disk: a file for each scan, in a folder that only its owner can read."""

import hashlib
import json
import re
import secrets
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import filelock
import platformdirs

from msviewer import storage
from msviewer.review.carrying import SliceMatch
from msviewer.review.encoding import decoded, encoded
from msviewer.review.keys import ScanKey
from msviewer.review.marks import Edits
from msviewer.review.merging import merged

FORMAT_VERSION = 2
_LOCK_SECONDS = 3.0
_KEY = re.compile(r"[0-9a-f]{40}(-damaged-[0-9a-f]+)?")
_NONSENSE = (ValueError, LookupError, TypeError, AttributeError, RecursionError, zlib.error)


class StoreError(Exception):
    """Stored work cannot be read, saved or deleted. The message is for the user, and names no patient."""


class _Damaged(StoreError):
    def __init__(self, path: Path) -> None:
        self.path = path
        super().__init__(
            "The stored review of this scan is damaged. It is kept, and new edits are saved apart."
        )


@dataclass(frozen=True)
class StoredReview:
    """One row in the list of stored work. If `problem` is set, only the key and the time are known."""

    key: str
    saved: datetime
    series: str = ""
    shape: tuple[int, ...] = ()
    marks: int = 0
    reviewed: bool = False
    problem: str | None = None
    signed_versions: int = 0


class _Found(NamedTuple):
    """A scan's stored work on its present grid. Unless `whole`, the file holds slices that the scan lacks."""

    path: Path
    edits: Edits
    whole: bool = True


class Store:
    """The `reviews` folder below `data_folder`, by default the user's own. Methods raise `StoreError`."""

    def __init__(self, data_folder: Path | None = None) -> None:
        self.folder = (data_folder or platformdirs.user_data_path("msviewer", False)) / "reviews"
        self._last: tuple[bytes, Edits] | None = None  # spares decoding what was just written

    def reviews(self) -> list[StoredReview]:
        """All stored reviews, the newest first."""
        with _failing("The stored reviews cannot be listed"):
            rows = [_row(path) for path in self.folder.glob("*.json") if _KEY.fullmatch(path.stem)]
        return sorted(filter(None, rows), key=lambda row: row.saved, reverse=True)

    def delete(self, key: str) -> None:
        """Delete one of `reviews`. For an open scan use `Editor.forget`, or its next edit stores it anew."""
        with _failing("The review was not deleted"), self._locked():
            storage.remove(self._path(key))
            storage.remove_drafts(self.folder, older_than_seconds=0)

    def forget(self, key: ScanKey) -> None:
        """Delete a scan's stored work. That on a fuller copy of its series stays, and no longer applies."""
        self.delete(key.name)
        with _failing("The review was not deleted"), self._locked():
            while found := self._find(key):
                if not found.whole:
                    self._write(key, Edits())
                    break
                storage.remove(found.path)

    def load(self, key: ScanKey) -> Edits | None:
        """The work on a scan, also that from when its series had more or fewer files. It writes nothing."""
        with _failing("The stored review of this scan cannot be read"):
            found = self._find(key)
        return found.edits if found else None

    def adopt(self, key: ScanKey) -> None:
        """Move work that is stored under an earlier name of the scan to its present name, if possible."""
        with suppress(StoreError), _failing("The review was not moved"):
            found = self._find(key)
            if found and found.whole and found.path != self._path(key.name):
                self.save(key, found.edits, found.edits)

    def save(self, key: ScanKey, base: Edits, edits: Edits) -> Edits:
        """Add the changes from `base` to `edits` to whatever is stored by now, and return the result."""
        path = self._path(key.name)
        with _failing("Your last edit is not saved"), self._locked():
            try:
                found = self._find(key)
            except _Damaged as damage:
                storage.move(damage.path, path.with_stem(f"{key.name}-damaged-{secrets.token_hex(4)}"))
                found = None
            edits = merged(base, edits, found.edits if found else base)
            self._write(key, edits)
            if found and found.whole and found.path != path:
                storage.remove(found.path)
        return edits

    def _find(self, key: ScanKey) -> _Found | None:
        if found := self._read(self._path(key.name), key.shape):
            return found
        if not key.family or not self.folder.is_dir():
            return None
        return self._read(self._path(key.whole_name), key.shape) or self._carried(key)

    def _read(self, path: Path, shape: tuple[int, ...]) -> _Found | None:
        try:
            content = path.read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None
        last = self._last
        if last is None or last[0] != content:
            try:
                last = self._last = content, decoded(_checked(content)["review"], shape)
            except _NONSENSE as error:
                raise _Damaged(path) from error
        return _Found(path, last[1])

    def _carried(self, key: ScanKey) -> _Found | None:
        """From the review that shares most images with the scan; of equals, the latest."""
        relatives = []
        for path in self.folder.glob(f"{key.family}*.json"):
            # One that does not say what it is of may well be another series', and is shown in the list.
            with suppress(FileNotFoundError, *_NONSENSE):
                slices = tuple(json.loads(path.read_bytes())["scan"]["slices"])
                if "damaged" not in path.name and (match := SliceMatch.of(slices, key.slices)):
                    relatives.append((match.shared, path.stat().st_mtime_ns, path, len(slices), match))
        if not relatives:
            return None
        _, _, path, slice_count, match = max(relatives)
        found = self._read(path, (*key.shape[:2], slice_count))
        return _Found(path, match.carry(found.edits), whole=not match.lost) if found else None

    def _write(self, key: ScanKey, edits: Edits) -> None:
        review = encoded(edits)
        document = {
            "format_version": FORMAT_VERSION,
            "scan": {"series": key.scan.details.series_description, "shape": key.shape, "slices": key.slices},
            "checksum": _checksum(review),
            "review": review,
        }
        content = json.dumps(document).encode()
        storage.write_file(self._path(key.name), content, private=True)
        self._last = content, edits

    def _path(self, key: str) -> Path:
        if not _KEY.fullmatch(key):
            raise StoreError("There is no such stored review.")
        return self.folder / f"{key}.json"

    @contextmanager
    def _locked(self) -> Iterator[None]:
        storage.make_private_folder(self.folder)
        with filelock.FileLock(self.folder / "lock", _LOCK_SECONDS, mode=0o600):
            yield


def _checked(content: bytes) -> Any:
    document = json.loads(content)
    if document["format_version"] > FORMAT_VERSION:
        raise StoreError(
            "A newer msviewer stored the review of this scan. Edits made here cannot be saved: "
            "update msviewer to go on with it."
        )
    if document["checksum"] != _checksum(document["review"]):
        raise ValueError("The checksum is wrong.")
    return document


def _checksum(review: Any) -> str:
    return hashlib.sha256(json.dumps(review, sort_keys=True).encode()).hexdigest()


def _row(path: Path) -> StoredReview | None:
    try:
        saved = datetime.fromtimestamp(path.stat().st_mtime).astimezone()
    except FileNotFoundError:  # another window has just deleted it
        return None
    try:
        document = _checked(path.read_bytes())
        scan, review = document["scan"], document["review"]
        reviewed = review["reviewed_at"] is not None
        marks = len(review["marks"]) + len(review.get("changes", ()))
        shape, signed = tuple(scan["shape"]), len(review.get("signatures", ()))
        return StoredReview(path.stem, saved, scan["series"], shape, marks, reviewed, signed_versions=signed)
    except _NONSENSE:
        return StoredReview(path.stem, saved, problem="Damaged")
    except StoreError:
        return StoredReview(path.stem, saved, problem="Stored by a newer msviewer")
    except OSError:
        return StoredReview(path.stem, saved, problem="Cannot be read")


@contextmanager
def _failing(what: str) -> Iterator[None]:
    try:
        yield
    except filelock.Timeout as error:
        raise StoreError(f"{what}: another msviewer window is holding the stored reviews.") from error
    except OSError as error:
        raise StoreError(f"{what}: {(error.strerror or 'the disk gave an error').lower()}.") from error
