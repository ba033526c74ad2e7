"""A scan's warnings without the names of files, which often hold the patient's."""

import re

# Only warnings that are known to name no file are let through, so that a new one errs towards hiding.
_NAMES_NO_FILE = re.compile(
    r"Slices (are missing|that could not)|The slices are tilted|The file('s| does not say| gives no) "
    r"|Each image of this|This mosaic has|In all, |Voxels without a value"
)


def without_file_names(warning: str) -> str:
    return warning if _NAMES_NO_FILE.match(warning) else "A file could not be read; its name is hidden."
