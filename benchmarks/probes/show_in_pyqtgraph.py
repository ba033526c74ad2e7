"""The least that shows the middle slice of a NIfTI file. It ends when that is painted."""

import os
import sys

import nibabel
import pyqtgraph as pg
from PySide6.QtCore import QTimer


class View(pg.GraphicsLayoutWidget):
    def paintEvent(self, event):
        super().paintEvent(event)
        QTimer.singleShot(0, lambda: os._exit(0))


application = pg.mkQApp()
voxels = nibabel.load(sys.argv[1]).get_fdata()
view = View(size=(1500, 940))
view.addViewBox(lockAspect=True).addItem(pg.ImageItem(voxels[..., voxels.shape[2] // 2]))
view.show()
application.exec()
