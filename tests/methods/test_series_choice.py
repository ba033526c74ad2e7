from types import SimpleNamespace

import pytest

from msviewer.methods.series_choice import best_series
from msviewer.scans.scan import ScanDetails


def series(name, slices, **tags):
    return SimpleNamespace(
        name=name, slice_count=slices, details=ScanDetails(series_description=name, **tags)
    )


@pytest.mark.parametrize(
    ("best", "rival"),
    [
        (series("FLAIR", 25), series("T2", 60)),
        (series("T2", 25), series("T1", 180)),
        (series("3D FLAIR", 180), series("FLAIR", 25)),
        (series("FLAIR", 25), series("FLAIR", 180, image_type=("DERIVED",))),
        (series("FLAIR", 25), series("DIR", 180, repetition_ms=5500, echo_ms=150, inversion_ms=2400)),
        (series("FLAIR", 25), series("FLAIR C-spine", 40)),
        (series("T2", 25), series("FLAIR key image", 1)),
    ],
)
def test_headers_choose_the_series_to_read(best, rival):
    assert best_series([rival, best]) is best
