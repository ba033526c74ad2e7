"""The stored pixels of a DICOM file, as grey values."""

import hashlib
from collections.abc import Iterator
from itertools import islice

import numpy as np
from pydicom import uid
from pydicom.encaps import encapsulate, generate_frames
from pydicom.pixels import apply_color_lut, apply_modality_lut, get_decoder

from msviewer.scans.dicom import decoder
from msviewer.scans.dicom.encoding import StoredImage, frame_bytes
from msviewer.scans.dicom.source import Body, SourceImage, opened
from msviewer.scans.failures import cut_short, reading
from msviewer.scans.scan import ScanError
from msviewer.scans.values import luminance

DAMAGED_PIXELS = "its pixels cannot be decoded"


def grey_frames(image: StoredImage, wanted: list[int]) -> Iterator[tuple[np.ndarray, bool]]:
    """For each of the sorted frame indices, (row, column) values before rescale and whether it had colour.

    To be run under `reading`.
    """
    if image.damage:
        raise ScanError(image.damage)
    has_palette = image.options["photometric_interpretation"] == "PALETTE COLOR"
    dataset = SourceImage(image.file, "", "").header() if has_palette or image.has_lookup_table else None
    with opened(image.file) as body:
        for stored in (_decompressed if image.is_encapsulated else _uncompressed)(image, body, wanted):
            if stored.shape[:2] != (image.options["rows"], image.options["columns"]):
                raise ScanError(f"{image.file.label} is damaged: {DAMAGED_PIXELS}.")
            if dataset is not None:
                stored = (apply_color_lut if has_palette else apply_modality_lut)(stored, dataset)
            yield luminance(stored[..., :3]) if stored.ndim == 3 else (stored, False)


def fingerprint(image: StoredImage) -> bytes:
    """Equal for two files whose stored pixels are the same."""
    try:
        with reading(image.file.label), opened(image.file) as body:
            body.stream.seek(image.element.offset)
            digest, left = hashlib.sha256(), image.element.length
            while left and (chunk := body.stream.read(min(left, 1 << 20))):
                digest.update(chunk)
                left -= len(chunk)
            return digest.digest()
    except ScanError:  # loading will tell of it
        return image.file.source.encode(errors="replace")


def _uncompressed(image: StoredImage, body: Body, wanted: list[int]) -> Iterator[np.ndarray]:
    length = frame_bytes(image.options)
    for index in wanted:
        body.stream.seek(image.element.offset + index * length)
        data = body.stream.read(length)
        if len(data) < length:
            raise cut_short(image.file.label)
        yield get_decoder(image.syntax).as_array(data + bytes(length % 2), **image.options)[0]


def _decompressed(image: StoredImage, body: Body, wanted: list[int]) -> Iterator[np.ndarray]:
    syntax = image.syntax
    if syntax == uid.JPEGExtended12Bit and image.options["bits_stored"] > 8:
        # pydicom keeps 12-bit JPEG from GDCM, which does decode it: it takes the process from the stream.
        syntax = uid.JPEGLosslessSV1
    body.stream.seek(image.element.offset)
    frames, passed = generate_frames(body.stream, number_of_frames=image.frame_count), 0
    for index in wanted:
        frame = next(islice(frames, index - passed, None))
        passed = index + 1
        try:
            yield decoder.decode(syntax, image.options, encapsulate([frame]))
        except decoder.DecoderUnavailableError as error:
            raise ScanError(
                f"{image.file.label} cannot be opened: the image decoder did not start."
            ) from error
