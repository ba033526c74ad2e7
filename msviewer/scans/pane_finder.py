"""Finds the images in a screen capture, by their shape and texture.

A viewer's furniture is flat or thin, and tissue is neither. So flat areas and thin strokes are dropped, and
what is left is cut along its empty rows and columns until each piece is one image. Whether that is a brain
which the models know is for the gate to say. Only NumPy is used, as the window's first image waits for this.
"""

import numpy as np

from msviewer.scans.panes import Box, Capture

_WORKING_PIXELS = 1400  # along the longer side, at most
# Grey levels, of 255.
_ABOVE_AIR = 16
_FLAT_RANGE = 3
_OTHER_GROUND = 10
_SHARP_STEP = 40
# Working pixels.
_FLAT_RUN = 24
_THINNEST = 3
_LEAST_IMAGE = 32
_LARGEST_ICON = 100
_LARGEST_PATCH = 150
# Shapes.
_LONGEST_HEAD = 1.5  # its length over its width
_LONGEST_IMAGE = 2.0
_LEAST_OVAL_FILL = 0.45  # of its box
_LEAST_BLOCK_FILL = 0.3
_MOST_ROUGHNESS = 0.6  # the usual step between neighbours, over the usual distance from the mean
_MOST_OUTSIDE_OVAL = 0.03
_MOST_OF_ONE_GREY = 0.5
_MAIN_PART_SHARE = 0.85
_WAIST = 0.36  # of the profile's peaks on both sides, where two heads touch
_FRAME_SHARE = 0.8  # of a line
_MARGIN = 0.14  # of a head's length, as around a head in a usual field of view
# Which images are judged, and which pictures are captures.
_LEAST_PANE_PIXELS = 64
_LEAST_THUMBNAIL_PIXELS = 44
_THUMBNAIL_SHARE = 0.4  # of the largest image's length
_NEARLY_AS_LONG = 0.75
_LEAST_AIR_SHARE = 0.15  # of a thumbnail
_LEAST_MONTAGE_HEADS = 1.5  # its length over that of its largest head
_LEAST_MONTAGE_SHARE = 0.5  # of the picture's length
_BROADER_THAN_A_HEMISPHERE = 0.6  # of the shorter side of what holds it
_LEAST_PANEL_SHARE = 0.02  # of the picture's area
_LEAST_WRITING_SHARE = 0.001
_LEAST_SCREEN_PIXELS = 600


