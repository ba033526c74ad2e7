"""What the window has imported by the time that it first shows something."""

import subprocess
import sys

from msviewer.worklist.adding import add_paths
from msviewer.worklist.index import Worklist

_START = """
import os, pathlib, sys
import platformdirs
from msviewer import cli

home = pathlib.Path(sys.argv.pop(1))
platformdirs.user_data_path = platformdirs.user_config_path = lambda *_: home
paths = sys.argv[1:]
run = cli.import_window(for_scans=bool(paths))
from msviewer.ui.state.opening.editors import Editors
from msviewer.ui.state.worklist.study_list import StudyList

def tell(*_):
    print(*sys.modules, flush=True)
    os._exit(0)

Editors._open = StudyList.reload = tell  # the first work after the first image, and after the first rows
run(paths)
"""
_SLOW = {
    *("torch", "sklearn", "highdicom", "SimpleITK", "onnxruntime", "pydicom", "pyqtgraph", "matplotlib"),
    *("skimage", "pywt", "scipy.ndimage", "scipy.special", "scipy.linalg", "scipy.sparse"),
    *("msviewer.pacs", "msviewer.export", "msviewer.training", "msviewer.review.state"),
}


def imported_at_start(home, *paths):
    command = [sys.executable, "-c", _START, home, *paths]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert "msviewer.ui.window" in result.stdout, result.stderr
    return set(result.stdout.split())


def test_the_first_image_waits_for_no_large_library(flair, tmp_path):
    assert not imported_at_start(tmp_path, flair) & _SLOW


def test_the_worklist_waits_for_no_reader_of_scans(flair, tmp_path):
    add_paths(Worklist(tmp_path), [str(flair)])
    assert not imported_at_start(tmp_path) & {"nibabel", "scipy", *_SLOW}
