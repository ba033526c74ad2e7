"""How a DICOM file stores its pixels, and whether they are all there."""

import struct
from dataclasses import dataclass
from typing import Any

from pydicom import uid
from pydicom.dataset import Dataset
from pydicom.pixels import get_decoder

from msviewer.scans import limits
from msviewer.scans.dicom.fields import Fields
from msviewer.scans.dicom.source import UNDEFINED_LENGTH, Body, PixelElement
from msviewer.scans.failures import ScanError, cut_short
from msviewer.scans.files import StoredFile

_ITEM = b"\xfe\xff\x00\xe0"
_END_OF_ITEMS = b"\xfe\xff\xdd\xe0"
_PLAIN_SYNTAXES = {
    (True, True): uid.ImplicitVRLittleEndian,
    (False, True): uid.ExplicitVRLittleEndian,
    (False, False): uid.ExplicitVRBigEndian,
}


@dataclass(frozen=True, slots=True, eq=False)
class StoredImage:
    """The pixels of one file.

    Attributes:
        options: what pydicom's decoders need to know of one frame.
        high_bit: the place of the highest stored bit, from 0.
        is_packed: the whole file is deflated, and `element` gives a place in what it unpacks to.
        padding: the lowest and highest stored value that is no part of the image; None if there is none.
        damage: a sentence, if the pixels are known to be unreadable; else empty.
    """

    file: StoredFile
    sop_class_uid: str
    sop_instance_uid: str
    syntax: str
    element: PixelElement
    frame_count: int
    is_multiframe: bool
    has_lookup_table: bool
    options: dict[str, Any]
    damage: str
    high_bit: int
    is_packed: bool
    padding: tuple[float, float] | None

    @property
    def is_inverted(self) -> bool:
        return bool(self.options["photometric_interpretation"] == "MONOCHROME1")

    @property
    def is_encapsulated(self) -> bool:
        return self.element.length == UNDEFINED_LENGTH


def stored_image(
    file: StoredFile, body: Body, dataset: Dataset, fields: Fields, element: PixelElement, sop_class: str
) -> StoredImage:
    def whole(keyword: str, default: int = 0) -> int:
        return int(fields.number(keyword) or default)

    samples = whole("SamplesPerPixel", 1)
    bits = whole("BitsAllocated")
    frames = whole("NumberOfFrames", 1)
    options: dict[str, Any] = {
        "rows": whole("Rows"),
        "columns": whole("Columns"),
        "samples_per_pixel": samples,
        "bits_allocated": bits,
        "bits_stored": whole("BitsStored", bits),
        "pixel_representation": whole("PixelRepresentation"),
        "planar_configuration": whole("PlanarConfiguration"),
        "photometric_interpretation": fields.text("PhotometricInterpretation")
        or ("RGB" if samples == 3 else "MONOCHROME2"),
        "number_of_frames": 1,
        "correct_unused_bits": False,  # not every decoder would, so it is done after all of them
        "pixel_keyword": element.keyword,
        "pixel_vr": element.vr,
    }
    limits.check_shape(file.label, (options["columns"], options["rows"], frames))
    if frames > limits.MAX_FRAMES:
        raise ScanError(
            f"{file.label} is too large: it claims {frames:,} frames, and the limit is {limits.MAX_FRAMES:,}."
        )
    if samples not in (1, 3) or bits not in (8, 16, 32, 64):
        raise ScanError(f"{file.label} has pixels of {samples} x {bits} bits, which cannot be read.")

    syntax = body.syntax
    if element.length == UNDEFINED_LENGTH:
        damage = _missing_decoder(file, uid.UID(syntax))
        is_complete = _count_fragments(body, element) >= (1 if damage else frames)
    else:
        damage = ""
        syntax = _PLAIN_SYNTAXES[dataset.original_encoding]  # type: ignore[index]
        is_complete = min(element.length, body.size - element.offset) >= frames * frame_bytes(options)
    return StoredImage(
        file=file,
        sop_class_uid=sop_class,
        sop_instance_uid=fields.text("SOPInstanceUID"),
        syntax=str(syntax),
        element=element,
        frame_count=frames,
        is_multiframe=frames > 1 or "PerFrameFunctionalGroupsSequence" in fields,
        has_lookup_table="ModalityLUTSequence" in fields,
        options=options,
        damage=damage if is_complete else str(cut_short(file.label)),
        high_bit=whole("HighBit", options["bits_stored"] - 1),
        is_packed=body.was_packed,
        padding=_padding(fields, options),
    )


def _padding(fields: Fields, options: dict[str, Any]) -> tuple[float, float] | None:
    kind = options["pixel_keyword"].removesuffix("PixelData")  # "", "Float" or "DoubleFloat"
    value = fields.number(f"{kind}PixelPaddingValue")
    if value is None or options["samples_per_pixel"] > 1:
        return None
    limit = fields.number(f"{kind}PixelPaddingRangeLimit")
    ends = [value, value if limit is None else limit]
    if not kind:  # writers give these 16 bits as signed or unsigned, whatever the pixels are
        lowest = -(2**15) if options["pixel_representation"] else 0
        ends = [(end - lowest) % 2**16 + lowest for end in ends]
    return min(ends), max(ends)


def frame_bytes(options: dict[str, Any]) -> int:
    """The length of one uncompressed frame."""
    samples = 2 if options["photometric_interpretation"] == "YBR_FULL_422" else options["samples_per_pixel"]
    return int(options["rows"] * options["columns"] * samples * options["bits_allocated"] // 8)


def _missing_decoder(file: StoredFile, syntax: uid.UID) -> str:
    try:
        if syntax.is_compressed and get_decoder(syntax).is_available:
            return ""
    except (NotImplementedError, ValueError):
        pass
    method = syntax.name if syntax.name != syntax else "an unknown method"
    return f"{file.label} is compressed in a way that cannot be decoded ({method}): export it uncompressed."


def _count_fragments(body: Body, element: PixelElement) -> int:
    """0 if they break off, which a decoder would hide by filling the rest of the image with grey."""
    position = element.offset
    items = 0
    while position < body.size:
        body.stream.seek(position)
        head = body.stream.read(8)
        if head[:4] == _END_OF_ITEMS:
            break
        if head[:4] != _ITEM or len(head) < 8:
            return 0
        position += 8 + struct.unpack("<L", head[4:])[0]
        items += 1
    return items - 1 if position <= body.size else 0  # the first item is the table of offsets
