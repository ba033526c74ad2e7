"""Where the files shipped with the program are."""

from importlib.resources import files
from pathlib import Path

RESOURCES = Path(str(files("msviewer.resources")))
MODELS = RESOURCES / "models"
SAMPLE_SCAN = RESOURCES / "sample" / "simulated-flair.nii.gz"
