"""Look-up tables, as (entry, channel) uint8."""

from functools import cache

import numpy as np
import pyqtgraph as pg

from msviewer.lesions.findings import Region

ANATOMY = {
    Region.CEREBRUM: ("White and deep grey matter", (235, 220, 170, 36)),
    Region.CORTEX: ("Cortex", (70, 200, 130, 80)),
    Region.VENTRICLES: ("Ventricles", (70, 150, 255, 120)),
    Region.INFRATENTORIAL: ("Infratentorial", (215, 110, 220, 80)),
}


@cache
def viridis() -> np.ndarray:
    return pg.colormap.get("viridis").getLookupTable(nPts=256, alpha=False)


@cache
def anatomy_table() -> np.ndarray:
    table = np.zeros((256, 4), np.uint8)
    for region, (_, colour) in ANATOMY.items():
        table[region] = colour
    return table


@cache
def inverted_grey() -> np.ndarray:
    return np.arange(255, -1, -1, dtype=np.uint8)[:, None]