def find_panes(picture: np.ndarray) -> Capture | None:
    """The images in (row, column) grey values; None for an ordinary picture, which is read whole."""
    rows, columns = picture.shape
    stride = -(-max(rows, columns) // _WORKING_PIXELS)
    grey = _in_256_levels(picture[::stride, ::stride])
    if min(grey.shape) < _LEAST_IMAGE:
        return None
    flat = _flat_along_rows(grey) | _flat_along_rows(grey.T).T
    tissue = _opened((grey > _ABOVE_AIR) & ~flat, _THINNEST, _THINNEST)
    images = _images_in(Box(0, 0, *grey.shape), tissue, grey)
    if not images:
        return None

    # Sizes are set against a clear head if there is one, and not against a photograph on the desktop.
    heads = [box for box in images if box.length >= _LARGEST_PATCH and _is_one_head(box, tissue[box.slices])]
    largest = max(heads or images, key=lambda box: box.length)
    large = [box for box in images if _is_worth_judging(box, largest, grey, stride)]
    if not large or not (_is_montage(large, grey) or _lies_in_a_viewer(largest, grey, flat)):
        return None
    panes = [_with_margin(box, images, grey) for box in _in_reading_order(large)]
    small = [box for box in images if box not in large and _is_thumbnail(box, grey, stride)]

    def in_picture(box: Box) -> Box:
        top, left, bottom, right = (stride * edge for edge in box)
        return Box(top, left, min(bottom, rows), min(right, columns))

    thumbnails = tuple(map(in_picture, _in_reading_order(small)))
    return Capture((rows, columns), tuple(map(in_picture, panes)), thumbnails)


def _in_256_levels(picture: np.ndarray) -> np.ndarray:
    darkest, brightest = float(picture.min()), float(picture.max())
    scale = 255 / (brightest - darkest or 1)
    return ((picture.astype(np.float32) - darkest) * scale).astype(np.uint8)


def _flat_along_rows(grey: np.ndarray) -> np.ndarray:
    """Bands in which each row keeps its grey: panels, and toolbars that are shaded from top to bottom."""
    spread = _running(np.maximum, grey, _FLAT_RUN) - _running(np.minimum, grey, _FLAT_RUN)
    run_starts = spread <= _FLAT_RANGE
    band_starts = _running(np.minimum, run_starts.T, _THINNEST).T
    return _spread_out(band_starts, _THINNEST, _FLAT_RUN)


def _opened(mask: np.ndarray, height: int, width: int) -> np.ndarray:
    """The parts of a mask into which a rectangle fits."""
    fits_across = _running(np.minimum, mask, width)
    fits = _running(np.minimum, fits_across.T, height).T
    return _spread_out(fits, height, width)


def _spread_out(corners: np.ndarray, height: int, width: int) -> np.ndarray:
    """The rectangles whose top left corners are marked."""
    padded = np.pad(corners, ((height - 1, height - 1), (width - 1, width - 1)))
    across = _running(np.maximum, padded, width)
    return _running(np.maximum, across.T, height).T


def _running(extreme: np.ufunc, values: np.ndarray, length: int) -> np.ndarray:
    """The least or greatest of each `length` neighbours in a row. The rows come out `length - 1` shorter."""
    covered = 1
    while covered < length:
        step = min(covered, length - covered)
        values = extreme(values[:, :-step], values[:, step:])
        covered += step
    return values


def _images_in(area: Box, tissue: np.ndarray, grey: np.ndarray) -> list[Box]:
    box = _trimmed(area, tissue)
    if box is None or min(box.height, box.width) < _LEAST_IMAGE / _LONGEST_HEAD or box.length < _LEAST_IMAGE:
        return []
    mask = tissue[box.slices]
    pieces = _cut_at_gaps(box, mask)
    apart = [image for piece in pieces for image in _images_in(piece, tissue, grey)]
    largest_part = max((tissue[image.slices].sum() for image in apart), default=0)
    if _are_whole_heads(apart, min(box.height, box.width)):
        return apart
    # An oval that falls into halves is a brain with a gap between its hemispheres.
    if _is_one_head(box, mask) and largest_part < _MAIN_PART_SHARE * mask.sum():
        return [box] if _looks_like_tissue(grey[box.slices], mask) else []
    if pieces:
        return apart
    touching = [image for piece in _cut_at_waist(box, mask) for image in _images_in(piece, tissue, grey)]
    if len(touching) > 1:
        return touching
    # Such as a head with its neck, or one that fills its pane.
    is_block = box.elongation <= _LONGEST_IMAGE and mask.mean() >= _LEAST_BLOCK_FILL
    return [box] if is_block and _looks_like_tissue(grey[box.slices], mask) else touching


def _trimmed(area: Box, tissue: np.ndarray) -> Box | None:
    mask = tissue[area.slices]
    rows = area.top + np.flatnonzero(mask.any(axis=1))
    columns = area.left + np.flatnonzero(mask.any(axis=0))
    return Box(int(rows[0]), int(columns[0]), int(rows[-1]) + 1, int(columns[-1]) + 1) if rows.size else None


def _is_one_head(box: Box, mask: np.ndarray) -> bool:
    """Whether the mask is an oval that fills its box."""
    if box.elongation > _LONGEST_HEAD or mask.mean() < _LEAST_OVAL_FILL:
        return False
    down = np.linspace(-1, 1, box.height)[:, None]
    across = np.linspace(-1, 1, box.width)
    outside = down**2 + across**2 > 1.1**2
    return bool(outside[mask].mean() < _MOST_OUTSIDE_OVAL)


def _are_whole_heads(images: list[Box], shorter_side: int) -> bool:
    """Whether two of the images are too broad to be parts of one head, in a space with that side."""
    least = _BROADER_THAN_A_HEMISPHERE * shorter_side
    return sum(min(box.height, box.width) > least for box in images) > 1


def _looks_like_tissue(grey: np.ndarray, mask: np.ndarray) -> bool:
    """Text changes from one pixel to the next, and in an icon one grey prevails."""
    values = grey.astype(np.float32)
    if np.abs(np.diff(values)).mean() > _MOST_ROUGHNESS * np.abs(values - values.mean()).mean():
        return False
    if max(grey.shape) > _LARGEST_ICON:
        return True
    counts = np.bincount(grey[mask], minlength=256)
    of_one_grey = np.convolve(counts, np.ones(2 * _FLAT_RANGE + 1)).max()
    return bool(of_one_grey < _MOST_OF_ONE_GREY * counts.sum())


def _cut_at_gaps(box: Box, mask: np.ndarray) -> list[Box]:
    """The pieces between the widest empty bands, which all run one way; none if there is no such band."""
    filled = [np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))]
    gaps = [np.diff(lines) - 1 for lines in filled]
    axis = 0 if gaps[0].max() >= gaps[1].max() else 1
    widest = gaps[axis].max()
    if widest == 0:
        return []
    before_gaps = filled[axis][:-1][gaps[axis] > widest / 2]
    return _cut(box, axis, (before_gaps + 1).tolist())


