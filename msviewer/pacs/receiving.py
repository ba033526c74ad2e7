"""Studies that are sent unasked. No one says how many files they have, so one is whole when it is quiet."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from pynetdicom import evt
from pynetdicom.association import Association
from pynetdicom.events import Event

from msviewer.pacs import PacsError, incoming
from msviewer.pacs.incoming import Incoming
from msviewer.pacs.listener import Caller, Port, listening, storing
from msviewer.storage import draft_path, remove

_ARRIVING = "arriving-"
_UNCLAIMED = "unclaimed-"
_UNFINISHED = ".unfinished"


class Arrival(NamedTuple):
    """A study's folder. Unless it `is_whole`, more of the study was being sent, and broke off."""

    folder: Path
    is_whole: bool = True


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
        self._broken: set[str] = set()  # the studies of calls that have failed since the start
        # By study, of those that may yet be published.
        self._last_file = dict.fromkeys(_studies_in(out, _ARRIVING), time.monotonic())
        self._unclaimed = {study: Arrival(out / study) for study in _studies_in(out, _UNCLAIMED)}

    @property
    def is_waiting(self) -> bool:
        """Whether a study has begun to arrive, and has been neither handed over nor held back."""
        return bool(self._last_file or self._unclaimed)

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

    def arrivals(self) -> Iterator[Arrival]:
        """The studies that have gone quiet since the last time. Raises `PacsError`.

        One is given again, after a restart too, unless the loop over them goes on past it. Its sender has
        been told that it is stored, and will not send it twice.
        """
        self._publish_settled()
        for study, arrival in list(self._unclaimed.items()):
            if study in self._last_file:  # it may be only half published
                continue
            if arrival.folder.is_dir():
                yield arrival
            with incoming.writing_to(self._out):
                remove(self._note(study))
            del self._unclaimed[study]

    def _publish_settled(self) -> None:
        with self._lock:
            being_sent = {study for marks in self._marks.values() for study in marks}
            for study, last_file in list(self._last_file.items()):
                if study in being_sent or time.monotonic() - last_file < self._settle_seconds:
                    continue
                if any(self._draft(study).glob(f"*{_UNFINISHED}")):
                    self._hold_back(study)
                elif self._draft(study).exists():
                    self._publish(study)
                del self._last_file[study]

    def _publish(self, study: str) -> None:
        self._unclaimed[study] = Arrival(self._out / study)
        with incoming.writing_to(self._out):
            self._note(study).touch()
        incoming.publish(self._draft(study), self._out / study)

    def _hold_back(self, study: str) -> None:
        """What was published of it earlier is no longer whole, unless it has all that came again."""
        self._warn(f"Study {study} broke off. It is held back until it is sent again.")
        draft, folder = self._draft(study), self._out / study
        is_published = all((folder / file.relative_to(draft)).exists() for file in draft.glob("*/*"))
        if study in self._broken and not is_published:
            self._unclaimed[study] = Arrival(folder, is_whole=False)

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
                    self._broken.add(study)
                    mark.touch()  # another call may have sent a part of the same series, and ended well

    def _refused(self, caller: str) -> None:
        self._warn(f"{caller} is not a named caller, and was refused.")

    def _draft(self, study: str) -> Path:
        return draft_path(self._out, f"{_ARRIVING}{study}")

    def _note(self, study: str) -> Path:
        """An empty file that is there until the study has been handed over."""
        return draft_path(self._out, f"{_UNCLAIMED}{study}")


def _studies_in(out: Path, kind: str) -> list[str]:
    """Those of which an earlier run left a draft or a note of this kind."""
    prefix, suffix = draft_path(out, f"{kind}*").name.split("*")
    return [path.name.removeprefix(prefix).removesuffix(suffix) for path in out.glob(f"{prefix}*{suffix}")]
