"""Which libraries belong in the application, and their licences."""

import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

_NOTICE = re.compile(r"licen[cs]e|copying|copyright|notice", re.IGNORECASE)
_COMMON_LICENCES = Path("/usr/share/common-licenses")
_PREFACE = """msviewer contains the software below. Each one's licence is in the folder of its name.
The launcher is PyInstaller's, under the GPL with an exception that allows any use.

Qt and PySide6 are used unchanged under the LGPL, version 3. They are shared libraries in _internal/, which
you may replace. Their source is at https://download.qt.io/official_releases/.
The source of the system's libraries is in the distribution's source packages of the versions given.
"""


def needed() -> dict[str, metadata.Distribution]:
    """msviewer and all that it requires, by name."""
    found: dict[str, metadata.Distribution] = {}
    waiting, seen = [Requirement("msviewer")], set()
    while waiting:
        if (wanted := waiting.pop()) not in seen:
            seen.add(wanted)
            package = found[canonicalize_name(wanted.name)] = metadata.distribution(wanted.name)
            for each in map(Requirement, package.requires or ()):
                extras = wanted.extras or {""}
                if not each.marker or any(each.marker.evaluate({"extra": extra}) for extra in extras):
                    waiting.append(each)
    return found


def unneeded_modules() -> list[str]:
    """What is installed but not required. Libraries import such things if they can, which freezes them."""
    kept = {*needed(), "pyinstaller"}
    return [
        module
        for module, packages in metadata.packages_distributions().items()
        if module.isidentifier() and not kept & set(map(canonicalize_name, packages))
    ]


def write(folder: Path, binaries: Iterable[str]) -> None:
    """Fill `folder` with the licences of the Python packages, of Python, and of the system's `binaries`."""
    lines = []
    for name, package in sorted((needed() | {"pyinstaller": metadata.distribution("pyinstaller")}).items()):
        terms = package.metadata.get("License-Expression")
        lines.append(f"{name} {package.version}" + (f": {terms}" if terms else ""))
        for file in package.files or ():
            is_notice = _NOTICE.search(file.name) or "licenses" in file.parts
            if file.name == "METADATA" or (is_notice and file.suffix not in (".py", ".pyc", ".h")):
                _copy(Path(file.locate()), folder / name / "-".join(file.parts[1:] or file.parts))
    lines.append(f"python {sys.version.split()[0]}: PSF-2.0")
    for place in (sysconfig.get_path("stdlib"), sys.base_prefix):
        _copy(Path(place, "LICENSE.txt"), folder / "python" / "LICENSE.txt")
    for package, version in _debian_packages(binaries):
        lines.append(f"system/{package} {version}")
        _copy(Path("/usr/share/doc", package, "copyright"), folder / "system" / package / "copyright")
    if _COMMON_LICENCES.is_dir():  # the full texts to which Qt's and Debian's notices refer
        shutil.copytree(_COMMON_LICENCES, folder / "common")
    (folder / "README.txt").write_text("\n".join([_PREFACE, *lines, ""]), encoding="utf-8")


def _debian_packages(binaries: Iterable[str]) -> list[list[str]]:
    """The name and version of each package that one of `binaries` came from."""
    names = {Path(path).resolve().name for path in binaries if path.startswith(("/lib", "/usr/lib"))}
    if not (names and shutil.which("dpkg-query")):
        return []
    search = ["dpkg-query", "--search", *(f"*/{name}" for name in names)]
    owners = subprocess.run(search, capture_output=True, text=True).stdout.splitlines()
    show = ["dpkg-query", "--show", "--showformat=${Package} ${Version}\n"]
    listed = subprocess.check_output([*show, *{line.split(":")[0] for line in owners}], text=True)
    return [line.split() for line in listed.splitlines()]


def _copy(source: Path, target: Path) -> None:
    if source.is_file():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
