"""What the reader must be told about a scan or a comparison. Every such sentence is worded here.

    remark = Remark(About.TILTED_SLICES, degrees=18.4)

To add one, give it a member of `About`. If it has a field that could name the patient (a file, a date, a
name), add the field to `IDENTIFYING_FIELDS` and give the member a second wording without it.
"""

from collections.abc import Iterable, Mapping
from enum import Enum, unique
from string import Formatter
from typing import Any

IDENTIFYING_FIELDS = frozenset({"file", "problem", "date", "name"})
ANONYMOUS_TEXT_FIELDS = frozenset({"sequence", "series", "part", "what", "why"})
"""Text in any other field is refused, so that a new remark cannot let a name through unnoticed."""


@unique
class About(Enum):
    """The kinds of remark. A value is a `str.format` wording, and perhaps one without patient details."""

    # Files
    UNREADABLE_FILE = "{problem}", "A file could not be read; its name is hidden."
    UNREADABLE_SERIES = (
        "This study's series {name} is damaged, and was not looked at.",
        "A series of this study is damaged, and was not looked at.",
    )
    MANY_UNREADABLE_FILES = "In all, {count:,} files could not be read."
    MANY_UNOPENED_FILES = "In all, {count:,} files could not be opened."

    # Voxels
    UNREADABLE_SLICES = "Slices that could not be read are filled in, and are not acquired images."
    UNDEFINED_VOXELS = "Voxels without a value (NaN or infinite) are shown as 0: {count:,} in all."

    # Screen captures
    ONLY_PANE = "Judged in this screen capture: {part}. The rest of the picture was not looked at."
    ONE_PANE = (
        "Judged here: pane {number} of {count} in a screen capture, at {part}. "
        "Each pane is judged alone, and the rest of the picture was not looked at."
    )
    THUMBNAILS = "Passed over: {what}, at (column, row) {part}."

    # Geometry
    NO_THICKNESS = "The file gives no slice thickness, so 1 mm is assumed."
    NO_POSITION = "The file does not say where the image lies in the patient, so no side is given."
    NO_SIDE = "The file does not say which side is left, so no side is given."
    MIXED_ORIENTATIONS = "Each image of this series has its own orientation, so no side is given."
    UNPLACED_MOSAIC = "This mosaic has lost the private tags that place its slices, so no side is given."
    TILTED_SLICES = "The slices are tilted by {degrees:.1f}° against their stack, and keep that tilt."
    MISSING_SLICES = (
        "Slices are missing or unevenly spaced: they lie {least_mm:.3g} to {most_mm:.3g} mm apart. "
        "Each keeps its true position to within {shift_mm:.2f} mm. "
        "Shown to fill a gap, and not acquired: {missing} of {count} slices."
    )
    ONE_POSITION = (
        "Every slice of this series has the same position. "
        "So its geometry is unknown, and no millimetres, volumes or sides are given."
    )
    UNEQUAL_ANGLES = "The slices differ in angle by up to {degrees:.2g}°, and are read as parallel."
    JOINED_SERIES = "This scan was stored as {count} series, whose slices are read together."
    PART_OF_SERIES = (
        "This is only a part of its series: {count} of {total} slices. The others differ from these in "
        "angle, position or size, and are listed on their own."
    )
    IMPOSSIBLE_SIZE = (
        "The file's voxel size ({across:.3g} x {down:.3g} x {through:.3g} mm) is impossible: {why}. "
        "So its geometry is unknown, and no millimetres, volumes or sides are given."
    )
    NO_VOXEL_SIZE = (
        "The file gives no voxel size (it is 0 or missing), so no millimetres or volumes are given."
    )
    IDENTITY_AFFINE = (
        "The file's affine is the identity, which programs write when they do not know the geometry. "
        "Sizes hold only if its voxels are really 1 mm; check left and right against another series."
    )
    UNUSABLE_SFORM = "The file's sform is unusable, so its qform gives the positions."
    MIRRORED_FORMS = (
        "The file's two orientations (sform and qform) are mirror images. The sform is used: "
        "check left and right against another series."
    )
    DIFFERING_FORMS = "The file's sform and qform differ by up to {mm:.0f} mm. The sform is used."

    # Whose two scans are, and which came first
    SAME_ID = "The two scans have the same patient ID."
    RESPELT_NAME = "The two scans have the same patient ID, and spell the name differently."
    SAME_NAME_AND_BIRTH = "The two scans have the same name and birth date, and no patient ID to check."
    SAME_NAME_ONLY = "The two scans have the same name, and no patient ID or birth date to check."
    NO_IDENTIFIERS = "The files have no patient identifiers to check against each other."
    DIFFERENT_PATIENTS = "The two scans have different patient {what}."
    VOUCHED_FOR = "The patient {what} differ. The reader stated that this is one patient."
    EARLIER_STUDY = "The prior scan is an earlier study of the same patient."
    NO_DATE = "A scan has no date, so the order of the two is as given."
    SAME_DATE = "The two scans have the same date, so their order is as given."
    WRONG_ORDER = "The prior scan is dated after the current one. Swap them."

    # A comparison
    PARTLY_COMPARED = "Only {share:.0%} of the brain is in both scans. The rest was not compared."
    THICK_SLICES = "With slices {mm:.1f} mm apart, a small lesion can show in one scan and not in the other."
    OTHER_SCANNER = "The scans are from different scanners, so a lesion can look different without changing."
    OTHER_FIELD = "The field strengths differ: {before:.2g} T before, and {now:.2g} T now."
    OTHER_THICKNESS = "The slices differ: {before:.1f} mm apart before, and {now:.1f} mm now."
    OTHER_PLANE = "The planes differ: {what} before, and {part} now."
    OTHER_TIMING = "The sequences differ in timing: {what}."
    NO_ATROPHY = "The change in brain volume is not measured: {why}."
    PRIOR_NOT_SEEN = "Not seen in the prior scan: {part}."
    LESIONS_NOT_COMPARED = "Outside the part that both scans show, and so without a status: {what}."
    PRIOR_TOLD = "The prior scan's sequence is the reader's word, which overrides msviewer's check."

    # A timeline
    VISIT_PASSED_OVER = "Passed over: {file}: {problem}", "A scan was passed over; its name is hidden."
    DATES_FROM_NAMES = "Dates are taken from the names of the files, where their headers give none."
    VISITS_AS_GIVEN = "A visit without a date stands where it was given."

    # Which series was read
    SERIES_READ = "Series read: {name}.", "Series read: {series}."
    RIVAL_SERIES = "Passed over: {name}: {why}.", "Passed over: {series}: {why}."
    OTHER_SERIES = "Not searched for lesions: {name}.", "Not searched for lesions: {series}."

    # Enhancement and black holes
    T1_BEFORE = "T1 without contrast: {name}.", "T1 without contrast: {series}."
    T1_AFTER = "T1 after contrast: {name}.", "T1 after contrast: {series}."
    T1_AFTER_BY_VESSELS = (
        "Taken for T1 after contrast only because its vessels are bright: {name}.",
        "Taken for T1 after contrast only because its vessels are bright: {series}.",
    )
    T1_AFTER_DARK_VESSELS = (
        "T1 after contrast: {name}. Its vessels are not bright: check that contrast was given.",
        "T1 after contrast: {series}. Its vessels are not bright: check that contrast was given.",
    )
    T1_NOT_USED = (
        "Not used for enhancement or black holes: {name}: {why}.",
        "Not used for enhancement or black holes: {series}: {why}.",
    )
    T1_PARTIAL = (
        "Only {share:.0%} of the brain is in {name}.",
        "Only {share:.0%} of the brain is in {series}.",
    )
    T1_OF_ANOTHER_DAY = "Acquired on another day: {name}.", "Acquired on another day: {series}."
    NO_SUBTRACTION = (
        "With no T1 from before contrast, only enhancement that is brighter than white matter is found."
    )

    # Whether a command applied the reader's stored work
    REVIEWS_NOT_SOUGHT = "Stored reviews are not applied."
    REVIEW_APPLIED = "The stored review of {what} is applied."
    NO_REVIEW = "There is no stored review of {what} to apply."

    # The reader's impression
    IMPRESSION_OUTDATED = "The findings have changed since the reader wrote this impression."
    IMPRESSION_LEFT_OUT = "The reader's own impression is left out, as it may name the patient."

    # How a scan was read
    READ_AS = "Read as {sequence}."
    READ_AS_TOLD = (
        "Read as {sequence} on the reader's word, which overrides msviewer's check of the sequence. "
        "On another kind of image these findings mean nothing."
    )
    READ_AGAINST_TAGS = (
        "Read as {sequence} on the reader's word, which overrides msviewer's check of the sequence. "
        "By its tags or name it is {what}. On another kind of image these findings mean nothing."
    )
    T2_SHOWS_LESS = "T2 shows less than FLAIR: lesions, most of all beside fluid, are more often missed."
    GAP_NOT_SEARCHED = "Missing slices were not searched, and volumes leave the gap out."
    MASS_LIKE = (
        "{what} seen ({part}): too thick for an ordinary plaque, and kept out of the McDonald regions."
    )
    NOT_SEEN = "Not seen: {part}. Nothing is known of lesions there."
    ONE_TIME_POINT = "Only time point {number} of {count} in the file is reported on."

    def __init__(self, wording: str, anonymous_wording: str | None = None) -> None:
        self.wording = wording
        self.anonymous_wording = anonymous_wording or wording
        named = {field for _, field, _, _ in Formatter().parse(self.anonymous_wording)}
        if named & IDENTIFYING_FIELDS:
            raise ValueError(f"{self.name} needs a second wording, without patient details.")


