"""Look-up tables, as 256 colours in the form that a `QImage` takes."""

from functools import cache

from PySide6.QtGui import qRgb, qRgba

from msviewer.anatomy.structures import Structure

# Red, green, blue and opacity. Orange and yellow are kept for lesions, and white matter is left nearly bare.
ANATOMY = {
    Structure.WHITE_MATTER: (225, 225, 235, 14),
    Structure.CORTEX: (70, 200, 130, 70),
    Structure.LATERAL_VENTRICLES: (60, 130, 255, 125),
    Structure.CEREBELLUM: (215, 110, 220, 80),
    Structure.BRAINSTEM: (130, 100, 255, 100),
    Structure.DEEP_GREY_MATTER: (240, 90, 110, 85),
    Structure.CORPUS_CALLOSUM: (170, 220, 60, 85),
    Structure.CHOROID_PLEXUS: (255, 170, 210, 130),
    Structure.MIDLINE_VENTRICLES: (40, 230, 235, 125),
    Structure.CSF: (110, 150, 190, 70),
}


@cache
def viridis() -> list[int]:
    import pyqtgraph as pg  # would delay the first image

    table = pg.colormap.get("viridis").getLookupTable(nPts=256, alpha=False)
    return [qRgb(*colour) for colour in table.tolist()]


@cache
def fading_viridis() -> list[int]:
    """For a map against normal white matter: it fades in over the quarter about its middle."""
    opacities = (min(max(4 * (entry - 96), 0), 255) for entry in range(256))
    return [colour & 0xFFFFFF | opacity << 24 for colour, opacity in zip(viridis(), opacities, strict=True)]


def overlay_table(fading: bool) -> list[int]:
    return fading_viridis() if fading else viridis()


@cache
def anatomy_table() -> list[int]:
    table = [0] * 256
    for structure, colour in ANATOMY.items():
        table[structure] = qRgba(*colour)
    return table
