import json

import nibabel
import numpy as np

from msviewer.worklist.adding import add_paths
from msviewer.worklist.index import Worklist
from msviewer.worklist.locating import open_study
from tests.captures import capture, toy_slice
from tests.ui import fakes


def two_panes(folder):
    picture, _ = capture([toy_slice(), toy_slice(1, lesion=True)], (1, 2), size=(700, 460))
    picture.save(folder / "shot.png")
    return np.asarray(picture.convert("L"))


def test_each_pane_has_its_own_answer_and_a_mask_on_the_whole_picture(command, tmp_path, monkeypatch):
    monkeypatch.setattr(fakes, "BRIGHT", 230)
    monkeypatch.setattr("msviewer.cli.models.open_model", lambda name: fakes.FakeModel())
    grey = two_panes(tmp_path)
    lines = list(map(json.loads, command("classify", "shot.png", "--json").stdout.splitlines()))
    assert [(line["pane"]["number"], line["verdict"]) for line in lines] == [(1, "none"), (2, "lesion")]

    assert command("analyze", "shot.png", "--out", "out", "--jobs", 1).exit_code == 0
    findings = json.loads((tmp_path / "out/shot_pane-2/findings.json").read_text())
    assert findings["pane"] == lines[1]["pane"] and "pane 2 of 2" in findings["warnings"][0]
    mask = np.asarray(nibabel.load(tmp_path / "out/shot_pane-2/lesions.nii.gz").dataobj)[..., 0].T
    np.testing.assert_array_equal(mask[80:] > 0, grey[80:] >= 230)

    (tmp_path / "scans.csv").write_text("subject,image\nA,shot.png\n")
    command("analyze", "scans.csv", "--out", "listed", "--jobs", 1)
    assert sorted(path.name for path in (tmp_path / "listed").glob("shot*")) == [
        "shot_A_pane-1",
        "shot_A_pane-2",
    ]


def test_the_worklist_has_a_study_for_each_pane(tmp_path):
    two_panes(tmp_path)
    worklist = Worklist(tmp_path / "data")
    numbers = add_paths(worklist, [str(tmp_path / "shot.png")]).numbers
    assert sorted(open_study(worklist, number).series[0].pane.number for number in numbers) == [1, 2]
