"""Where the files shipped with the program are, and its version."""

from functools import cache
from importlib.resources import files
from pathlib import Path

RESOURCES = Path(str(files("msviewer.resources")))
MODELS = RESOURCES / "models"
SAMPLE_SCAN = RESOURCES / "sample" / "simulated-flair.nii.gz"
TISSUE_MAPS = RESOURCES / "sample" / "tissue-maps.npz"

# An installed program holds the README and docs/ as they lie in a checkout, so that their links work alike.
_PACKAGE = Path(__file__).parent
MANUAL = _PACKAGE / "manual" if (_PACKAGE / "manual").is_dir() else _PACKAGE.parent
FIRST_MANUAL_PAGE = MANUAL / "docs" / "reading.md"


@cache
def program_version() -> str:
    """Such as "0.1.0"."""
    from importlib import metadata  # slow to import, and the window starts without it

    return metadata.version("msviewer")