def _cut_at_waist(box: Box, mask: np.ndarray) -> list[Box]:
    """The two pieces beside the narrowest place, if that is as narrow as where two heads touch."""
    waists = []
    for axis in (0, 1):
        profile = mask.sum(axis=1 - axis)
        peak_before = np.maximum.accumulate(profile)
        peak_after = np.maximum.accumulate(profile[::-1])[::-1]
        narrowness = profile / np.minimum(peak_before, peak_after)
        edge = _LEAST_IMAGE // 2
        narrowness[:edge] = narrowness[-edge:] = 1
        waists.append((narrowness.min(), axis, int(narrowness.argmin())))
    narrowest, axis, place = min(waists)
    return _cut(box, axis, [place]) if narrowest < _WAIST else []


def _cut(box: Box, axis: int, places: list[int]) -> list[Box]:
    """`places` count from the box's own top (axis 0) or left (axis 1)."""
    if axis == 0:
        tops = [box.top + place for place in (0, *places)]
        bottoms = [*tops[1:], box.bottom]
        return [box._replace(top=top, bottom=bottom) for top, bottom in zip(tops, bottoms, strict=True)]
    lefts = [box.left + place for place in (0, *places)]
    rights = [*lefts[1:], box.right]
    return [box._replace(left=left, right=right) for left, right in zip(lefts, rights, strict=True)]


def _is_worth_judging(image: Box, largest: Box, grey: np.ndarray, stride: int) -> bool:
    """Not a thumbnail, nor a small patch without air all around it, as a few icons make."""
    if image.length * stride < _LEAST_PANE_PIXELS or image.length < _THUMBNAIL_SHARE * largest.length:
        return False
    if image.length >= min(_LARGEST_PATCH, _NEARLY_AS_LONG * largest.length):
        return True
    around = grey[_widened(image, _THINNEST).slices]
    rim = np.concatenate([around[0], around[-1], around[:, 0], around[:, -1]])
    return bool(np.mean(rim <= 2 * _ABOVE_AIR) > _FRAME_SHARE)


def _is_thumbnail(image: Box, grey: np.ndarray, stride: int) -> bool:
    """Icons are smaller still, or have no air around them."""
    air_share = np.mean(grey[image.slices] <= _ABOVE_AIR)
    return image.length * stride >= _LEAST_THUMBNAIL_PIXELS and bool(air_share > _LEAST_AIR_SHARE)


def _in_reading_order(boxes: list[Box]) -> list[Box]:
    lines: list[list[Box]] = []
    for box in sorted(boxes):
        if lines and (box.top + box.bottom) / 2 < lines[-1][0].bottom:
            lines[-1].append(box)
        else:
            lines.append([box])
    return [box for line in lines for box in sorted(line, key=lambda box: box.left)]


