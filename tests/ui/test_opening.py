import gc
import os
import stat
import threading
import weakref

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QLabel

from msviewer.pipeline import choice
from msviewer.scans import list_series
from msviewer.scans.sequence import Sequence
from msviewer.studies import Role
from msviewer.ui.app import showing_faults
from msviewer.ui.state.opening import opener
from msviewer.ui.state.opening.library import MOST_SCANS_IN_MEMORY
from msviewer.ui.state.viewing.display import Display
from tests.ui.fakes import head
from tests.writers import write_dicom_series, write_nifti


def write_study(folder, name, study, *descriptions):
    tags = {"PatientName": name, "PatientID": f"ID-{name[:3]}", "StudyDate": f"2024010{study}"}
    tags["StudyInstanceUID"] = f"1.2.{len(name)}.{study}"
    return [write_dicom_series(folder, *head(), SeriesDescription=each, **tags) for each in descriptions]


def tag_rows(ui):
    table = ui.window.findings.tags.table
    items = map(table.topLevelItem, range(table.topLevelItemCount()))
    return [(item.text(0), item.text(1)) for item in items if not item.isHidden()]


def recent_titles(ui):
    ui.window.recent.aboutToShow.emit()
    return [action.text() for action in ui.window.recent.actions()[:-2]]


def test_the_empty_window_invites_a_drop_and_opens_by_dialog(ui, flair, monkeypatch):
    assert "Drop a brain MRI here" in ui.words()
    ui.press("Down", "End", "PgDown", "Right", "Esc", "N")
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(flair)], ""))
    ui.click(ui.window.welcome.buttons["open_files"], QPoint(9, 9))
    ui.settle()
    assert "Doe Jane" in ui.corners
    ui.press("Ctrl+W")
    assert "Drop a brain MRI here" in ui.words()


@pytest.mark.parametrize("kept_bytes", [0, 20, 3000])
@pytest.mark.skipif(os.name != "posix", reason="Windows allows no markup in a name")
def test_a_bad_file_gets_one_sentence_and_leaves_the_scan_alone(reading, flair, tmp_path, kept_bytes):
    bad = tmp_path / "<b>bad.nii.gz"
    bad.write_bytes(flair.read_bytes()[:kept_bytes])
    reading.press("N")
    before = (reading.corners, reading.votes, reading.list_lines)
    reading.drop(bad)
    (sentence,) = reading.window.notices.problems.text().splitlines()
    assert sentence.startswith("<b>bad.nii.gz ")
    assert (reading.corners, reading.votes, reading.list_lines) == before
    labels = [label for label in reading.window.findChildren(QLabel) if "<b>" in label.text()]
    assert {label.textFormat() for label in labels} == {Qt.TextFormat.PlainText}


def test_the_list_groups_by_patient_and_study_and_the_flair_is_shown(ui, tmp_path):
    write_study(tmp_path / "a", "Doe^Jane", 1, "T1 SE", "AX FLAIR")
    write_study(tmp_path / "b", "Roe^Richard", 1, "T2 TSE")
    write_study(tmp_path / "c", "Doe^Jane", 2, "Later")
    ui.drop(tmp_path / "a")
    assert "AX FLAIR" in ui.corners
    for folder in "bcc":
        ui.drop(tmp_path / folder)
    titles = [line.splitlines()[0] for line in ui.list_lines]
    assert titles[:2] == ["Doe Jane · ID-Doe", "2024-01-01"]
    assert titles[4:] == ["2024-01-02", "Later", "Roe Richard · ID-Roe", "2024-01-01", "T2 TSE"]
    scans = ui.window.scan_list
    ui.click(scans.viewport(), scans.visualRect(scans.model().index(8)).center())
    ui.settle()
    assert ui.corners[:2] == ["Roe Richard", "ID-Roe"]
    ui.press("Down")
    assert ui.shown.index == 7


def test_where_the_headers_mislead_the_pixels_pick_the_series(ui, model, tmp_path, monkeypatch):
    write_study(tmp_path / "study", "Doe^Jane", 1, "One", "Two")
    model.sequence = Sequence.T1
    monkeypatch.setattr(choice, "_seen_role", lambda one, *_: Role.FLAIR if one.name == "Two" else Role.T1)
    ui.drop(tmp_path / "study")
    assert "Two" in ui.corners
    assert "Moved to the series" in ui.words()
    assert model.reads == 2


def test_every_format_case_is_shown_or_refused_in_a_sentence(ui, shared, model):
    model.sequence = Sequence.OTHER
    cases = [each for each in (shared / "formats").iterdir() if each.is_dir() and each.name != "LICENSES"]
    for case in cases:
        ui.press("Ctrl+Shift+W")
        ui.drop(case)
        refused = case.name.startswith("refused")
        assert (ui.window.welcome.isVisible(), bool(ui.parts.notices.items)) == (refused, refused), case.name
        assert refused or ui.screen().any()


def test_a_damaged_file_in_a_series_is_named_and_its_gap_shown(ui, tmp_path):
    (files,) = write_study(tmp_path / "study", "Doe^Jane", 1, "FLAIR")
    files[5].write_bytes(files[5].read_bytes()[:-2000])
    ui.drop(tmp_path / "study")
    assert files[5].name in ui.window.notices.warnings.text()

    def says_gap():
        screen = ui.screen()
        return (screen[..., 0] - screen[..., 2] > 60).any()

    assert not says_gap()
    ui.press("Up")
    assert says_gap()
    ui.press("H")
    assert files[5].name not in ui.words()
    assert "filled in" in ui.words()


