"""What earlier releases stored. The files in `version_1` were written by 0.1.0, and are never made anew."""

import json
import shutil
from pathlib import Path

from msviewer.features.overlays import Overlay
from msviewer.imaging.enhance import Enhancement, Mode
from msviewer.methods import vgg16_weights
from msviewer.ui.settings import Settings
from msviewer.ui.state.modes import Layout
from msviewer.ui.state.viewing.display import Display

VERSION_1 = Path(__file__).with_name("version_1")


def test_settings_recent_paths_and_model_paths_of_version_1_open_whole(
    open_window, model, flair, tmp_path, monkeypatch
):
    for folder in ("data", "settings"):
        shutil.copytree(VERSION_1, tmp_path / folder)
    weights = []
    monkeypatch.setattr(vgg16_weights, "use_folder", weights.append)
    ui = open_window(lambda name: model)
    ui.drop(flair)
    assert ui.parts.display.value == Display(
        Enhancement(Mode.CLAHE, clip_limit=4.5, tile_size=48, gamma=1.2, median_size=5),
        side_by_side=True,
        overlay=Overlay("entropy", window=9, angle=45, level=2, direction="vertical"),
        opacity=0.35,
    )
    assert ui.parts.layout.value is Layout.PLANES
    assert "Patient details hidden" in ui.corners
    assert (ui.window.scan_list.isVisible(), ui.window.workspace.side_widths) == (False, [190, 430])
    assert ui.parts.recent.items()[1:] == [["/scans/Müller"], ["/scans/a.nii.gz", "/scans/b.nii.gz"]]
    assert ([each.title for each in ui.parts.opinions.all], weights) == (["site"], [Path("/models/vgg16")])


def test_settings_of_version_1_lose_nothing_when_written_again(tmp_path):
    Settings.read(VERSION_1 / "settings.json").write(tmp_path / "settings.json")
    written, frozen = (json.loads((each / "settings.json").read_text()) for each in (tmp_path, VERSION_1))
    assert written == frozen | {"reader": "", "guided": False}
