"""The cards, the disputes and the Texture tab, on regions whose votes differ from their slices'."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from msviewer.ui.panels.texture import SideFigures, SidePictures
from msviewer.ui.state.analysing.votes import disputed_slices
from tests.ui import fakes
from tests.ui.driver import LEFT
from tests.writers import write_nifti

AGREED = {"anfis": 0.95, "hmm": 0.9, "hybrid": 0.93}
COUNTED = {"anfis": 0.8, "hmm": 0.4, "hybrid": 0.7}
TURNED_DOWN = {"anfis": 0.2, "hmm": 0.6, "hybrid": 0.3}


@pytest.fixture(autouse=True)
def own_votes(monkeypatch):
    """The first lesion is agreed on. Any other is disputed, and so is the speck."""
    plain = fakes.findings_of

    def findings_of(stack, mask):
        found = plain(stack, mask)
        reasons = {"hybrid": "For: bright, ovoid. Against: lies in cortex."}
        lesions = (replace(x, votes=AGREED if x.id == 1 else COUNTED, reasons=reasons) for x in found.lesions)
        doubtful = (replace(each, votes=TURNED_DOWN) for each in found.doubtful)
        return replace(found, lesions=tuple(lesions), doubtful=tuple(doubtful))

    monkeypatch.setattr(fakes, "findings_of", findings_of)


def test_the_cards_follow_the_chosen_lesion_and_say_what_they_speak_of(reading):
    panel = reading.window.findings.votes
    reading.press("N")
    assert (reading.votes, panel.title.text()) == (AGREED, "Lesion 1 · R, 4 mm")
    assert [line.text() for line in panel.remarks] == ["For: bright, ovoid.", "Against: lies in cortex."]
    reading.press("Down")
    assert (reading.votes["hybrid"], panel.title.text()) == (0.05, "Slice 5, as a whole")
    assert "Lesion 1 is not on this slice." in reading.words(panel)
    reading.press("N")
    assert (reading.votes, panel.status.text()) == (COUNTED, "HMM disagrees")
    reading.press("Esc")
    assert (reading.votes["hybrid"], panel.title.text()) == (0.77, "Slice 10, as a whole")

    reading.press("S")
    reading.drag(LEFT, reading.at(20, 20), reading.at(26, 20))
    reading.settle()
    assert (set(reading.votes.values()), panel.status.text()) == ({None}, "No votes")


def test_the_keys_go_through_just_the_disputed_regions_also_those_turned_down(reading):
    finding_list, box = reading.parts.finding_list, reading.window.findings.lesions.disputed
    assert disputed_slices(reading.parts.analyst.findings, {}) == {7, 9}
    assert "Only the 2 " in box.text()
    seen = []
    for key in ("Shift+D", "Shift+D", "N", "K"):
        reading.press(key)
        seen.append((finding_list.chosen.number, reading.shown.index))
    assert seen == [(2, 9), (3, 7), (2, 9), (3, 7)]
    assert ([row[0] for row in reading.table()], box.isChecked()) == (["2", "3?"], True)
    assert reading.votes == TURNED_DOWN
    assert 1 in finding_list.outlined

    reading.press("Esc")
    assert [row[0] for row in reading.table()] == ["1", "2"]
    reading.push(box)
    reading.parts.viewport.go_to(3)
    reading.flush()
    reading.click(reading.view.viewport(), reading.at(*finding_list.rows[0].focus[1:]))
    assert (finding_list.chosen.number, box.isChecked()) == (1, False)


def test_the_end_of_the_disputes_is_not_taken_for_the_end_of_the_read(reading):
    reading.press("Shift+D", "K", "X")
    assert reading.parts.notices.last_hint.endswith("last of these; 1 still to check.")
    reading.press("Esc", "N", "K")
    assert reading.parts.notices.last_hint == "Lesion 1 accepted. None is left undecided."


def test_with_a_model_that_outlines_nothing_the_key_goes_through_disputed_slices(ui, flair, monkeypatch):
    monkeypatch.setattr("msviewer.pipeline.analysis.Analysis.findings", None)
    ui.drop(flair)
    for index in (9, 3, 9):
        ui.press("Shift+D")
        assert ui.shown.index == index


def test_the_texture_tab_sets_the_lesion_beside_the_other_side_and_says_if_that_is_not_normal(ui, tmp_path):
    voxels, affine = fakes.head()
    voxels[44:50, 20:26, 9] = 1000  # opposite the left one
    ui.drop(write_nifti(tmp_path / "flair.nii", voxels, affine))
    panel = ui.window.findings.texture
    ui.window.findings.tabs.setCurrentWidget(panel)
    ui.settle()
    assert "Choose a lesion" in ui.words(panel)
    ui.press("N")
    ui.settle()
    own, other = panel.findChild(SideFigures).figures["Signal"]
    assert abs(other) < 1 < 5 < own
    assert [each.title for each in panel.findChild(SidePictures).pictures[:2]] == [
        "R: lesion",
        "L: other side",
    ]
    assert "not all normal" not in ui.words(panel)
    ui.press("P")
    assert "Lesion 1" not in ui.words(panel)
    ui.settle()
    assert [each.title for each in panel.findChild(SidePictures).pictures[:2]] == [
        "R: other side",
        "L: lesion",
    ]
    assert "The other side holds lesion 2, so it is not all normal tissue." in ui.words(panel)

    Image.fromarray(voxels[..., 3].astype(np.uint16)).save(tmp_path / "slice.png")
    ui.drop(tmp_path / "slice.png")
    ui.press("N")
    ui.settle()
    assert "estimated from the picture's symmetry" in ui.words(panel)
    assert abs(panel.findChild(SideFigures).figures["Signal"][1]) < 1
    assert [each.title for each in panel.findChild(SidePictures).pictures[:2]] == ["other side", "lesion"]
