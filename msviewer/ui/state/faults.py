"""The log of unexpected errors."""

import platform
import traceback
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from msviewer import storage
from msviewer.ui.state.notices import Notices

_LARGEST_LOG_BYTES = 1_000_000


class FaultLog:
    """Notes an error that nothing caught in `file`, and tells the reader."""

    def __init__(self, file: Path, notices: Notices) -> None:
        self.file, self._notices = file, notices

    def report(self, error: BaseException) -> None:
        _log(error, self.file)
        self._notices.add(
            f"Something unexpected went wrong ({type(error).__name__}). You can go on working. "
            f"Where it happened is noted, without patient data, in {self.file}."
        )


def _log(error: BaseException, log: Path) -> None:
    """Append where `error` happened. Its message is left out: messages quote paths, tags and names."""
    lines = [f"{datetime.now():%Y-%m-%d %H:%M:%S} Python {platform.python_version()} {platform.system()}"]
    chain: list[BaseException] = []
    cause: BaseException | None = error
    while cause is not None and cause not in chain:
        chain.append(cause)
        lines.append(type(cause).__qualname__)
        lines += [
            f"  {frame.f_globals.get('__name__')}:{line} in {frame.f_code.co_qualname}"
            for frame, line in traceback.walk_tb(cause.__traceback__)
        ]
        cause = cause.__cause__ or cause.__context__
    with suppress(OSError):  # the error is shown all the same
        log.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if log.exists() and log.stat().st_size > _LARGEST_LOG_BYTES:
            storage.move(log, log.with_suffix(".old.log"))
        with log.open("a", encoding="utf-8") as file:
            file.write("\n".join(lines) + "\n\n")
