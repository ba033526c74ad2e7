import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint

from msviewer.methods.folder import ModelError
from msviewer.scans.sequence import Sequence
from msviewer.ui.state.analysing.votes import percent
from tests.ui.fakes import head

NO_VOTES = dict.fromkeys(("anfis", "hmm", "hybrid"))


def hold(ui, model, path):
    """Open a scan, and return while the model is in the middle of it."""
    model.gate.clear()
    ui.drop(path, settle=False)
    ui.wait(model.started.is_set)


def test_the_image_is_there_before_the_votes_which_start_at_the_visible_slice(ui, model, flair):
    hold(ui, model, flair)
    ui.press("Up", "Up", "Up")
    assert ui.screen().max() > 0
    assert ui.votes == NO_VOTES
    ui.wait(lambda: ui.window.status.bar.value() == 40)
    model.gate.set()
    ui.settle()
    distances = [abs(index - 3) for index in model.judged]
    assert distances == sorted(distances)
    assert sorted(model.judged) == list(range(12))
    assert ui.votes == {"anfis": 0.91, "hmm": 0.32, "hybrid": 0.77}
    assert "HMM disagrees" in ui.words()
    assert not ui.window.status.bar.isVisible()


def test_a_swap_mid_run_shows_the_new_scan_at_once_and_drops_the_late_answer(ui, model, flair, healthy):
    model.stubborn = True
    hold(ui, model, flair)
    ui.drop(healthy, settle=False)
    ui.parts.display.set_overlay(feature="contrast")
    ui.wait(lambda: "Roe Richard" in ui.corners and ui.view.scene_shown.overlay)
    ui.wait(lambda: ui.parts.thumbnails.of(ui.parts.library.current.entry) is not None)
    model.gate.set()
    ui.settle()
    ui.press("Up", "Up", "Up")
    assert ui.table() == []
    assert ui.votes["hybrid"] == 0.05
    assert len(model.judged) == 12


def test_nothing_of_the_last_scan_stays_on_screen(reading, model, healthy):
    reading.press("N")
    model.started.clear()
    hold(reading, model, healthy)
    assert (reading.votes, reading.table(), reading.view.scene_shown.labels) == (NO_VOTES, [], None)
    reading.press("PgUp")
    assert "Doe Jane" in reading.corners
    assert (reading.shown.index, reading.votes["hybrid"]) == (3, 0.77)


def test_cancel_and_resume(ui, model, flair):
    hold(ui, model, flair)
    ui.click(ui.window.status.stop, QPoint(5, 5))
    ui.settle()
    assert (ui.votes, ui.window.status.stop.text()) == (NO_VOTES, "Resume")
    model.gate.set()
    ui.click(ui.window.status.stop, QPoint(5, 5))
    ui.settle()
    assert ui.votes["hybrid"] == 0.05


def test_closing_mid_run_stops_the_work(ui, model, flair):
    hold(ui, model, flair)
    ui.window.close()
    ui.parts.workers.join()
    ui.flush()
    assert model.judged == []


def test_the_strip_and_its_key_go_to_flagged_slices(reading):
    strip = reading.window.stage.strip
    picture = strip.grab().toImage()
    feet = [strip.cell(index).bottomLeft().toPoint() + QPoint(9, -4) for index in range(12)]
    assert [index for index, foot in enumerate(feet) if picture.pixelColor(foot).red() > 200] == [3, 9]
    visited = []
    for key in ("F", "F", "Shift+F"):
        reading.press(key)
        visited.append(reading.shown.index)
    assert visited == [9, 3, 9]
    reading.click(strip, strip.cell(1).center())
    assert reading.shown.index == 1


def test_the_table_and_the_image_are_linked_both_ways(reading):
    table = reading.window.findings.lesions.table
    assert reading.table() == [
        ["1", "R", "Deep", "80", "4.0", "91", "32", "77"],
        ["2", "L", "Periventricular", "180", "6.0", "91", "32", "77"],
    ]
    assert "2 lesions, 0.26 ml" in reading.words()
    reading.click(table.viewport(), table.visualRect(table.model().index(1, 2)).center())
    assert (reading.shown.index, reading.view.scene_shown.chosen) == (9, {2})
    reading.wheel(6)
    reading.click(reading.view.viewport(), reading.at(25, 17))
    assert [index.row() for index in table.selectionModel().selectedRows()] == [0]
    for _ in range(2):
        reading.click(table.header().viewport(), QPoint(table.header().sectionPosition(3) + 20, 8))
    assert [row[3] for row in reading.table()] == ["180", "80"]
    assert [index.row() for index in table.selectionModel().selectedRows()] == [1]
    reading.press("P")
    assert reading.view.scene_shown.chosen == {2}


def test_an_outline_runs_along_the_lesions_edge(reading):
    reading.wheel(3)
    screen = reading.screen()
    rows, columns = np.nonzero(screen[..., 0] - screen[..., 2] > 80)
    expected = (*reading.at(23.5, 15.5).toTuple(), *reading.at(27.5, 19.5).toTuple())
    assert (columns.min(), rows.min(), columns.max(), rows.max()) == pytest.approx(expected, abs=1.5)


def test_doubtful_proposals_are_one_click_away_and_never_counted(reading):
    assert reading.view.scene_shown.looks.keys() == {1, 2}
    reading.click(reading.window.findings.lesions.doubtful, QPoint(6, 8))
    assert [row[0] for row in reading.table()] == ["1", "2", "3?"]
    assert reading.view.scene_shown.looks.keys() == {1, 2, 3}
    assert "2 lesions, 0.26 ml" in reading.words()


def test_an_unsupported_scan_gets_a_reason_until_its_sequence_is_corrected(ui, model, flair):
    model.sequence = Sequence.T1
    ui.drop(flair)
    assert "This looks like T1." in ui.words()
    assert "seen" not in ui.words() + "".join(ui.list_lines)
    assert ui.votes == NO_VOTES
    ui.choose(ui.window.findings.votes.sequence, "FLAIR")
    assert len(ui.table()) == 2
    assert "This looks like T1." not in ui.words()


def test_fifty_slices_get_a_verdict_each(ui, tmp_path):
    voxels, _ = head()
    paths = [tmp_path / f"slice {number}.png" for number in range(50)]
    for number, path in enumerate(paths):
        Image.fromarray(voxels[..., 3 if number % 5 == 0 else 0].astype(np.uint16)).save(path)
    ui.drop(*paths)
    verdicts = [line.splitlines()[-1] for line in ui.list_lines[1:]]
    assert verdicts == ["None seen" if number % 5 else "Lesion seen" for number in range(50)]
    ui.press("Esc", "Down")  # out of the contact sheet
    ui.wheel(-4)
    ui.settle()
    assert "slice 5.png" in ui.corners
    assert ui.votes["hybrid"] == 0.77


def test_a_damaged_model_is_named_and_gives_no_votes(ui, model, flair):
    model.error = ModelError("The model is damaged.")
    ui.drop(flair)
    assert "The model is damaged." in ui.words()
    assert ui.votes == NO_VOTES


@pytest.mark.parametrize(("vote", "shown"), [(0.4999, 49), (0.5, 50), (0.914, 91), (0.0, 0)])
def test_a_percentage_never_contradicts_its_verdict(vote, shown):
    assert percent(vote) == shown
