"""What `msviewer pacs` does with arriving studies: the listener's loop, and their way into the worklist."""

import signal
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import click

from msviewer.cli.console import plain, report
from msviewer.pacs.archives import ArchiveList, is_loopback
from msviewer.pacs.incoming import studies_folder
from msviewer.pacs.listener import Caller, Port
from msviewer.pacs.network import tls_context
from msviewer.pacs.receiving import Receiver
from msviewer.worklist.adding import add_paths
from msviewer.worklist.index import Hold, Worklist, WorklistError

_POLL_SECONDS = 0.1
_BROKE_OFF = Hold("A series broke off. Have it sent again, or add the study again to read it without.")


def add_to_worklist(folder: Path, hold: Hold | None = None) -> None:
    """The study is on the disk in any case, so a failure is only a warning."""
    try:
        problems = add_paths(Worklist(), [folder], hold).problems
    except WorklistError as error:
        problems = [f"The study is not in the worklist. {error}"]
    for problem in problems:
        report("Warning", problem)


def receive(
    address: str,
    port: int,
    title: str,
    allow: tuple[str, ...],
    out: Path | None,
    settle: float,
    certificate: str | None,
    ca_file: str | None,
) -> None:
    """`msviewer pacs listen`, with its options."""
    if ca_file and not certificate:
        raise click.UsageError("--ca-file needs --certificate, without which there is no TLS.")
    tls = tls_context(ca_file or "", certificate, listening=True) if certificate else None
    callers = [Caller(archive.title, archive.host) for archive in ArchiveList().all() if not archive.url]
    callers += [Caller(*each.split("@", 1)) for each in allow]
    folder = out or studies_folder()
    receiver = Receiver(folder, settle, partial(report, "Warning"))
    with receiver.listening(Port(address, port, title, tls), callers) as number:
        click.echo(plain(f"Listening as {title} on {address}:{number}. Studies go to {folder}."))
        if is_loopback(address):
            report("Note", "Only this computer can call. For others, give --address.")
        elif not tls:
            report("Warning", "Patient data will cross the network unencrypted: see --certificate.")
        _publish_while(receiver, lambda: True)
        if receiver.is_waiting:
            report("Note", "Waiting for a study that is arriving. Press Ctrl+C again to leave it for later.")
            _publish_while(receiver, lambda: receiver.is_waiting)


def _publish_while(receiver: Receiver, goes_on: Callable[[], bool]) -> None:
    """Or until Ctrl+C, or the system's request to stop."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        while goes_on():
            time.sleep(_POLL_SECONDS)
            for folder, is_whole in receiver.arrivals():
                add_to_worklist(folder, None if is_whole else _BROKE_OFF)
                if is_whole:
                    click.echo(plain(f"Received {folder}"))
    signal.signal(signal.SIGTERM, before)
