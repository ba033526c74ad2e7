"""The window with the real models, against the command line."""

import json
import shutil

import pytest
from click.testing import CliRunner
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QToolButton

from msviewer.bundled import MODELS, SAMPLE_SCAN
from msviewer.cli import main
from msviewer.methods.reading import VOTER_TITLES, VOTERS
from msviewer.ui.panels.charts import Bars, Memberships, StatePath
from msviewer.ui.state.analysing.analyst import MODEL_TITLES
from msviewer.ui.state.analysing.votes import percent


def classify(path, model):
    result = CliRunner().invoke(main, ["classify", str(path), "--model", model, "--json"])
    assert result.exit_code == 0, result.output
    return [json.loads(line) for line in result.stdout.splitlines()]


def assert_shows(ui, printed):
    ui.press("Home")
    for line in printed:
        shown = {voter: vote for voter, vote in ui.votes.items() if vote is not None}
        assert shown == pytest.approx(line.get("votes") or {}, abs=1e-3)
        assert (line.get("reason") or "") in ui.words()
        assert f"Slice {line['slice'] + 1} of {len(printed)}" in ui.corners
        ui.press("Down")


@pytest.mark.parametrize("name", MODEL_TITLES)
def test_the_sample_gets_the_votes_that_classify_prints_and_each_is_explained(open_window, name):
    ui = open_window()
    ui.parts.analyst.use_model(name)
    ui.click(ui.window.welcome.buttons["open_sample"], QPoint(9, 9))
    ui.settle()
    assert "Simulated, not a patient" in ui.corners
    ui.press("C", "2")
    assert_shows(ui, classify(SAMPLE_SCAN, name))
    ui.press("F")
    why = ui.window.findings.why
    for (voter, vote), chart in zip(ui.votes.items(), (Memberships, StatePath, Bars), strict=True):
        ui.click(ui.window.findings.votes.votes.cards[voter], QPoint(9, 9))
        ui.settle()
        assert f"{VOTER_TITLES[voter]} {percent(vote)}%" in ui.words(why)
        for reason in ui.parts.inspection.explanation.reasons[voter]:
            assert reason.words in ui.words(why)
        assert why.page.widget().findChild(chart) is None
        ui.push(why.page.widget().findChildren(QToolButton)[VOTERS.index(voter)])
        assert why.page.widget().findChild(chart).isVisible()


def test_a_real_picture_gets_each_models_votes(open_window, shared):
    picture = shared / "t2-slices" / "cyprus-01" / "exam1_028.png"
    ui = open_window()
    ui.drop(picture)
    for name, title in MODEL_TITLES.items():
        ui.choose(ui.window.findings.votes.model, title)
        assert_shows(ui, classify(picture, name))


def test_a_readers_own_lesion_model_stands_in_for_the_bundled_one(open_window, tmp_path):
    folder = shutil.copytree(MODELS / "lesion", tmp_path / "site")
    ui = open_window()
    ui.parts.opinions.open_folder(str(folder))
    ui.drop(SAMPLE_SCAN)
    assert ui.window.findings.votes.model.currentText() == "site (yours)"
    assert ui.parts.analyst.run.model.name == str(folder)
    assert ui.table()
