import threading

import pytest
from PySide6.QtWidgets import QFileDialog

from msviewer.bundled import SAMPLE_SCAN
from msviewer.methods import registry, vgg16_weights
from msviewer.methods.folder import ModelError, StoredModel, write_model
from msviewer.methods.reading import Judgement
from msviewer.ui.panels.charts import Features, Shares
from msviewer.ui.state.analysing.accuracy import accuracy
from msviewer.ui.state.analysing.votes import percent


class Classes:
    """Stands in for a trained model of three classes, and can be held up."""

    sequence, reason, findings = "other", None, None

    def __init__(self):
        self.card = {}
        self.gate = threading.Event()

    def read(self, stack, sequence, progress):
        self.gate.wait(120)
        return self

    def judge_slice(self, index):
        return Judgement("glioma", {"other": 0.1, "glioma": 0.7, "<b>ms": 0.2})


def card(value, low, control):
    figures = {"balanced_accuracy": {"value": value, "low": low, "high": 0.99}}
    controls = {"brain_area": {"balanced_accuracy": {"value": control}}}
    return {"measured": {"FLAIR": {"split": "by patient", "figures": figures, "controls": controls}}}


def test_a_weak_model_looks_weak():
    assert accuracy(card(0.9, 0.85, 0.79), "FLAIR").short == "90% accurate"
    assert accuracy(card(0.8, 0.75, 0.79), "FLAIR").short == "80% accurate, weak"
    assert accuracy(card(0.65, 0.6, 0.5), "FLAIR").weak
    assert (
        accuracy(card(0.9, 0.85, 0.79), "T2").short == accuracy({"measured": 3}, "T2").short == "not measured"
    )


def test_the_composite_model_gives_its_own_vote_with_its_27_features(open_window, model):
    model.sequence = "T1"  # spares the stand-in from outlining a real head
    ui = open_window(lambda name: model, opinions=["composite"])
    ui.drop(SAMPLE_SCAN)
    (line,) = ui.window.findings.votes.opinions.lines
    assert ui.parts.opinions.judgement(line.opinion) is None
    ui.push(line.ask)
    model = registry.load_model("composite")
    own = model.read(ui.parts.library.current.stack).judge_slice(ui.shown.index)
    measured = model.card["measured"]["FLAIR"]["figures"]["balanced_accuracy"]["value"]
    assert line.vote.text().startswith(f"Slice: {percent(own.votes['composite'])}%")
    assert line.accuracy.text().startswith(f"{measured:.0%}")
    ui.push(line.title)
    values = ui.window.findings.opinion.page.findChild(Features).values
    assert (len(values), values) == (27, pytest.approx(own.features))


def test_a_readers_model_ranks_its_classes_and_never_holds_up_the_votes(
    reading, healthy, tmp_path, monkeypatch
):
    slow = Classes()
    write_model(tmp_path / "mine", StoredModel("composite", {"classes": ["other", "glioma", "<b>ms"]}, {}))
    monkeypatch.setattr(registry, "load_model", lambda name: slow)
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "mine"))
    reading.window.commands["model"].trigger()
    reading.drop(healthy, settle=False)
    reading.wait(lambda: "Roe Richard" in reading.corners and reading.votes["hybrid"] == 0.05)
    slow.gate.set()
    reading.settle()
    assert "glioma 70%, <b>ms 20%, other 10%" in reading.words()
    reading.push(reading.window.findings.votes.opinions.lines[0].title)
    assert reading.window.findings.opinion.page.findChild(Shares).isVisible()
    reading.parts.opinions.open_folder(str(tmp_path))
    reading.flush()
    assert "is not a model folder" in reading.words()


def test_weights_are_fetched_only_when_asked_and_that_can_fail_or_be_cancelled(
    open_window, model, flair, monkeypatch
):
    calls = []

    def download(progress):
        calls.append(progress)
        while len(calls) == 1:
            progress(0.25)
            threading.Event().wait(0.005)
        raise ModelError("This computer is offline.")

    monkeypatch.setattr(vgg16_weights, "find", lambda: None)
    monkeypatch.setattr(vgg16_weights, "download", download)
    ui = open_window(lambda name: model, opinions=["vgg16-woa"])
    ui.drop(flair)
    (line,) = ui.window.findings.votes.opinions.lines
    ui.push(line.ask)
    ui.push(line.get)
    assert calls == []
    ui.question().buttons["Download 553 MB"].click()
    ui.wait(lambda: ui.window.status.bar.value() == 25)
    ui.push(ui.window.status.stop)
    ui.push(line.get)
    ui.push(ui.question().buttons["Download 553 MB"])
    assert "This computer is offline." in ui.words()
    assert ui.votes["hybrid"] == 0.05
