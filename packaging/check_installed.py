"""Use an installed msviewer as a new user would. check-wheel.sh runs this in an empty folder.

Usage: python check_installed.py CHECKOUT
"""

import json
import os
import subprocess
import sys
from pathlib import Path

from PySide6.QtCore import QTimer

import msviewer
from msviewer.bundled import SAMPLE_SCAN
from msviewer.cli import main
from msviewer.pipeline.cache import Cache
from msviewer.ui import app

_PATIENCE_MS = 300_000


def check_files(checkout: Path) -> None:
    installed = Path(msviewer.__file__).parent
    assert installed.is_relative_to(sys.prefix), f"msviewer was imported from {installed}"
    wanted = [path.relative_to(checkout / "msviewer") for path in (checkout / "msviewer").rglob("*.py")]
    wanted += [path.relative_to(checkout) for path in (checkout / "resources").rglob("*.*")]
    wanted += ["manual" / path.relative_to(checkout) for path in (checkout / "docs").rglob("*.md")]
    missing = [str(path) for path in wanted if path.suffix != ".pyc" and not (installed / path).exists()]
    assert not missing, f"not installed: {', '.join(missing)}"


def check_commands() -> int:
    """Returns how many lesions `analyze` found."""
    subprocess.run(["msviewer", "analyze", SAMPLE_SCAN, "--out", "results"], check=True)
    (folder,) = (path for path in Path("results").iterdir() if path.is_dir())
    written = {path.name for path in folder.iterdir()}
    assert written == {"lesions.nii.gz", "anatomy.nii.gz", "findings.json", "lesions.csv", "report.pdf"}, (
        written
    )
    votes = subprocess.check_output(["msviewer", "classify", SAMPLE_SCAN, "--json"]).splitlines()
    assert "lesion" in {json.loads(line)["verdict"] for line in votes}
    return len(json.loads((folder / "findings.json").read_text())["lesions"])


def lesions_in_the_window() -> int:
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    make_window, counts = app.make_window, []

    def watched(*folders: Path, results: Cache) -> app.MainWindow:
        window = make_window(*folders)  # without the cache, so that the window runs the model itself
        analyst = window.parts.analyst

        def close_when_read() -> None:
            if analyst.findings:
                counts.append(len(analyst.findings.lesions))
                QTimer.singleShot(0, window.close)

        analyst.analysis_changed.connect(close_when_read)
        QTimer.singleShot(_PATIENCE_MS, window.close)
        return window

    app.make_window = watched
    main(["--sample"], standalone_mode=False)
    assert counts, "the window did not analyse the sample"
    return counts[0]


if __name__ == "__main__":
    check_files(Path(sys.argv[1]))
    found, shown = check_commands(), lesions_in_the_window()
    assert found == shown > 0, f"analyze found {found} lesions, and the window {shown}"
    print(f"The installed msviewer finds {found} lesions in the sample, by command and in the window.")
