"""Builds dist/msviewer, a folder that runs without Python, and an archive of it.

It needs msviewer (not editable) and PyInstaller installed. On Linux, `make app` sees to that.
"""

import os
import platform
import shutil
import sys
import tarfile
from importlib.metadata import version
from pathlib import Path

import PyInstaller.__main__
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

from msviewer.bundled import RESOURCES

HERE = Path(__file__).resolve().parent
BUILD, DIST = HERE.parent / "build" / "app", HERE.parent / "dist"
ICON = RESOURCES / "icons" / "msviewer.svg"


def draw_icon() -> Path:
    """As a PNG, which PyInstaller turns into Windows' and macOS's formats."""
    BUILD.mkdir(parents=True, exist_ok=True)
    reader, picture = QImageReader(str(ICON)), BUILD / "msviewer.png"
    reader.setScaledSize(QSize(512, 512))
    if not reader.read().save(str(picture)):
        sys.exit(f"The icon could not be drawn: {reader.errorString()}")
    return picture


def main() -> None:
    os.environ["MSVIEWER_ICON"] = str(draw_icon())
    places = ["--workpath", str(BUILD), "--distpath", str(DIST)]
    PyInstaller.__main__.run([str(HERE / "msviewer.spec"), "--noconfirm", "--log-level=WARN", *places])
    folder = DIST / "msviewer"
    shutil.copy(HERE.parent / "CREDITS.md", folder / "licences")
    if sys.platform == "linux":
        shutil.copytree(HERE / "linux", folder, dirs_exist_ok=True)
        shutil.copy(ICON, folder)
    name = f"msviewer-{version('msviewer')}-{platform.system()}-{platform.machine()}.tar.gz".lower()
    with tarfile.open(DIST / name, "w:gz", compresslevel=3) as archive:  # the default takes minutes longer
        archive.add(folder, folder.name, filter=_ownerless)
    print(DIST / name)


def _ownerless(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


if __name__ == "__main__":
    main()
