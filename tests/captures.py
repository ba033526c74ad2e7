"""Screen captures of an imaginary viewer, drawn around given slices."""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

# The colours of panels, of their text, and of the lines between panes.
THEMES = {
    "light": ((236, 236, 236), (20, 20, 20), (255, 255, 255)),
    "dark": ((43, 45, 50), (210, 210, 210), (110, 110, 110)),
    "blue": ((22, 48, 92), (150, 200, 255), (60, 140, 220)),
    "black": ((0, 0, 0), (190, 190, 190), (0, 0, 0)),
}
_OVERLAY = (220, 220, 220)
_TOOLBAR, _STATUS, _STRIP, _REPORT = 76, 24, 120, 260


def toy_slice(seed=0, lesion=False):
    """A (128, 128) uint8 oval of mottled tissue, under 200 but for the lesion."""
    down, across = np.ogrid[-64:64, -64:64]
    mottle = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(128, 128)), 1.5)
    tissue = np.clip(110 + 20 * mottle / mottle.std(), 40, 180)
    if lesion:
        tissue[44:52, 74:82] = 250
    return (tissue * ((down / 52) ** 2 + (across / 42) ** 2 < 1)).astype(np.uint8)


def capture(
    slices, grid=(1, 1), theme="dark", size=(1366, 768), thumbnails=0, report=False, lines=False, jpeg=0
):
    """The picture, and the (top, left, bottom, right) of each of the uint8 `slices` in it."""
    panel, ink, border = THEMES[theme]
    picture = Image.new("RGB", size, panel)
    draw = ImageDraw.Draw(picture)
    _toolbar(draw, size, panel, ink)
    for place in range(thumbnails):
        top = _TOOLBAR + 6 + 116 * place
        picture.paste(Image.fromarray(slices[place % len(slices)]).resize((96, 96)), (12, top))
        draw.text((12, top + 98), f"{place + 2}: t2_tirm_tra", ink)
    right = size[0] - _REPORT * report
    for line in range(30 * report):
        draw.text((right + 8, _TOOLBAR + 14 * line), "Several foci in the white matter, as before; no", ink)

    left = _STRIP if thumbnails else 4
    width, height = (right - left) // grid[1], (size[1] - _TOOLBAR - _STATUS) // grid[0]
    boxes = []
    for place, pixels in enumerate(slices):
        pane, (top, start, bottom, end) = _pane(pixels, width, height, border, lines)
        x, y = left + place % grid[1] * width, _TOOLBAR + place // grid[1] * height
        picture.paste(pane, (x, y))
        boxes.append((y + top, x + start, y + bottom, x + end))
    if jpeg:
        stream = io.BytesIO()
        picture.save(stream, "JPEG", quality=jpeg)
        picture = Image.open(stream).convert("RGB")
    return picture, boxes


def _toolbar(draw, size, panel, ink):
    for y in range(24, _TOOLBAR):
        draw.line((0, y, size[0], y), tuple(round(value * (1 - y / 400)) for value in panel))
    draw.text((8, 5), "File   Edit   View   Tools   Help        DOE^JANE  1970-01-01  MRI BRAIN", ink)
    draw.text((8, size[1] - 18), "Ready      Lossless      2 studies", ink)
    random = np.random.default_rng(0)
    for x in range(8, size[0] * 2 // 3, 44):
        shape = draw.ellipse if x % 3 else draw.rectangle
        shape((x, 32, x + 32, 64), tuple(random.integers(40, 255, 3).tolist()), ink, 2)


def _pane(pixels, width, height, border, lines):
    pane = Image.new("RGB", (width, height))
    scale = min(height / pixels.shape[0], width / pixels.shape[1])
    shown = Image.fromarray(pixels).resize(
        (int(pixels.shape[1] * scale), int(pixels.shape[0] * scale)), Image.Resampling.BICUBIC
    )
    left, top = (width - shown.width) // 2, (height - shown.height) // 2
    pane.paste(shown, (left, top))
    draw = ImageDraw.Draw(pane)
    font = ImageFont.load_default(max(9, min(16, height // 28)))
    draw.text((5, 4), "DOE^JANE\nID 4711\n1970-01-01", _OVERLAY, font)
    draw.text((width - 5, 4), "General Hospital\n1.5 T", (220, 220, 0), font, "ra", align="right")
    draw.text((5, height - 4), "Im 14/24\nW 900 L 450", _OVERLAY, font, "ld")
    draw.text((5, height // 2), "R", _OVERLAY, font)
    draw.line((width - 8, height // 3, width - 8, height * 2 // 3), _OVERLAY)
    for y in np.linspace(height // 3, height * 2 // 3, 6):
        draw.line((width - 14, y, width - 8, y), _OVERLAY)
    if lines:
        draw.line((0, height // 2, width, height // 2), (0, 160, 0))
        draw.line((width // 2, 0, width // 2, height), (0, 160, 0))
    draw.rectangle((0, 0, width - 1, height - 1), outline=border, width=2)
    return pane, (top, left, top + shown.height, left + shown.width)
