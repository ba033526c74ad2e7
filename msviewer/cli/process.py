"""The start and the end of the program's process. The settings here are not for a caller's own Python."""

import gc
import os
import sys

from msviewer.cli import main
from msviewer.imports import import_nibabel_alone

_READING_COMMANDS = ("classify", "analyze", "compare", "timeline")
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def run() -> None:
    """Run the command line, and end the process."""
    if sys.argv[1:] and sys.argv[1] in _READING_COMMANDS:
        _prepare_to_read()
    try:
        main(prog_name="msviewer")
    finally:
        gc.freeze()  # or Python would go through all of the libraries' objects several times before it ends


def _prepare_to_read() -> None:
    # Slices are shared among the cores already, and OpenBLAS's own threads would spin beside that work.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Most objects come from imports, and stay.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    import_nibabel_alone()
