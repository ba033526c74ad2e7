"""Whatever goes wrong while a file is read, as one sentence."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

from msviewer.progress import Cancelled
from msviewer.quiet import quietly

_SYSTEM_CAUSES = {
    errno.ENOENT: "does not exist, or is no longer there",
    errno.ENOTDIR: "does not exist, or is no longer there",
    errno.EACCES: "cannot be read: permission is denied",
    errno.EPERM: "cannot be read: permission is denied",
    errno.ELOOP: "is a link that leads back to itself",
}


class ScanError(Exception):
    """A file cannot be opened. The message is one sentence for the user, naming the file and the cause."""


class Refusal(str):
    """The sentence on why a folder, link, zip or series gave no scan. It also knows the path."""

    source: str

    @classmethod
    def of(cls, source: str, sentence: str) -> "Refusal":
        refusal = cls(sentence)
        refusal.source = source
        return refusal


def cut_short(name: str) -> ScanError:
    return ScanError(f"{name} is cut short: the file ends before its image does.")


@contextmanager
def reading(name: str, damage: str = "its contents cannot be read") -> Iterator[None]:
    """Turn any failure inside into a `ScanError` about `name`.

    Parsers raise nearly every kind of exception on damaged data. Their messages and warnings quote header
    values, which may identify the patient, so neither is passed on.
    """
    try:
        with quietly():
            yield
    except (ScanError, Cancelled):
        raise
    except MemoryError as error:
        raise ScanError(f"{name} needs more memory than is free.") from error
    except EOFError as error:
        raise cut_short(name) from error
    except Exception as error:
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            cause = _SYSTEM_CAUSES.get(error.errno or 0, f"cannot be read: {error.strerror}")
            raise ScanError(f"{name} {cause}.") from error
        raise ScanError(f"{name} is damaged: {damage}.") from error
