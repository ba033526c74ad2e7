"""Where the self-contained application starts."""

import multiprocessing
import warnings

import packed_libraries

# Nothing slow may come before this: the pixel decoder's process branches off when `msviewer` is imported.
from msviewer.cli.process import run

# nibabel blames this on the importer, which here is PyInstaller's, and so escapes the readers' filter.
warnings.filterwarnings("ignore", "The DICOM readers are highly experimental")
packed_libraries.unpack_when_imported()
multiprocessing.freeze_support()  # where the processes of `analyze --jobs` branch off
run()
