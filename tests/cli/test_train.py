import json
import re

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from msviewer.classifiers.wide import LEARNERS
from msviewer.cli import main
from msviewer.cli.train import CLASSIFIERS
from tests.training.pictures import grainy, write_classes
from tests.writers import write_dicom_series

ODD_NAME = "b&w $^$ 中"


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="module")
def classes(tmp_path_factory):
    return write_classes(tmp_path_factory.mktemp("classes"), {"fine": 0.5, ODD_NAME: 1.2, "coarse": 3})


@pytest.mark.parametrize("options", [["texture"], ["composite", "--hidden", "4", "--keep", "20"]])
def test_a_trained_model_names_new_pictures_and_refuses_foreign_ones(classes, tmp_path, options):
    result = run("train", classes, "--out", tmp_path / "model", "--folds", 2, "--method", *options)
    assert result.exit_code == 0 and "by image" in result.stdout
    assert str(classes) not in (tmp_path / "model" / "model.json").read_text()
    stripes = np.tile(np.repeat(np.uint8([0, 255]), 12), (96, 4))
    for number, pixels in enumerate([grainy(0.5, 998), grainy(3, 999), stripes]):
        Image.fromarray(pixels).save(tmp_path / f"{number}.png")
    output = run("classify", *sorted(tmp_path.glob("*.png")), "--model", tmp_path / "model", "--json").stdout
    lines = list(map(json.loads, output.splitlines()))
    assert [line["verdict"] for line in lines] == ["fine", "coarse", "unsupported"]
    assert set(lines[0]["votes"]) == {"fine", ODD_NAME, "coarse"}
    assert sum(lines[0]["votes"].values()) == pytest.approx(1)


@pytest.mark.parametrize(
    ("options", "captions"),
    [
        (["texture"], ["ANOVA", "memberships", "Test RMSE", "kappa"]),
        (["composite", "--hidden", "2"], ["Wilcoxon", "number of features", "Time for each stage"]),
    ],
)
def test_evaluate_writes_json_and_a_page_that_needs_nothing_else(classes, tmp_path, options, captions):
    arguments = ("evaluate", classes, "--out", tmp_path, "--folds", 2, "--repeats", 2, "--method", *options)
    assert run(*arguments).exit_code == 0
    results = json.loads((tmp_path / "evaluation.json").read_text())
    assert (results["split"], len(results["folds"]), np.sum(results["confusion"])) == ("by image", 4, 36)
    assert results["figures"]["auc"]["value"] > 0.85 > results["controls"]["shuffled_labels"]["auc"]["value"]
    page = (tmp_path / "evaluation.html").read_text("utf-8")
    assert all(
        word in page for word in ["Confusion", "ROC", "Calibration", "Training error", "b&amp;w", *captions]
    )
    assert set(re.findall(r'(?:src|href)="(\w+)', page)) == {"data"}
    assert "already holds" in run(*arguments).stderr


def test_as_published_sets_the_papers_protocol_beside_its_figures_and_ours(classes, tmp_path, monkeypatch):
    monkeypatch.setattr("msviewer.training.experiments.composite.RESTARTS", 2)
    monkeypatch.setattr("msviewer.training.experiments.composite._KEPT_COUNTS", (3,))
    options = ("--method", "composite", "--hidden", 2, "--folds", 2, "--repeats", 1, "--as-published")
    printed = run("evaluate", classes, "--out", tmp_path, *options).stdout
    results = json.loads((tmp_path / "evaluation.json").read_text())
    published = results["as_published"]
    assert [len(each["networks"]["26"]["trials"]) for each in (results["studies"], published["studies"])] == [
        2,
        5,
    ]
    assert re.search(r"25\+10 units: accuracy \(%\) +97\.81 +Table 3 +\d+\.\d \(.*\) +\d+\.\d \(", printed)
    for text in (" ".join(printed.split()), (tmp_path / "evaluation.html").read_text("utf-8")):
        assert all(words in text for words in ("The data differ", "What leaks", "the last column leaks too"))


def test_the_lesion_method_has_no_paper(classes, tmp_path):
    result = run("evaluate", classes, "--out", tmp_path, "--method", "lesion", "--as-published")
    assert result.exit_code == 2 and "for the papers' methods" in result.stderr


def test_mistakes_are_refused_before_any_work(classes, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for out, options, message in [
        (tmp_path, ["--overwrite"], "other files than a model"),
        (classes / "model", [], "inside DATA"),
        (tmp_path / "new", ["--keep", "3"], "not an option of texture"),
        (tmp_path / "new", ["--class", "fine"], "NAME=FOLDER"),
        (tmp_path / "new", ["--tolerance", "nan"], "from 0 to 1"),
    ]:
        result = run("train", classes, "--method", "texture", "--out", out, *options)
        assert result.exit_code and message in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_every_classifier_is_offered():
    assert set(CLASSIFIERS) == set(LEARNERS)


def test_a_model_of_classes_judges_only_the_modality_that_it_learnt_from(classes, tmp_path):
    def write(folder, modality, grain, seed):
        tags = {"Modality": modality, "PatientID": str(seed), "PatientName": str(seed)}
        write_dicom_series(tmp_path / folder, grainy(grain, seed)[..., None], np.eye(4), **tags)

    for seed in range(4):
        write(f"ct/fine/{seed}", "CT", 0.5, seed)
        write(f"ct/coarse/{seed}", "CT", 3, 10 + seed)
    for modality in ("MR", "CT"):
        write(f"new/{modality}", modality, 0.5, 998)
    for data, known, foreign in ((classes, "MR", "CT"), (tmp_path / "ct", "CT", "MR")):
        model = tmp_path / f"model-{known}"
        result = run("train", data, "--out", model, "--folds", 2, "--method", "texture")
        assert result.exit_code == 0, result.output
        judged, refused = (
            json.loads(run("classify", tmp_path / "new" / each, "--model", model, "--json").stdout)
            for each in (known, foreign)
        )
        assert (judged["verdict"], refused["verdict"]) == ("fine", "unsupported")
        assert f"trained on {known} only" in refused["reason"]
