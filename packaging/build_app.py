"""Builds dist/msviewer, a folder that runs without Python (dist/msviewer.app on macOS), and an archive of it.

It needs msviewer (not editable) and PyInstaller installed. On Linux, `make app` sees to that.
"""

import os
import platform
import shutil
import subprocess
import sys
import tarfile
from importlib.metadata import version
from pathlib import Path

import packed_libraries
import PyInstaller.__main__
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

from msviewer.bundled import RESOURCES

HERE = Path(__file__).resolve().parent
BUILD, DIST = HERE.parent / "build" / "app", HERE.parent / "dist"
FOLDER = DIST / "msviewer"
ICON = RESOURCES / "icons" / "msviewer.svg"


def draw_icon() -> Path:
    """As a PNG, which PyInstaller turns into Windows' and macOS's formats."""
    BUILD.mkdir(parents=True, exist_ok=True)
    reader, picture = QImageReader(str(ICON)), BUILD / "msviewer.png"
    reader.setScaledSize(QSize(512, 512))
    if not reader.read().save(str(picture)):
        sys.exit(f"The icon could not be drawn: {reader.errorString()}")
    return picture


def finish_for_linux(name: str) -> Path:
    """Returns the archive, as the next two do."""
    if platform.machine() == "x86_64":
        packed_libraries.pack(FOLDER / "_internal")
    shutil.copytree(HERE / "linux", FOLDER, dirs_exist_ok=True)
    shutil.copy(ICON, FOLDER)
    path = DIST / f"{name}.tar.gz"
    with tarfile.open(path, "w:gz", compresslevel=3) as archive:  # the default takes minutes longer
        archive.add(FOLDER, FOLDER.name, filter=_ownerless)
    return path


def finish_for_windows(name: str) -> Path:
    return Path(shutil.make_archive(str(DIST / name), "zip", DIST, FOLDER.name))


def finish_for_macos(name: str) -> Path:
    """The licences lie beside the bundle, since adding them would break its signature."""
    path = DIST / f"{name}.tar.gz"
    subprocess.run(["tar", "-czf", path, "-C", DIST, "msviewer.app", "-C", FOLDER, "licences"], check=True)
    return path


def main() -> None:
    os.environ["MSVIEWER_ICON"] = str(draw_icon())
    places = ["--workpath", str(BUILD), "--distpath", str(DIST)]
    PyInstaller.__main__.run([str(HERE / "msviewer.spec"), "--noconfirm", "--log-level=WARN", *places])
    shutil.copy(HERE.parent / "CREDITS.md", FOLDER / "licences")
    finish = {"win32": finish_for_windows, "darwin": finish_for_macos}.get(sys.platform, finish_for_linux)
    print(finish(f"msviewer-{version('msviewer')}-{platform.system()}-{platform.machine()}".lower()))


def _ownerless(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


if __name__ == "__main__":
    main()
