"""Review brain MRI for multiple sclerosis lesions."""

import sys
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from msviewer.scans import Scan, ScanError, open_scans

__all__ = ["Scan", "ScanError", "open_scans"]


def __getattr__(name: str) -> Any:
    # On first use, so that importing the package costs nothing.
    if name in __all__:
        from msviewer import scans

        return getattr(scans, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


# A frozen application can start no interpreter but itself, so its decoding process branches off here,
# which every entry point passes first.
if sys.argv[1:] == ["--serve-pixel-decoder"]:
    from msviewer.scans.dicom.decoder import serve

    serve()
