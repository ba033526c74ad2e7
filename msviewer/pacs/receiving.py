"""Studies that are sent unasked. No one says how many files they have, so one is whole when it is quiet."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Lock

from pynetdicom import evt
from pynetdicom.association import Association
from pynetdicom.events import Event

from msviewer.pacs import PacsError, incoming
from msviewer.pacs.incoming import Incoming
from msviewer.pacs.listener import Caller, Port, listening, storing
from msviewer.storage import draft_path, remove

_ARRIVING = "arriving-"
_UNFINISHED = ".unfinished"


class Receiver:
    """Keeps what callers send in a draft for each study, and publishes those that have ended well.

    A mark lies beside the series that a caller is sending, until the caller goes on to the next or says
    goodbye. So a study that broke off stays a draft, across restarts too, until that series is sent again.

    Args:
        settle_seconds: how long a study must be quiet. Some callers connect anew for each series.
        warn: is given a sentence, from any thread.
    """

    def __init__(self, out: Path, settle_seconds: float, warn: Callable[[str], None]) -> None:
        incoming.prepare(out)
        self._out = out
        self._settle_seconds = settle_seconds
        self._warn = warn
        self._lock = Lock()
        self._marks: dict[Association, dict[str, Path]] = {}  # of each open call, by study
        self._failed: set[Association] = set()
        self._last_file: dict[str, float] = {}  # by study, of those that may yet be published
        prefix, suffix = draft_path(out, f"{_ARRIVING}*").name.split("*")
        for draft in out.glob(f"{prefix}*{suffix}"):
            self._last_file[draft.name.removeprefix(prefix).removesuffix(suffix)] = time.monotonic()

    @property
    def is_waiting(self) -> bool:
        """Whether a study has begun to arrive, and has been neither published nor held back."""
        return bool(self._last_file)

    @contextmanager
    def listening(self, port: Port, callers: Sequence[Caller]) -> Iterator[int]:
        """Listen while the block runs, and give the port's number. Raises `PacsError`."""
        handlers = [
            (evt.EVT_C_STORE, storing(self._keep)),
            (evt.EVT_RELEASED, self._end_call, [True]),
            (evt.EVT_ABORTED, self._end_call, [False]),
        ]
        with listening(port, callers, handlers, self._refused) as number:
            yield number

    def publish_settled(self) -> list[Path]:
        """The folders of the studies that have become whole since the last time. Raises `PacsError`."""
        folders = []
        with self._lock:
            being_sent = {study for marks in self._marks.values() for study in marks}
            for study, last_file in list(self._last_file.items()):
                if study in being_sent or time.monotonic() - last_file < self._settle_seconds:
                    continue
                del self._last_file[study]
                if any(self._draft(study).glob(f"*{_UNFINISHED}")):
                    self._warn(f"Study {study} broke off. It is held back until it is sent again.")
                else:
                    incoming.publish(self._draft(study), self._out / study)
                    folders.append(self._out / study)
        return folders

    def _keep(self, event: Event) -> None:
        try:
            file = Incoming.of(event.encoded_dataset())
            study = incoming.file_name(file.details.study_uid)
            draft = self._draft(study)
            with self._lock, incoming.writing_to(self._out):
                draft.mkdir(0o700, exist_ok=True)
                self._move_mark(event.assoc, study, draft / f"{file.series_folder}{_UNFINISHED}")
                self._last_file[study] = time.monotonic()
            file.write_into(draft)
        except PacsError as error:
            self._failed.add(event.assoc)
            self._warn(str(error))
            raise

    def _move_mark(self, call: Association, study: str, mark: Path) -> None:
        marks = self._marks.setdefault(call, {})
        before = marks.get(study, mark)
        mark.touch()
        marks[study] = mark
        if before != mark and call not in self._failed:
            remove(before)

    def _end_call(self, event: Event, said_goodbye: bool) -> None:
        with self._lock:
            ended_well = said_goodbye and event.assoc not in self._failed
            self._failed.discard(event.assoc)
            for study, mark in self._marks.pop(event.assoc, {}).items():
                self._last_file[study] = time.monotonic()
                if ended_well:
                    remove(mark)
                else:
                    mark.touch()  # another call may have sent a part of the same series, and ended well

    def _refused(self, caller: str) -> None:
        self._warn(f"{caller} is not a named caller, and was refused.")

    def _draft(self, study: str) -> Path:
        return draft_path(self._out, f"{_ARRIVING}{study}")
