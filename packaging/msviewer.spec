# PyInstaller's recipe; build_app.py runs it. It freezes the installed msviewer, not the checkout.
import os
import sys
from importlib.metadata import version
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

sys.path.insert(0, SPECPATH)
import notices

sys.path.remove(SPECPATH)

# Commands, methods and pydicom's decoders are all imported by name.
by_name = [*collect_submodules("msviewer"), *collect_submodules("pydicom.pixels"), "gdcm", "jpeg_ls", "pylibjpeg", "openjpeg"]
data = [*copy_metadata("msviewer"), *copy_metadata("highdicom"), *copy_metadata("pylibjpeg-openjpeg")]
# The keyring finds the system's backend by its entry points; the other two read their own versions.
by_name += collect_submodules("keyring.backends")
data += [*copy_metadata("keyring"), *copy_metadata("pynetdicom"), *copy_metadata("dicomweb-client")]
for package in ("msviewer", "highdicom", "_gdcm"):
    data += collect_data_files(package)

analysis = Analysis(
    [os.path.join(SPECPATH, "entry.py")],
    hiddenimports=by_name,
    datas=data,
    excludes=[*notices.unneeded_modules(), "tkinter", "readline"],  # readline is under the GPL
    hooksconfig={"matplotlib": {"backends": ["Agg", "svg"]}},
)

# Headers and tests; ONNX Runtime for C programs, of which its Python module has a copy; and Qt's bridge to GTK,
# which would mix our libraries with the desktop's.
SPARE_FOLDERS = ("torch/include/", "torch/test/", "torch/bin/", "pydicom/data/test_files/", "nibabel/tests/")
SPARE_LIBRARIES = ("libonnxruntime.so", "libqgtk", "libgtk", "libgdk", "libatk", "libcairo", "libpango", "libpixman")
SPARE_LIBRARIES += ("libthai", "libdatrie")


def is_needed(entry):
    path = Path(entry[0])
    is_spare = path.as_posix().startswith(SPARE_FOLDERS) or path.name.startswith(SPARE_LIBRARIES)
    return path.name == "torch_shm_manager" or not is_spare


binaries, datas = (list(filter(is_needed, entries)) for entries in (analysis.binaries, analysis.datas))
icon = None if sys.platform == "linux" else os.environ["MSVIEWER_ICON"]
modules = PYZ(analysis.pure)


def program(name, console):
    return EXE(modules, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon, upx=False)


# On Windows a program either opens a console or cannot print. On macOS one without a console still prints.
programs = [program("msviewer", console=sys.platform != "darwin")]
if sys.platform == "win32":
    programs.append(program("msviewer-window", console=False))
folder = COLLECT(*programs, binaries, datas, name="msviewer", upx=False)
notices.write(Path(DISTPATH, "msviewer", "licences"), [source for _, source, _ in binaries])
if sys.platform == "darwin":
    # DICOM files often have no ending, so Finder is to offer msviewer for anything, and to prefer it for nothing.
    scans = {
        "CFBundleTypeName": "Scan",
        "CFBundleTypeRole": "Viewer",
        "LSHandlerRank": "Alternate",
        "LSItemContentTypes": ["public.data", "public.folder"],
    }
    BUNDLE(folder, name="msviewer.app", icon=icon, version=version("msviewer"), info_plist={"CFBundleDocumentTypes": [scans]})