def test_tags_are_searchable_and_typing_is_not_taken_for_keys(ui, tmp_path):
    write_study(tmp_path / "study", "Doe^Jane", 1, "FLAIR")
    ui.drop(tmp_path / "study")
    ui.press("Ctrl+F")
    ui.settle()
    assert len(tag_rows(ui)) > 20
    for letter in "patient name":
        QTest.keyClick(ui.window.windowHandle(), letter)
    assert [value for _, value in tag_rows(ui)] == ["Doe^Jane"]
    assert not ui.shown.inverted


def test_one_key_hides_the_patient_everywhere(reading, tmp_path):
    write_study(tmp_path / "Doe", "Doe^Jane", 1, "FLAIR")
    (tmp_path / "Doe.png").write_bytes(b"")
    reading.drop(tmp_path / "Doe", tmp_path / "Doe.png")
    reading.press("Ctrl+F", "Esc")
    reading.settle()

    def places():
        lists = (reading.corners, reading.list_lines, tag_rows(reading), recent_titles(reading))
        return ["Doe" in str(each) or "2024" in str(each) for each in (*lists, reading.words())]

    assert all(places())
    reading.press("H")
    assert not any(places())
    reading.press("PgUp")
    reading.settle()
    assert not any(places())


def test_recent_paths_are_private_clearable_and_not_in_the_settings(reading, open_window, model, tmp_path):
    reading.press("L", "C", "O")
    reading.window.close()
    assert "Doe" not in (tmp_path / "settings" / "settings.json").read_text()
    if os.name == "posix":
        assert stat.S_IMODE((tmp_path / "data" / "recent.json").stat().st_mode) == 0o600
    again = open_window(lambda name: model)
    assert recent_titles(again) == ["Doe Jane/flair.nii.gz"]
    again.window.recent.actions()[0].trigger()
    again.settle()
    assert "Doe Jane" in again.corners
    assert not again.window.scan_list.isVisible()
    assert "CLAHE" in again.corners
    assert again.view.scene_shown.looks
    again.window.recent.actions()[-1].trigger()
    assert list((tmp_path / "data").iterdir()) == []


def test_layout_and_view_are_remembered_and_can_be_reset(reading, open_window, model, flair):
    reading.parts.display.set_overlay(feature="entropy", window=9)
    reading.press("T", "C")
    reading.settle()
    reading.window.close()
    again = open_window(lambda name: model)
    again.drop(flair)
    assert again.parts.display.value == reading.parts.display.value
    assert all(view.isVisible() and view.scene_shown for view in again.window.stage.planes[:2])
    again.window.commands["reset_layout"].trigger()
    again.settle()
    assert (again.parts.layout.value, again.parts.display.value) == ("single", Display())


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[1]",
        '{"layout": "compare", "view": {"overlay": {"feature": "x"}}}',
        '{"widths": ["a", null], "geometry": "zz", "show_list": 3, "view": {"mode": 1}}',
    ],
)
def test_damaged_settings_fall_back_to_the_defaults(open_window, model, flair, tmp_path, text):
    (tmp_path / "settings").mkdir()
    (tmp_path / "settings" / "settings.json").write_text(text)
    ui = open_window(lambda name: model)
    ui.drop(flair)
    assert ui.window.scan_list.isVisible()
    assert ui.view.width() > ui.window.width() / 2


def test_a_long_listing_shows_progress_and_can_be_cancelled(reading, healthy, monkeypatch):
    go_on = threading.Event()

    def slow(paths, progress):
        progress(0.3)
        go_on.wait(60)
        return list_series(paths, progress)

    monkeypatch.setattr(opener, "list_series", slow)
    reading.drop(healthy, settle=False)
    reading.wait(lambda: reading.window.status.bar.value() == 30)
    reading.click(reading.window.status.stop, QPoint(5, 5))
    go_on.set()
    reading.settle()
    assert len(reading.parts.entries.all) == 1


def test_pixels_load_on_demand_and_old_scans_are_let_go(ui, model, tmp_path):
    count = MOST_SCANS_IN_MEMORY + 4
    ui.drop(*(write_nifti(tmp_path / f"{number}.nii", *head()) for number in range(count)))
    assert (len(ui.parts.library.in_memory), model.reads) == (1, 1)
    scans = []
    for _ in range(count):
        scans.append(weakref.ref(ui.parts.library.current.stack.scan))
        ui.press("PgDown")
        ui.settle()
    gc.collect()
    assert sum(scan() is not None for scan in scans) == MOST_SCANS_IN_MEMORY


def test_an_unexpected_error_is_shown_and_logged_without_patient_data(ui, model, flair, healthy):
    model.error = KeyError(f"Doe^Jane in {flair}")
    with showing_faults(ui.parts.faults):
        ui.drop(flair)
    log = ui.parts.faults.file.read_text()
    assert "went wrong (KeyError)" in ui.words()
    assert "KeyError" in log
    assert "FakeModel.read" in log
    assert "Doe" not in log + ui.window.notices.problems.text()
    model.error = None
    ui.drop(healthy)
    assert ui.votes["hybrid"] == 0.05
