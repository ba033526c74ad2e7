"""A NIfTI file in napari. It ends when the events that follow the showing are done."""

import os
import sys

import napari
import nibabel
from PySide6.QtCore import QTimer

napari.imshow(nibabel.load(sys.argv[1]).get_fdata().T)
QTimer.singleShot(0, lambda: os._exit(0))
napari.run()
