"""What Windows and macOS do otherwise, simulated. The window's share is in ui/test_desktop.py."""

import os
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from threading import Barrier, Thread
from types import SimpleNamespace

import numpy as np
import pytest
from click.testing import CliRunner

from msviewer import open_scans, storage
from msviewer.cli import console, main, result_folders
from msviewer.export import pdf
from msviewer.methods import registry
from msviewer.pacs import PacsError, listener
from msviewer.scans import list_series
from tests.pdf_text import pdf_text
from tests.systems import open_files_below, refuse_changes_to_open_files, run_on
from tests.writers import write_dicom_series

VOXELS = np.arange(210, dtype=np.int16).reshape(6, 5, 7)
AFFINE = np.diag([-1.0, -1, 3, 1])


@pytest.fixture
def zipped(tmp_path):
    write_dicom_series(tmp_path / "study", VOXELS, AFFINE)
    return shutil.make_archive(tmp_path / "study", "zip", tmp_path / "study")


def test_a_zip_is_open_only_while_it_is_read(zipped, tmp_path):
    (series,) = list_series(zipped).series
    assert not open_files_below(tmp_path)
    with series.files[0].open():
        assert len(open_files_below(tmp_path)) == 1
    np.testing.assert_array_equal(series.load().voxels, VOXELS)
    assert not open_files_below(tmp_path)


def test_a_reader_of_a_zip_outlasts_one_that_began_before_it(zipped):
    first, second = list_series(zipped).series[0].files[:2]
    both_open = Barrier(2, timeout=30)

    def read_first():
        with first.open():
            both_open.wait()
            both_open.wait()

    other = Thread(target=read_first)
    other.start()
    both_open.wait()
    with second.open() as stream:
        both_open.wait()
        other.join()
        assert stream.read()[128:132] == b"DICM"


def test_a_listing_does_not_trust_the_status_in_a_folders_entries(tmp_path, monkeypatch):
    """On Windows they have no inode, and their size and time may be stale."""
    write_dicom_series(tmp_path / "a" / "b", VOXELS, AFFINE)
    scandir = os.scandir

    def stale(entry):
        status = os.stat_result((entry.stat().st_mode, *[0] * 9))
        kept = {name: getattr(entry, name) for name in ("name", "path", "is_dir", "is_file", "is_symlink")}
        return SimpleNamespace(**kept, stat=lambda **_: status, inode=lambda: 0)

    @contextmanager
    def stale_entries(folder):
        with scandir(folder) as entries:
            yield map(stale, entries)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", stale_entries)
        (scan,) = open_scans(tmp_path)
    np.testing.assert_array_equal(scan.voxels, VOXELS)


@pytest.mark.parametrize(
    ("change", "left"),
    [
        (lambda folder: storage.write_file(folder / "a", b"new"), [b"new"]),
        (lambda folder: storage.write_folder(folder, {"b": b"new"}), [b"new"]),
        (lambda folder: storage.remove(folder / "a"), []),
    ],
    ids=["file", "folder", "deletion"],
)
def test_a_change_waits_for_a_reader_to_let_go(tmp_path, monkeypatch, change, left):
    folder = tmp_path / "kept"
    storage.write_folder(folder, {"a": b"old"})
    refuse_changes_to_open_files(monkeypatch)
    with (folder / "a").open("rb") as reader:
        monkeypatch.setattr(storage.time, "sleep", lambda _: reader.close())
        change(folder)
        assert reader.closed
    assert [path.read_bytes() for path in folder.iterdir()] == left


def test_a_report_that_is_open_elsewhere_is_named_and_no_file_beside_it_is_replaced(tmp_path, monkeypatch):
    paths = [tmp_path / "findings.json", tmp_path / "report.pdf"]
    storage.write_files(dict.fromkeys(paths, b"old"))
    refuse_changes_to_open_files(monkeypatch)
    monkeypatch.setattr(storage.time, "sleep", lambda _: None)
    with paths[1].open("rb"), pytest.raises(OSError, match="open in another program") as refusal:
        storage.write_files(dict.fromkeys(paths, b"new"))
    assert refusal.value.filename == str(paths[1])
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old", b"old"]


def test_no_folder_of_results_takes_the_name_of_a_device(monkeypatch):
    run_on(monkeypatch, result_folders, "win32")
    studies = [SimpleNamespace(source=name, pane=None) for name in ("CON.nii.gz", "aux.1.nii", "control.nii")]
    assert result_folders.folder_names(studies, private=False) == ["scan_CON", "scan_aux.1", "control"]


def test_a_port_that_is_taken_is_refused_where_the_system_would_share_it(monkeypatch):
    run_on(monkeypatch, listener, "win32")
    monkeypatch.setattr(listener.AE, "start_server", lambda *_, **__: pytest.fail("it shares the port"))
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = listener.Port(*taken.getsockname(), "MSVIEWER")
        with (
            pytest.raises(PacsError, match="is using it"),
            listener.listening(port, [listener.Caller("SCANNER")], [], print),
        ):
            pass


def test_progress_is_shown_to_no_one_where_there_is_no_console(monkeypatch):
    monkeypatch.setattr(sys, "stdout", None)
    monkeypatch.setattr(sys, "stderr", None)
    console.print_any_text()
    with sys.stdout, console.progress_bars() as stage:
        stage("脳")(0.5)
        assert sys.stderr.name == os.devnull


def test_the_pdf_asks_windows_for_its_fonts(qapp, monkeypatch):
    started = []

    def application(arguments):
        started.append(arguments[-1])

    application.instance = lambda: None
    run_on(monkeypatch, pdf, "win32")
    monkeypatch.setattr(pdf, "QApplication", application)
    pdf.start_qt.__wrapped__()
    assert started == ["windows"]


@pytest.mark.skipif(sys.platform != "linux", reason="takes the fonts away through fontconfig")
def test_the_pdf_has_its_text_on_a_system_without_fonts(tmp_path, pytestconfig):
    program = """
import sys
from PySide6.QtGui import QFontDatabase
from msviewer.export import page, pdf
pdf.start_qt()
assert len(QFontDatabase.families()) <= 4, "the system's fonts are still seen"
flow = page.Flow()
flow.lines(["Müller, Ковалёв: 14 mm³"], page.Style())
sys.stdout.buffer.write(pdf.printed(flow, "", lambda *_: None))
"""
    (tmp_path / "fonts.conf").write_bytes(b"<fontconfig/>")
    environment = os.environ | {"FONTCONFIG_FILE": str(tmp_path / "fonts.conf")}
    content = subprocess.check_output(
        [sys.executable, "-c", program], env=environment, cwd=pytestconfig.rootpath
    )
    (tmp_path / "page.pdf").write_bytes(content)
    assert pdf_text(tmp_path / "page.pdf") == "Müller, Ковалёв: 14 mm³"


@pytest.mark.parametrize(
    "line",
    [
        "classify . --model vgg16-woa",
        "train . --method vgg16-woa --out ../model",
        "evaluate . --method lesion --out ../figures",
    ],
)
def test_without_torch_a_command_says_so_before_it_downloads(tmp_path, monkeypatch, line):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(registry, "find_spec", lambda name: None)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *_, **__: pytest.fail("it downloads"))
    result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    assert result.exit_code == 1
    assert "need PyTorch" in result.stderr
