import os
from pathlib import Path

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if os.name == "nt":  # where the offscreen platform finds no font by itself
    os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["SYSTEMROOT"], "Fonts")))


@pytest.fixture(scope="session")
def shared():
    """The folder of public scans beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the public scans in ../shared are absent")
    return folder


@pytest.fixture(autouse=True)
def own_folders(tmp_path_factory, monkeypatch):
    """No test reads or writes the user's own reviews, cache and settings."""
    home = tmp_path_factory.mktemp("user")
    for kind in ("data", "cache", "config"):
        monkeypatch.setattr(
            f"platformdirs.user_{kind}_path", lambda *_, kind=kind, **__: home / kind / "msviewer"
        )
    return home
