"""A port on which named callers may store files: for C-MOVE, and for studies that are sent unasked."""

import errno
import socket
import ssl
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from pynetdicom import AE, evt
from pynetdicom.events import Event
from pynetdicom.sop_class import Verification  # type: ignore[attr-defined]

from msviewer.pacs import PacsError, contexts, statuses
from msviewer.pacs.archives import check_title
from msviewer.pacs.entity import LONGEST_PDU, cut, send_at_once
from msviewer.quiet import quietly

_UNKNOWN_CALLER = (1, 1, 3)  # for good, by the user, calling title not recognised
_IDLE_SECONDS = 120.0


@dataclass(frozen=True)
class Caller:
    """Who may send: an AE title, from one host, or from any if `host` is empty."""

    title: str
    host: str = ""

    def is_calling(self, title: str, address: str) -> bool:
        if title != self.title:
            return False
        try:
            return not self.host or address in {found[4][0] for found in socket.getaddrinfo(self.host, None)}
        except (OSError, UnicodeError):
            return False


@dataclass(frozen=True)
class Port:
    """Where this computer listens, and under which AE title."""

    address: str
    number: int
    title: str
    tls: ssl.SSLContext | None = None


@dataclass(frozen=True)
class _LateHandshake:
    """A TLS context that shakes hands in each call's own thread, so that a silent caller blocks no other."""

    context: ssl.SSLContext

    def wrap_socket(self, raw: socket.socket, server_side: bool) -> ssl.SSLSocket:
        return self.context.wrap_socket(raw, server_side, do_handshake_on_connect=False)


def storing(keep: Callable[[Event], object]) -> Callable[[Event], int]:
    """A handler of C-STORE, which tells the sender of a failure when `keep` raises `PacsError`."""

    def store(event: Event) -> int:
        try:
            with quietly():
                keep(event)
        except PacsError:
            return statuses.OUT_OF_RESOURCES
        return statuses.SUCCESS

    return store


@contextmanager
def listening(
    port: Port, callers: Sequence[Caller], handlers: list[Any], refused: Callable[[str], None]
) -> Iterator[int]:
    """Listen while the block runs, and give the port's number. Raises `PacsError`.

    Args:
        handlers: pynetdicom's, as (event, function). They are called in threads of their own.
        refused: is told the title and address of each caller that is turned away.
    """
    if not callers:
        raise PacsError("No caller is named, so none would be accepted: add an archive, or allow a title.")
    for title in (port.title, *(caller.title for caller in callers)):
        check_title(title)

    def admit(event: Event) -> None:
        request: Any = event.assoc.requestor.primitive
        title, address = request.calling_ae_title, event.assoc.requestor.address
        if not any(caller.is_calling(title, address) for caller in callers):
            event.assoc.acse.send_reject(*_UNKNOWN_CALLER)
            refused(f"{title} at {address}")
            event.assoc.kill()  # waits until the refusal has been sent

    entity = _storing_entity(port.title, callers)
    handlers = [*handlers, (evt.EVT_CONN_OPEN, _prepare_socket), (evt.EVT_REQUESTED, admit)]
    tls: Any = port.tls and _LateHandshake(port.tls)
    try:
        if sys.platform == "win32":
            _check_free(port)
        server: Any = entity.start_server(
            (port.address, port.number), block=False, ssl_context=tls, evt_handlers=handlers
        )
    except (OSError, UnicodeError) as error:
        is_taken = getattr(error, "errno", None) == errno.EADDRINUSE
        cause = "another program or listener is using it" if is_taken else "it is not this user's to open"
        raise PacsError(f"Port {port.number} of {port.address} cannot be listened on: {cause}.") from None
    try:
        yield server.server_address[1]
    finally:
        server.shutdown()
        for association in entity.active_associations:
            cut(association.dul.socket)
            association.join(1.0)


def _check_free(port: Port) -> None:
    """pynetdicom sets SO_REUSEADDR, with which Windows lets it share a port, and so miss calls, unwarned."""
    family = socket.AF_INET6 if ":" in port.address else socket.AF_INET
    with socket.socket(family) as trial:
        trial.bind((port.address, port.number))


def _storing_entity(title: str, callers: Sequence[Caller]) -> AE:
    entity = AE(title)
    entity.require_calling_aet = [caller.title for caller in callers]
    entity.maximum_pdu_size = LONGEST_PDU
    entity.network_timeout = _IDLE_SECONDS
    entity.add_supported_context(Verification)
    syntaxes = contexts.decoded_syntaxes()
    for sop_class in contexts.all_storage_classes():
        entity.add_supported_context(sop_class, syntaxes)
    return entity


def _prepare_socket(event: Event) -> None:
    transport: Any = event.assoc.dul.socket
    transport.socket.settimeout(_IDLE_SECONDS)  # pynetdicom's own time-outs do not end a half-sent packet
    send_at_once(transport)
