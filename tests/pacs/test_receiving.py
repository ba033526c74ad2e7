"""The listener."""

import signal
import socket
import threading
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pytest
from pydicom import uid
from pynetdicom import build_context

from msviewer.cli.pacs_arrivals import _publish_while
from msviewer.pacs import PacsError
from msviewer.pacs.archives import Archive, ArchiveList
from msviewer.pacs.calling import echo
from msviewer.pacs.entity import CallingEntity, cut
from msviewer.pacs.listener import Caller, Port
from msviewer.pacs.network import tls_context
from msviewer.pacs.receiving import Receiver
from msviewer.pacs.sending import send
from msviewer.scans import ScanError, list_series
from msviewer.worklist.index import Worklist
from tests.pacs.servers import HERE, images, reserved_port, save

CALLERS = [Caller("SCANNER", HERE), Caller("ELSEWHERE", "127.0.0.2")]


def us(port, caller="SCANNER"):
    return Archive("us", HERE, port, "MSVIEWER", own_title=caller)


@contextmanager
def receiving(out, warnings, settle=0):
    receiver = Receiver(out, settle, warnings.append)
    with receiver.listening(Port(HERE, 0, "MSVIEWER"), CALLERS) as port:
        yield receiver, port


@contextmanager
def call_from_scanner(port, datasets):
    entity = CallingEntity("SCANNER")
    syntax = datasets[0].file_meta.TransferSyntaxUID
    association = entity.associate(HERE, port, [build_context(datasets[0].SOPClassUID, syntax)])
    assert [association.send_c_store(dataset).Status for dataset in datasets] == [0] * len(datasets)
    yield association
    association.release()


def settled(receiver):
    folders = []
    while receiver.is_waiting:
        time.sleep(0.01)
        folders += [arrival.folder for arrival in receiver.arrivals() if arrival.is_whole]
    return folders


def test_only_named_callers_are_accepted(tmp_path):
    warnings = []
    with receiving(tmp_path, warnings) as (_, port):
        echo(us(port))
        for stranger in ("STRANGER", "ELSEWHERE"):
            with pytest.raises(PacsError, match="Calling AE title not recognised"):
                echo(us(port, stranger))
    assert [warning.split(" is not")[0] for warning in warnings] == [
        f"STRANGER at {HERE}",
        f"ELSEWHERE at {HERE}",
    ]


def test_under_tls_a_caller_needs_a_certificate_and_a_silent_one_blocks_no_other(tmp_path, certificate):
    port = Port(HERE, 0, "MSVIEWER", tls_context(certificate, certificate, listening=True))
    with (
        Receiver(tmp_path, 0, print).listening(port, CALLERS) as number,
        socket.create_connection((HERE, number)),
    ):
        encrypted = replace(us(number), tls=True, ca_file=certificate)
        echo(replace(encrypted, certificate=certificate))
        for archive in (encrypted, us(number)):
            with pytest.raises(PacsError, match="TLS"):
                echo(archive)


def test_a_study_appears_only_after_its_caller_has_said_goodbye(tmp_path):
    series = images(side=32)
    for image in series:
        image.compress(uid.JPEGLSLossless)
    with receiving(tmp_path, []) as (receiver, port):
        with call_from_scanner(port, series):
            assert list(receiver.arrivals()) == []
            with pytest.raises(ScanError):
                list_series(tmp_path)
        assert settled(receiver) == [tmp_path / series[0].StudyInstanceUID]
    assert list_series(tmp_path).series[0].load().voxels.size == 32 * 32 * 3


def test_a_study_must_be_quiet_and_outlives_a_restart(tmp_path):
    private = images(1, SOPClassUID="1.3.12.2.1107.5.9.1")
    with receiving(tmp_path, [], settle=3600) as (receiver, port), call_from_scanner(port, private) as call:
        call.release()
        assert list(receiver.arrivals()) == []
    assert len(settled(Receiver(tmp_path, 0, print))) == 1


@pytest.mark.parametrize("end", [lambda call: call.abort(), lambda call: cut(call.dul.socket) or call.kill()])
def test_a_series_that_broke_off_holds_its_study_back_until_it_is_sent_again(tmp_path, end):
    flair = images(StudyInstanceUID="1.2.3")
    warnings = []
    with receiving(tmp_path, warnings) as (receiver, port):
        with call_from_scanner(port, flair[:2]) as call:
            end(call)
        assert settled(receiver) == []
        assert "broke off" in warnings[0]
    with receiving(tmp_path, warnings) as (receiver, port):
        for datasets, expected in (
            (images(1, StudyInstanceUID="1.2.3"), []),
            (flair[2:], [tmp_path / "1.2.3"]),
        ):
            with call_from_scanner(port, datasets):
                pass
            assert settled(receiver) == expected
    assert len(list((tmp_path / "1.2.3").rglob("*.dcm"))) == 4


def test_a_study_is_handed_over_again_if_the_program_stopped_before_it_was_taken(tmp_path):
    with receiving(tmp_path, []) as (receiver, port):
        with call_from_scanner(port, images(StudyInstanceUID="1.2.3")):
            pass
        while not next(receiver.arrivals(), None):
            time.sleep(0.01)
    assert settled(Receiver(tmp_path, 0, print)) == [tmp_path / "1.2.3"]
    assert [path.name for path in tmp_path.iterdir()] == ["1.2.3"]


def test_the_worklist_holds_a_study_whose_later_series_broke_off(tmp_path):
    first, later = (images(2, StudyInstanceUID="1.2.3") for _ in range(2))

    def is_held_after(datasets, breaks_off):
        with call_from_scanner(port, datasets) as call:
            if breaks_off:
                call.abort()
        _publish_while(receiver, lambda: receiver.is_waiting)
        (row,) = Worklist().rows()
        return row.held

    with receiving(tmp_path, []) as (receiver, port):
        assert not is_held_after(first, breaks_off=False)
        assert not is_held_after(first[:1], breaks_off=True)  # nothing of it is lacking
        assert not is_held_after(first, breaks_off=False)
        assert is_held_after(later[:1], breaks_off=True)
        assert not is_held_after(later, breaks_off=False)


def test_the_command_does_not_listen_without_a_named_caller(command):
    result = command("pacs", "listen", "--port", 0)
    assert (result.exit_code, "No caller is named" in result.stderr) == (1, True)


@pytest.fixture
def interruptible():
    """A process that was started in the background ignores Ctrl+C, and the listener would never end."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_the_command_adds_what_it_receives_to_the_worklist(command, tmp_path, test_is_over, interruptible):
    paths = save(tmp_path / "in", images(side=32))

    def push_and_interrupt():
        while not test_is_over.wait(0.05):
            if send(us(port), paths).stored:
                signal.raise_signal(signal.SIGINT)
                return

    with reserved_port() as port, reserved_port() as unused:
        ArchiveList().add(Archive("scanner", HERE, unused, "SCANNER"))
        threading.Thread(target=push_and_interrupt, daemon=True).start()
        result = command("pacs", "listen", "--port", port, "--settle", 0.3, "--out", "out")
    assert (result.exit_code, "Received" in result.stdout) == (0, True)
    assert len(list(Path("out").glob("[0-9]*/*/*.dcm"))) == 3
    assert [row.patient_id for row in Worklist().rows()] == ["TEST-1"]
