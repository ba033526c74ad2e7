"""What a scan's header says about its sequence."""

import re

from msviewer.lesions.findings import Sequence
from msviewer.scans.scan import ScanDetails

KNOWN = (Sequence.FLAIR, Sequence.T2)

_PICTURE_MODALITIES = ("", "MR", "OT", "SC")
# The first match decides: "T1 FLAIR" is a T1, and "T2 FLAIR" a FLAIR.
_DESCRIPTIONS = (
    (Sequence.DIFFUSION, r"dwi|dti|adc|diff(usion)?|tracew?"),
    (Sequence.OTHER, r"(?<!\d )(?<!\d)dir|double ir|psir|locali[sz]er|scout|survey"),
    (Sequence.T1, r"t1(?!\d)w?i?|mp2?rage|spgr|bravo"),
    (Sequence.FLAIR, r"flair|dark ?fluid|da fl"),
    (Sequence.OTHER, r"swi|swan|tof|mra|bold|fmri|t2 ?\*|t2 ?star|gre|ffe|hemo"),
    (Sequence.T2, r"t2w?i?"),
)
_ELSEWHERE = re.compile(r"spine|cervical|thoracic|lumbar|neck|cord|orbit|knee", re.IGNORECASE)
_DOUBLE_INVERSION_MS, _LONG_TRAIN_ECHO_MS = 2500.0, 200.0
_FLUID_NULLED_MS = 1400.0
_LONG_ECHO_MS = 70.0


def stated_sequence(details: ScanDetails, name: str) -> Sequence | None:
    """By tags and name together. Either may rule a scan out; otherwise the scanner's word comes first."""
    stated = [each for each in (sequence_by_tags(details), sequence_by_name(name)) if each is not None]
    return min(stated, key=lambda sequence: sequence in KNOWN, default=None)


def seems_not_the_brain(details: ScanDetails) -> bool:
    """A hint for choosing among series. Too weak to refuse one: a brain is often filed under the neck."""
    return bool(_ELSEWHERE.search(f"{details.series_description} {details.body_part}"))


def sequence_by_tags(details: ScanDetails) -> Sequence | None:
    """From the modality and the timings, which the scanner wrote. None where they do not tell."""
    if details.modality == "CT":
        return Sequence.CT
    if details.modality not in _PICTURE_MODALITIES:
        return Sequence.OTHER
    if details.diffusion_b or details.echo_planar or {"DIFFUSION", "ADC", "TRACEW"} & set(details.image_type):
        return Sequence.DIFFUSION
    echo, repetition = details.echo_ms, details.repetition_ms
    if not echo or not repetition:
        return None
    if echo >= _LONG_TRAIN_ECHO_MS and (details.inversion_ms or 0) >= _DOUBLE_INVERSION_MS:
        return Sequence.OTHER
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