ABOUT_A_CAPTURE = (About.ONLY_PANE, About.ONE_PANE, About.THUMBNAILS)


class Remark(str):
    """A sentence for the reader that also knows what it is about.

    It is a `str`, so it can be printed, joined and stored as one.

    Attributes:
        kind: what it is about. Test this, never the words.
        fields: the values in the sentence, by name.
    """

    kind: About
    fields: Mapping[str, Any]

    def __new__(cls, kind: About, **fields: Any) -> "Remark":
        for name, value in fields.items():
            if isinstance(value, str) and name not in IDENTIFYING_FIELDS | ANONYMOUS_TEXT_FIELDS:
                raise ValueError(f"Say whether the text in {name!r} can identify a patient.")
        remark = super().__new__(cls, kind.wording.format(**fields))
        remark.kind = kind
        remark.fields = fields
        return remark

    def __getnewargs_ex__(self) -> tuple[tuple[About], dict[str, Any]]:
        """For `copy`, and for handing a scan to another process."""
        return (self.kind,), dict(self.fields)

    def text(self, private: bool = False) -> str:
        """The sentence; with `private`, worded without the fields that could name the patient."""
        if not private:
            return str(self)
        anonymous = {name: value for name, value in self.fields.items() if name not in IDENTIFYING_FIELDS}
        return self.kind.anonymous_wording.format(**anonymous)


def sentences(remarks: Iterable[Remark], private: bool = False) -> list[str]:
    """The text of each remark, once."""
    return list(dict.fromkeys(remark.text(private) for remark in remarks))
