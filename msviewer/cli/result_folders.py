"""The folder that `analyze` gives each study."""

import os
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from msviewer.cli.console import report
from msviewer.cohorts.cases import Case
from msviewer.export.sections import ExportError

_ENDING = re.compile(r"\.(nii|hdr|img|mg[hz]|nrrd|nhdr|dcm|zip|png|jpe?g|tiff?|bmp)(\.gz)?$", re.IGNORECASE)
_MOST_NAME_BYTES = 120
_DEVICE_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def folder_names(studies: Sequence[Case], private: bool) -> list[str]:
    """A name for each study: its file's, after as many of the folders above as tell it from its namesakes."""
    if private:
        return [f"scan-{number:03d}" for number in range(1, len(studies) + 1)]
    trails = [_trail(study.source) for study in studies]
    studies_at = Counter(trails)
    trails_ending_in = Counter(trail[start:] for trail in studies_at for start in range(len(trail)))
    names = []
    for study, trail in zip(studies, trails, strict=True):
        depth = 1
        while depth < len(trail) and trails_ending_in[trail[-depth:]] > 1:
            depth += 1
        whose = [study.subject, study.session] if studies_at[trail] > 1 else []
        pane = f"pane-{study.pane}" if study.pane else ""
        names.append(_safe_name("_".join(filter(None, [*trail[-depth:], *whose, pane]))))
    return names


def make_out(out: Path) -> None:
    """Make the folder that holds all results. Raises `ExportError`."""
    with _making_in(out):
        out.mkdir(parents=True, exist_ok=True)


def new_folder(out: Path, name: str) -> Path:
    """A folder in `out` that did not exist: `name`, or else `name-2` and so on, which is then said."""
    with _making_in(out):
        for number in count(1):
            folder = out / (name if number == 1 else f"{name}-{number}")
            with suppress(FileExistsError):
                folder.mkdir()
                break
    if folder.name != name:
        report(
            "Note", f"{out / name} is already there and is left as it is, so these results go to {folder}."
        )
    return folder


def _trail(source: str) -> tuple[str, ...]:
    """The folders down to a file, and its name without the ending."""
    *above, name = Path(os.path.abspath(source)).parts  # noqa: PTH100 (resolve would follow links)
    return *above[1:], _ENDING.sub("", name)


def _safe_name(text: str) -> str:
    encoding = sys.getfilesystemencoding()
    encoded = re.sub(r"[^\w.-]+", "_", text).encode(encoding, "ignore")
    name = encoded[-_MOST_NAME_BYTES:].decode(encoding, "ignore").strip("._-") or "scan"
    is_device = sys.platform == "win32" and _DEVICE_ON_WINDOWS.fullmatch(name)
    return f"scan_{name}" if is_device else name


@contextmanager
def _making_in(out: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ExportError(f"No folder can be made in {out}: {str(error.strerror).lower()}.") from error
