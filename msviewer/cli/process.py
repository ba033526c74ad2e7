"""The start and the end of the program's process. The settings here are not for a caller's own Python."""

import gc
import os
import sys

from msviewer.cli import main
from msviewer.imports import import_nibabel_alone

_FITTING_COMMANDS = ("train", "evaluate")
_READING_COMMANDS = ("classify", "analyze", "compare", "timeline")
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def run() -> None:
    """Run the command line, and end the process."""
    command = sys.argv[1] if sys.argv[1:] else ""
    if command not in _FITTING_COMMANDS:
        # Slices are shared among the cores already, and OpenBLAS's own threads would spin beside that work.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if command in _READING_COMMANDS:
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)  # most come from imports, and stay
        import_nibabel_alone()
    try:
        main(prog_name="msviewer")
    finally:
        gc.freeze()  # or Python would go through all of the libraries' objects several times before it ends
