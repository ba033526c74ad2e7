"""The stored pixels of a DICOM file, as grey values."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import islice
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from pydicom import uid
from pydicom.encaps import encapsulate, generate_frames
from pydicom.pixels import apply_color_lut, apply_modality_lut, get_decoder

from msviewer.scans.dicom import decoder
from msviewer.scans.dicom.encoding import StoredImage, frame_bytes
from msviewer.scans.dicom.source import SourceImage, opened
from msviewer.scans.failures import ScanError, cut_short, reading
from msviewer.scans.values import luminance

DAMAGED_PIXELS = "its pixels cannot be decoded"


class GreyFrame(NamedTuple):
    """One frame's pixels.

    Attributes:
        values: (row, column), before rescale.
        padding: (row, column) bool, the pixels that are no part of the image; None if all are.
        cells: of JPEG 2000, `values` with their unused bits where any is set, as release 0.1.0 read them.
    """

    values: np.ndarray
    coloured: bool = False
    padding: np.ndarray | None = None
    cells: np.ndarray | None = None


def grey_frames(image: StoredImage, wanted: list[int]) -> Iterator[GreyFrame]:
    """The frames at the sorted indices `wanted`. To be run under `reading`."""
    if image.damage:
        raise ScanError(image.damage)
    has_palette = image.options["photometric_interpretation"] == "PALETTE COLOR"
    dataset = SourceImage(image.file, "", "").header() if has_palette or image.has_lookup_table else None
    with _stream_of(image) as stream:
        for cells in (_decompressed if image.is_encapsulated else _uncompressed)(image, stream, wanted):
            if cells.shape[:2] != (image.options["rows"], image.options["columns"]):
                raise ScanError(f"{image.file.label} is damaged: {DAMAGED_PIXELS}.")
            stored = _stored_bits(cells, image)
            padding = None if image.padding is None else _padding(cells, stored, *image.padding)
            if dataset is not None:
                stored = (apply_color_lut if has_palette else apply_modality_lut)(stored, dataset)
            grey, coloured = luminance(stored[..., :3]) if stored.ndim == 3 else (stored, False)
            is_plain_j2k = (
                image.syntax in uid.JPEG2000TransferSyntaxes and dataset is None and cells.ndim == 2
            )
            had_overlay = is_plain_j2k and not np.array_equal(cells, stored)
            yield GreyFrame(grey, coloured, padding, cells if had_overlay else None)


@contextmanager
def _stream_of(image: StoredImage) -> Iterator[BinaryIO]:
    """What the place of its pixels refers to."""
    if image.is_packed:
        with opened(image.file) as body:
            yield body.stream
    else:
        with image.file.open() as stream:
            yield stream


def _stored_bits(cells: np.ndarray, image: StoredImage) -> np.ndarray:
    """The values without the unused bits of their cells, in which old scanners draw overlays."""
    unused = 8 * cells.dtype.itemsize - image.options["bits_stored"]
    if unused <= 0 or cells.dtype.kind == "f":
        return cells
    below = image.high_bit + 1 - image.options["bits_stored"]
    # More files state a wrong high bit than really shift their values, so the empty low bits must show it.
    if 0 < below <= unused and not (cells & (2**below - 1)).any():
        cells = cells >> below
    return (cells << unused) >> unused


def _padding(cells: np.ndarray, stored: np.ndarray, lowest: float, highest: float) -> np.ndarray | None:
    # A padding value may need more bits than the image does.
    padding = ((cells >= lowest) & (cells <= highest)) | ((stored >= lowest) & (stored <= highest))
    # Padding fills an image out to its edges. Where it reaches none, tissue happens to have that value.
    reaches_edge = padding[[0, -1]].any() or padding[:, [0, -1]].any()
    return padding if reaches_edge else None


def fingerprint(image: StoredImage) -> bytes:
    """Equal for two files whose stored pixels are the same."""
    try:
        with reading(image.file.label), _stream_of(image) as stream:
            stream.seek(image.element.offset)
            digest = hashlib.sha256()
            left = image.element.length
            while left and (chunk := stream.read(min(left, 1 << 20))):
                digest.update(chunk)
                left -= len(chunk)
            return digest.digest()
    except ScanError:  # loading will tell of it
        return image.file.source.encode(errors="replace")


def decoded_fingerprint(image: StoredImage) -> bytes:
    """Equal for two files whose pixels are the same, however each is compressed."""
    digest = hashlib.sha256()
    try:
        with reading(image.file.label):
            for frame in grey_frames(image, list(range(image.frame_count))):
                digest.update(frame.values.astype(np.float32).tobytes())
    except ScanError:
        return fingerprint(image)
    return digest.digest()


def is_blank(image: StoredImage) -> bool:
    """Whether its first frame has one value throughout."""
    try:
        with reading(image.file.label):
            return not any(np.ptp(frame.values) for frame in grey_frames(image, [0]))
    except ScanError:
        return False


def _uncompressed(image: StoredImage, stream: BinaryIO, wanted: list[int]) -> Iterator[np.ndarray]:
    length = frame_bytes(image.options)
    plain = _plain_layout(image.syntax, tuple(image.options.items()))
    for index in wanted:
        stream.seek(image.element.offset + index * length)
        data = stream.read(length)
        if len(data) < length:
            raise cut_short(image.file.label)
        if plain:
            yield np.frombuffer(data, plain.dtype).reshape(plain.shape)
        else:
            yield _decoded(image.syntax, image.options, data)


class _Layout(NamedTuple):
    dtype: np.dtype
    shape: tuple[int, ...]


@lru_cache(maxsize=16)
def _plain_layout(syntax: str, options: tuple[tuple[str, Any], ...]) -> _Layout | None:
    """How grey pixels lie in their bytes. pydicom is asked once, as its checks take longer than a frame."""
    named = dict(options)
    if named["samples_per_pixel"] > 1 or syntax == uid.ExplicitVRBigEndian:  # these are also rearranged
        return None
    blank = _decoded(syntax, named, bytes(frame_bytes(named)))
    return _Layout(blank.dtype, blank.shape)


def _decoded(syntax: str, options: dict[str, Any], data: bytes) -> np.ndarray:
    return get_decoder(syntax).as_array(data + bytes(len(data) % 2), **options)[0]


def _decompressed(image: StoredImage, stream: BinaryIO, wanted: list[int]) -> Iterator[np.ndarray]:
    syntax = image.syntax
    if syntax == uid.JPEGExtended12Bit and image.options["bits_stored"] > 8:
        # pydicom keeps 12-bit JPEG from GDCM, which does decode it: it takes the process from the stream.
        syntax = uid.JPEGLosslessSV1
    stream.seek(image.element.offset)
    frames = generate_frames(stream, number_of_frames=image.frame_count)
    passed = 0
    for index in wanted:
        frame = next(islice(frames, index - passed, None))
        passed = index + 1
        try:
            yield decoder.decode(syntax, image.options, encapsulate([frame]))
        except decoder.DecoderUnavailableError as error:
            raise ScanError(
                f"{image.file.label} cannot be opened: the image decoder did not start."
            ) from error
