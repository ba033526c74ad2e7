"""The one way to write a file or a folder: whole, or not at all.

Content goes into a draft, which takes its name only once it is on the disk. On Linux a draft has no name
until then, so even a killed program leaves nothing behind. Elsewhere `remove_drafts` clears up after one.
"""

import errno
import os
import secrets
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

_DRAFT_PREFIX, _DRAFT_SUFFIX = ".msviewer-", ".part"
_ABANDONED_AFTER_SECONDS = 600.0
_OPEN_FILES = Path("/proc/self/fd")
_CAN_BE_NAMELESS = hasattr(os, "O_TMPFILE") and _OPEN_FILES.is_dir()
_IN_USE_ON_WINDOWS = (5, 32)  # ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION
_PAUSES_SECONDS = (0.01, 0.03, 0.1, 0.3, 0.6, 1.0, 0.0)  # after each try


def write_file(path: Path, content: bytes, *, overwrite: bool = True, private: bool = False) -> None:
    """Write one file, as `write_files` does."""
    write_files({path: content}, overwrite=overwrite, private=private)


def write_files(contents: Mapping[Path, bytes], *, overwrite: bool = True, private: bool = False) -> None:
    """Write several files. All are complete before the first takes its name.

    Args:
        overwrite: if false, a name that is taken raises `FileExistsError`.
        private: only the owner can read the files and their folder, which is made if need be.

    Raises:
        OSError: its `filename` is the path that could not be written.
    """
    with ExitStack() as cleanup:
        drafts = {}
        for path, content in contents.items():
            with _blaming(path):
                if private:
                    make_private_folder(path.parent)
                drafts[path] = _Draft(path.parent, 0o600 if private else 0o666)
                cleanup.callback(drafts[path].discard)
                drafts[path].write(content)
        if overwrite and len(drafts) > 1:
            for path in drafts:
                _check_replaceable(path)
        for path, draft in drafts.items():
            with _blaming(path):
                draft.publish(path, overwrite)


@contextmanager
def draft_folder(folder: Path) -> Iterator[Path]:
    """An empty folder to fill. If the block ends well, it replaces `folder` and all that it held."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    remove_drafts(folder.parent, older_than_seconds=7 * 24 * 3600)  # filling one can take a night
    work = Path(tempfile.mkdtemp(_DRAFT_SUFFIX, _DRAFT_PREFIX, folder.parent))
    new, old = work / "new", work / "old"
    try:
        new.mkdir()
        yield new
        if folder.exists():
            move(folder, old)
        move(new, folder)
    finally:
        if old.exists() and not folder.exists():
            move(old, folder)
        shutil.rmtree(work, ignore_errors=True)


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """Make `folder` hold these files, by name, and nothing else. Raises `OSError`."""
    with draft_folder(folder) as draft:
        for name, content in files.items():
            write_file(draft / name, content)


def move(source: Path, target: Path) -> None:
    """Rename a file or a folder, in place of any file at `target`. Raises `OSError`."""
    _when_not_in_use(lambda: source.replace(target), target)


def remove(path: Path) -> None:
    """Delete a file, if it is there. Raises `OSError`."""
    _when_not_in_use(lambda: path.unlink(missing_ok=True), path)


def make_private_folder(folder: Path) -> None:
    """Make a folder that only its owner can enter, or make an existing one so."""
    folder.mkdir(0o700, parents=True, exist_ok=True)
    if os.name == "posix" and folder.stat().st_mode & 0o077:
        folder.chmod(0o700)


def draft_path(folder: Path, name: str) -> Path:
    """A place in `folder` for something unfinished. Listings pass it over, and `remove_drafts` clears it."""
    return folder / f"{_DRAFT_PREFIX}{name}{_DRAFT_SUFFIX}"


def is_draft(name: str) -> bool:
    """Whether a file or folder of this name is unfinished."""
    return name.startswith(_DRAFT_PREFIX) and name.endswith(_DRAFT_SUFFIX)


def remove_drafts(folder: Path, older_than_seconds: float = _ABANDONED_AFTER_SECONDS) -> None:
    """Delete the drafts that a killed program left in `folder`. Younger ones may be another program's."""
    with suppress(OSError):
        for draft in folder.glob(f"{_DRAFT_PREFIX}*{_DRAFT_SUFFIX}"):
            if time.time() - draft.stat().st_mtime < older_than_seconds:
                continue
            if draft.is_file():
                draft.unlink()
            elif not (draft / "old").exists():  # which would be the only copy of a folder being replaced
                shutil.rmtree(draft)


class _Draft:
    """A file that is being written, in the folder where it is to stay."""

    def __init__(self, folder: Path, mode: int) -> None:
        self._path = draft_path(folder, secrets.token_hex(8))
        descriptor = _open_nameless(folder, mode)
        self._nameless = descriptor is not None
        if descriptor is None:
            flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
            descriptor = os.open(self._path, flags, mode)
        self._stream = os.fdopen(descriptor, "wb")

    def write(self, content: bytes) -> None:
        self._stream.write(content)
        self._stream.flush()
        os.fsync(self._stream.fileno())

    def publish(self, path: Path, overwrite: bool) -> None:
        if self._nameless and not overwrite:
            self._link(path)
            return
        if self._nameless:
            self._link(self._path)
        self._stream.close()  # Windows renames no open file
        if not overwrite:
            # Takes the name, or fails if another program just has. A link would not work on a memory stick.
            path.touch(exist_ok=False)
        try:
            move(self._path, path)
        except BaseException:
            if not overwrite:
                remove(path)
            raise

    def discard(self) -> None:
        with suppress(OSError):  # a full disk refuses the rest of the buffer again
            self._stream.close()
        remove(self._path)

    def _link(self, path: Path) -> None:
        descriptor = self._stream.fileno()
        # Python follows the link in /proc only when given a descriptor, which an absolute path then ignores.
        os.link(_OPEN_FILES / str(descriptor), path, src_dir_fd=descriptor, follow_symlinks=True)


def _when_not_in_use(change: Callable[[], object], path: Path) -> None:
    """Windows renames and deletes no open file. A virus scanner or one of our own readers soon lets go."""
    for pause in _PAUSES_SECONDS:
        try:
            change()
            return
        except PermissionError as error:
            if getattr(error, "winerror", None) not in _IN_USE_ON_WINDOWS:
                raise
        time.sleep(pause)
    raise PermissionError(errno.EACCES, "It is open in another program, or is read-only", str(path))


def _check_replaceable(path: Path) -> None:
    """Renaming a file to itself changes nothing, but fails on Windows if, say, a PDF viewer has it open."""
    with _blaming(path), suppress(FileNotFoundError):
        move(path, path)


def _open_nameless(folder: Path, mode: int) -> int | None:
    """The descriptor of a new file without a name; None where the file system has no such thing."""
    if _CAN_BE_NAMELESS:
        with suppress(OSError):
            return os.open(folder, os.O_TMPFILE | os.O_WRONLY, mode)
    return None


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    """Name `path` in an error, in place of its draft."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno or errno.EIO, error.strerror or str(error), str(path)) from error
