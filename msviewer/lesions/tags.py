"""What a scan's header says about its sequence."""

import re

from msviewer.lesions.findings import Sequence
from msviewer.scans.scan import ScanDetails

_PICTURE_MODALITIES = ("", "MR", "OT", "SC")
# The first match decides: "T1 FLAIR" is a T1, and "T2 FLAIR" a FLAIR.
_DESCRIPTIONS = (
    (Sequence.DIFFUSION, r"dwi|dti|adc|diff\w*|tracew?"),
    (Sequence.OTHER, r"swi|swan|tof|mra|bold|fmri|t2 ?\*|t2 ?star|locali[sz]er|scout|survey"),
    (Sequence.T1, r"t1(?!\d)w?i?|mp2?rage|spgr|bravo"),
    (Sequence.FLAIR, r"flair|dark ?fluid|da fl"),
    (Sequence.T2, r"t2w?i?"),
)
_FLUID_NULLED_MS = 1400.0
_LONG_ECHO_MS = 70.0


def sequence_by_tags(details: ScanDetails) -> Sequence | None:
    """From the modality and the timings, which the scanner wrote. None where they do not tell."""
    if details.modality == "CT":
        return Sequence.CT
    if details.modality not in _PICTURE_MODALITIES:
        return Sequence.OTHER
    if details.diffusion_b or {"DIFFUSION", "ADC", "TRACEW"} & set(details.image_type):
        return Sequence.DIFFUSION
    echo, repetition = details.echo_ms, details.repetition_ms
    if not echo or not repetition:
        return None
    if echo >= _LONG_ECHO_MS and (details.inversion_ms or 0) >= _FLUID_NULLED_MS:
        return Sequence.FLAIR
    if echo < 30:
        return Sequence.T1 if repetition < 1000 or details.inversion_ms else Sequence.OTHER
    return None


def sequence_by_name(name: str) -> Sequence | None:
    """From a series description or file name, which a person typed."""
    words = re.sub(r"[_\-./]", " ", name.lower())
    for sequence, pattern in _DESCRIPTIONS:
        if re.search(rf"(?<![a-z])(?:[es]|[23]d)?({pattern})(?![a-z])", words):
            return sequence
    return None
