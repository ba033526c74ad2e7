"""Use the application in dist/ for one job of each library that it holds, since freezing can leave any out.

Usage, with the development environment: python packaging/check_app.py [FLAIR.nii.gz]
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path

import nibabel
import numpy as np
import pydicom
from pydicom import uid

CHECKOUT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(CHECKOUT))

from msviewer.bundled import SAMPLE_SCAN  # noqa: E402
from tests.training.pictures import write_classes  # noqa: E402
from tests.writers import write_dicom_series  # noqa: E402

FOLDER = CHECKOUT / "dist" / "msviewer"
PROGRAM = (
    CHECKOUT / "dist/msviewer.app/Contents/MacOS/msviewer"
    if sys.platform == "darwin"
    else FOLDER / "msviewer"
)
_MOST_MB = 900
_PATIENCE_SECONDS = 300
_USER_FOLDERS = (
    "HOME",
    "XDG_CACHE_HOME",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "WIN_PD_OVERRIDE_APPDATA",
    "WIN_PD_OVERRIDE_LOCAL_APPDATA",
)


def run(line: str) -> None:
    print(f"msviewer {line}", flush=True)
    subprocess.run([PROGRAM, *line.split()], check=True)


def check_window(scan: Path) -> None:
    """It has read the scan once the cache holds an answer."""
    window = subprocess.Popen([PROGRAM, scan], env={"QT_QPA_PLATFORM": "offscreen", **os.environ})
    try:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not any(Path("home").rglob("*.answers")):
            assert window.poll() is None and time.monotonic() < deadline, "the window did not read the scan"
            time.sleep(0.5)
    finally:
        window.kill()
        window.wait()
    assert not any(Path("home").rglob("*.log")), "the window logged a fault"


def check_reading(scan: Path) -> None:
    """Two visits, one of them compressed, which takes the decoder's own process."""
    image = nibabel.load(scan)
    voxels = np.asarray(image.dataobj)
    write_dicom_series("visits/prior", voxels, image.affine, StudyDate="20230131")
    for path in write_dicom_series("visits/current", voxels, image.affine):
        dataset = pydicom.dcmread(path)
        dataset.compress(uid.JPEG2000Lossless)
        dataset.save_as(path)
    run("analyze visits --jobs 2 --dicom --no-cache --out results")
    findings = [json.loads(path.read_bytes()) for path in Path("results").glob("*/findings.json")]
    first, second = (len(each["lesions"]) for each in findings)
    assert first == second > 0, f"the same scan has {first} and {second} lesions"
    run("compare visits/prior visits/current --out changes")
    run("worklist add visits")


def check_archive() -> None:
    """Its own listener is the archive."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    run(f"pacs add own --host 127.0.0.1 --port {port} --aet MSVIEWER")
    command = [PROGRAM, "pacs", "listen", "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as listener:
        try:
            assert b"Listening" in listener.stdout.readline()
            run("pacs echo own")
        finally:
            listener.kill()


def check_training() -> None:
    """scikit-learn and matplotlib, and then torch."""
    write_classes(Path("classes"), {"fine": 0.5, "coarse": 3})
    run("evaluate classes --method texture --folds 2 --out figures")
    sample = nibabel.load(SAMPLE_SCAN)
    rows = ["subject,flair,lesions"]
    for first in (18, 23, 28):
        slab = sample.slicer[16:176, 30:220, first : first + 5]
        bright = np.zeros(slab.shape, np.uint8)
        bright[35:-35, 30:-35] = np.asarray(slab.dataobj)[35:-35, 30:-35] > 160
        nibabel.save(slab, f"{first}.nii")
        nibabel.save(nibabel.Nifti1Image(bright, slab.affine), f"{first}-mask.nii")
        rows.append(f"p{first},{first}.nii,{first}-mask.nii")
    Path("scans.csv").write_text("\n".join(rows), encoding="utf-8")
    run("train scans.csv --method lesion --steps 2 --out model")
    run("classify 23.nii --model model")


def check_size() -> None:
    size_mb = sum(path.lstat().st_size for path in FOLDER.rglob("*")) / 1e6
    print(f"The application takes {size_mb:.0f} MB.")
    assert size_mb < _MOST_MB


def main() -> None:
    scan = Path(sys.argv[1]).resolve() if sys.argv[1:] else SAMPLE_SCAN
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch, chdir(scratch):
        Path("home").mkdir()
        os.environ.update(dict.fromkeys(_USER_FOLDERS, str(Path(scratch, "home"))))
        check_window(scan)
        check_reading(scan)
        check_archive()
        check_training()
    check_size()


if __name__ == "__main__":
    main()
