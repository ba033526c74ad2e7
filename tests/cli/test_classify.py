import json
import shutil
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from msviewer.cli import main
from msviewer.methods.registry import load_model
from msviewer.scans import open_scans
from msviewer.scans.stack import SliceStack


def run(*arguments, **options):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)


@pytest.fixture
def blank(tmp_path):
    Image.fromarray(np.zeros((200, 200), np.uint8)).save(tmp_path / "blank.png")
    return tmp_path / "blank.png"


def test_json_has_the_models_votes_on_every_slice(shared):
    path = shared / "scans/ms3seg-104670/flair.nii.gz"
    result = run("classify", path, "--json", "--model", "texture")
    lines, stack = list(map(json.loads, result.stdout.splitlines())), SliceStack.of(open_scans(path)[0])
    assert result.exit_code == 0
    assert [line["slice"] for line in lines] == list(range(len(stack)))
    judgement = load_model("texture").read(stack).judge_slice(11)
    assert (lines[11]["source"], lines[11]["verdict"]) == (str(path), judgement.verdict)
    assert lines[11]["votes"] == pytest.approx(judgement.votes)
    assert lines[11]["position_mm"] == pytest.approx(stack.slice_centre_mm(11), abs=0.001)


def test_text_counts_from_one_and_takes_the_readers_word(shared, tmp_path):
    picture = shutil.copy(shared / "t2-slices/cyprus-01/exam1_028.png", tmp_path / "slice.png")
    seen = run("classify", picture, "--model", "texture", "--sequence", "T2").stdout
    assert "read as T2" in seen and "slice 1  " in seen and " seen " in seen
    assert "unsupported" in run("classify", picture, "--model", "texture", "--sequence", "t1").stdout


def test_a_bad_input_is_reported_and_the_rest_go_on(blank, tmp_path):
    (tmp_path / "a.nii.gz").write_bytes(b"not a scan")
    result = run(
        "classify", tmp_path / "a.nii.gz", tmp_path / "gone.png", blank, "--json", "--model", "texture"
    )
    line = json.loads(result.stdout)
    assert result.exit_code == 1
    assert "a.nii.gz" in result.stderr and "gone.png" in result.stderr
    assert (line["verdict"], line["position_mm"]) == ("unsupported", None)
    assert line["reason"] and "votes" not in line


def test_an_unknown_model_or_a_mistyped_command_is_one_sentence(blank):
    assert "neither a folder nor a bundled model" in run("classify", blank, "--model", "nope").stderr
    assert "Did you mean 'classify'" in run("clasify", blank).stderr


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_without_a_display_the_votes_are_printed(blank):
    result = run(blank, env=dict.fromkeys(["DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"]))
    assert "no display" in result.stderr
    assert "unsupported" in result.stdout


def test_paths_open_the_window(monkeypatch, blank):
    opened = []
    app = SimpleNamespace(run=lambda paths: opened.append(paths) or 3)
    monkeypatch.setitem(sys.modules, "msviewer.ui.app", app)
    assert [run(*paths, env={"DISPLAY": ":0"}).exit_code for paths in ([], [blank, "b"])] == [3, 3]
    assert opened == [[], [str(blank), "b"]]


def test_the_commands_import_nothing_heavy_until_they_run():
    script = "import sys, msviewer.cli as c; c.main(['--help'], standalone_mode=False); print(*sys.modules)"
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"torch", "sklearn", "PySide6", "matplotlib"} & set(output.split())