def _ground(box: Box, grey: np.ndarray) -> int:
    """The grey of the air around a head, from the corners of its box."""
    size = max(2, min(box.height, box.width) // 12)
    ends = np.r_[:size, -size:0]
    return int(np.median(grey[box.slices][np.ix_(ends, ends)]))


def _with_margin(box: Box, images: list[Box], grey: np.ndarray) -> Box:
    """With the air around it, as far as a frame, a panel, or half way to the next image."""
    reach = round(_MARGIN * box.length)
    above, below, before, after = reach, reach, reach, reach
    for other in images:
        rows_between = max(other.top - box.bottom, box.top - other.bottom)
        columns_between = max(other.left - box.right, box.left - other.right)
        if other == box or max(rows_between, columns_between) >= 2 * reach:
            continue
        if rows_between > columns_between and other.top < box.top:
            above = min(above, rows_between // 2)
        elif rows_between > columns_between:
            below = min(below, rows_between // 2)
        elif other.left < box.left:
            before = min(before, columns_between // 2)
        else:
            after = min(after, columns_between // 2)

    ground = _ground(box, grey)
    is_not_air = (grey < ground - _OTHER_GROUND) | (grey > ground + _OTHER_GROUND)
    return _grown(box, Box(above, before, below, after), is_not_air)


def _grown(box: Box, reach: Box, is_not_air: np.ndarray) -> Box:
    """Each side moved out by its `reach`, or as far as the first line that is nearly all something else."""

    def lines_of_air(lines: np.ndarray) -> int:
        frames = np.flatnonzero(lines.mean(axis=1) > _FRAME_SHARE)
        return int(frames[0]) if frames.size else len(lines)

    rows, columns = box.slices
    return Box(
        box.top - lines_of_air(is_not_air[: box.top, columns][::-1][: reach.top]),
        box.left - lines_of_air(is_not_air[rows, : box.left].T[::-1][: reach.left]),
        box.bottom + lines_of_air(is_not_air[box.bottom :, columns][: reach.bottom]),
        box.right + lines_of_air(is_not_air[rows, box.right :].T[: reach.right]),
    )


def _is_montage(images: list[Box], grey: np.ndarray) -> bool:
    """Whether these are several heads, and not the islands that one brain makes on a low or high slice."""
    if _are_whole_heads(images, min(grey.shape)):  # cropped close, as in a journal's figure
        return True
    height = max(box.bottom for box in images) - min(box.top for box in images)
    width = max(box.right for box in images) - min(box.left for box in images)
    longest = max(box.length for box in images)
    return max(height, width) > max(_LEAST_MONTAGE_HEADS * longest, _LEAST_MONTAGE_SHARE * max(grey.shape))


def _lies_in_a_viewer(image: Box, grey: np.ndarray, flat: np.ndarray) -> bool:
    """Whether there is more around an image than air, a scanner's text, and a plain frame or margin."""
    edges = np.zeros(grey.shape, bool)
    edges[:, 1:] = np.abs(np.diff(grey.astype(np.int16))) > _SHARP_STEP
    far = max(grey.shape)
    lighter = grey > _ground(image, grey) + _OTHER_GROUND
    pane = _grown(image, Box(far, far, far, far), lighter)
    outside = np.ones(grey.shape, bool)
    outside[_widened(pane, _THINNEST).slices] = False
    has_panels = np.mean(outside & lighter & flat) > _LEAST_PANEL_SHARE
    if has_panels and np.mean(outside & edges) > _LEAST_WRITING_SHARE:
        return True

    # A black viewer has no panels to be seen, but it has the shape of a screen, and much writing.
    is_screen = far >= max(_LEAST_SCREEN_PIXELS, 1.2 * min(grey.shape), 1.5 * image.length)
    edges[_widened(image, round(_MARGIN * image.length)).slices] = False
    return is_screen and bool(edges.mean() > 3 * _LEAST_WRITING_SHARE)


def _widened(box: Box, pixels: int) -> Box:
    return Box(max(0, box.top - pixels), max(0, box.left - pixels), box.bottom + pixels, box.right + pixels)
