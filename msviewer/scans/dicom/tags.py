"""A DICOM header as rows of text."""

from collections.abc import Iterator

from pydicom.dataelem import DataElement
from pydicom.dataset import Dataset
from pydicom.multival import MultiValue

from msviewer.scans.dicom.source import DAMAGED_HEADER, SourceImage
from msviewer.scans.failures import reading
from msviewer.scans.series import IdentifyingRow, TagRow

_LONGEST_VALUE = 1000
_PATIENT_GROUPS = {0x0010, 0x0012, 0x0032, 0x0038}  # patient, trial, request and visit
_NUMBERS_AND_CODES = {"AT", "CS", "DS", "FD", "FL", "IS", "SL", "SS", "SV", "UL", "US", "UV", "SQ"}
# Text, dates and UIDs count as identifying unless listed here, so that an unforeseen tag is hidden.
_HARMLESS_TEXT = {
    "CodeMeaning",
    "CodeValue",
    "CodingSchemeDesignator",
    "ContrastBolusAgent",
    "ConvolutionKernel",
    "ImagedNucleus",
    "ImplementationClassUID",
    "ImplementationVersionName",
    "Manufacturer",
    "ManufacturerModelName",
    "MediaStorageSOPClassUID",
    "ProtocolName",
    "PulseSequenceName",
    "ReceiveCoilName",
    "ReferencedSOPClassUID",
    "RescaleType",
    "SOPClassUID",
    "SequenceName",
    "SeriesDescription",
    "SoftwareVersions",
    "StackID",
    "TransferSyntaxUID",
    "TransmitCoilName",
}


def tag_rows(image: SourceImage) -> list[TagRow]:
    """Every element, with a ">" before its name for each sequence around it. Of all frames, only this one."""
    dataset = image.header()
    with reading(image.file.label, DAMAGED_HEADER):
        return [
            *_rows(dataset.file_meta, 0, False, 0),
            *_rows(dataset, 0, False, (image.frame_number or 1) - 1),
        ]


def _rows(dataset: Dataset, depth: int, is_personal: bool, frame: int) -> Iterator[TagRow]:
    for tag in sorted(dataset.keys()):
        try:
            element = dataset[tag]
            value = _text(element)
        except Exception:  # one malformed value should not hide the rest
            yield TagRow(str(tag), "> " * depth + "Unreadable element", "")
            continue
        personal = (
            is_personal or tag.group in _PATIENT_GROUPS or (tag.is_private and not tag.is_private_creator)
        )
        harmless = (
            element.VR in _NUMBERS_AND_CODES or element.keyword in _HARMLESS_TEXT or tag.is_private_creator
        )
        kind = TagRow if harmless and not personal else IdentifyingRow
        yield kind(str(tag), "> " * depth + element.name, value[:_LONGEST_VALUE])
        if element.VR == "SQ":
            is_per_frame = element.keyword == "PerFrameFunctionalGroupsSequence"
            for item in element.value[frame : frame + 1] if is_per_frame else element.value:
                yield from _rows(item, depth + 1, personal, frame)


def _text(element: DataElement) -> str:
    value = element.value
    if element.VR == "SQ":
        return "1 item" if len(value) == 1 else f"{len(value)} items"
    if value is None:
        return ""
    if isinstance(value, bytes):
        return f"{len(value):,} bytes"
    if isinstance(value, MultiValue | list):
        return "\\".join(map(str, value))
    if element.VR == "UI" and value and value.name != value:
        return f"{value} ({value.name})"
    return str(value)
