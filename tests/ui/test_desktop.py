"""The window as Windows and macOS treat it, simulated."""

import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog

from msviewer.ui import commands, desktop
from tests.systems import run_on


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere it would write to the user's own settings")
def test_visited_folders_are_taken_out_of_settings_that_cannot_be_moved(qtbot, tmp_path, monkeypatch):
    QSettings.setPath(QSettings.Format.NativeFormat, QSettings.Scope.UserScope, str(tmp_path / "registry"))
    settings = QSettings(QSettings.Scope.UserScope, "QtProject")
    settings.setValue("FileDialog/lastVisited", "file:///another/program")
    settings.sync()
    (tmp_path / "Doe").mkdir()

    def stored():
        settings.sync()
        return (tmp_path / "registry" / "QtProject.conf").read_text("utf-8")

    def visit():
        QFileDialog().setDirectory(str(tmp_path / "Doe"))
        assert "Doe" in stored()

    run_on(monkeypatch, desktop, "win32")
    monkeypatch.setattr(desktop, "_FORGETTING_MS", 1)
    with desktop.forgetful_file_dialogs():
        visit()
        qtbot.waitUntil(lambda: "Doe" not in stored())
        visit()
    assert "Doe" not in stored()
    assert "another/program" in stored()


@pytest.mark.skipif(sys.platform != "linux", reason="only there are the settings led to a temporary folder")
def test_a_crash_would_leave_no_visited_folder_among_the_temporary_files(qtbot, tmp_path, monkeypatch):
    (tmp_path / "Doe").mkdir()
    monkeypatch.setattr(desktop, "_FORGETTING_MS", 1)
    with desktop.forgetful_file_dialogs():
        QFileDialog().setDirectory(str(tmp_path / "Doe"))
        settings = QSettings(QSettings.Scope.UserScope, "QtProject")
        settings.sync()
        assert "Doe" in Path(settings.fileName()).read_text("utf-8")
        qtbot.waitUntil(lambda: "Doe" not in Path(settings.fileName()).read_text("utf-8"))


def test_files_that_finder_hands_over_one_by_one_come_together(pytestconfig):
    program = """
from PySide6.QtGui import QFileOpenEvent
from msviewer.ui.desktop import Application
application = Application([])
application.handed_over.connect(lambda paths: (print(*paths), application.quit()))
for path in ("/1.dcm", "/2.dcm"):
    application.sendEvent(application, QFileOpenEvent(path))
application.exec()
"""
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=pytestconfig.rootpath, timeout=60)
    assert printed.split() == [b"/1.dcm", b"/2.dcm"]


@pytest.mark.parametrize(("platform", "keys"), [("darwin", "X Del Backspace"), ("win32", "X Del")])
def test_the_delete_key_of_a_mac_rejects(qapp, monkeypatch, platform, keys):
    run_on(monkeypatch, commands, platform)
    action = commands.make_action(commands.Command("reject", "Reject", "X Del", print), None, print)
    assert [key.toString() for key in action.shortcuts()] == keys.split()
