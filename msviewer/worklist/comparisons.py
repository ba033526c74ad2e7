"""Comparisons that wait for their reader. They hold images, and so are large, and never go into the cache."""

from contextlib import suppress

from msviewer import storage
from msviewer.pipeline.cache import VOXELS_DIGITS, Answers, Cache
from msviewer.worklist.index import Worklist

MOST_BYTES = 2_000_000_000


class KeptComparisons(Cache):
    """One for each study until it is signed. Past the limit a pair is compared again when it is opened."""

    def __init__(self, worklist: Worklist, adds: bool = False) -> None:
        """Only preparing `adds` any, as nothing would ever delete those of other studies."""
        super().__init__()
        self.folder = worklist.folder / "comparisons"
        self._adds = adds

    def save(self, key: str, answers: Answers) -> None:
        """Those that were kept first stay, as they are read first."""
        if not self._adds:
            return
        with suppress(OSError):
            self.forget(key[:VOXELS_DIGITS])
            if sum(path.stat().st_size for path in self.folder.glob("*")) < MOST_BYTES:
                super().save(key, answers)

    def forget_as_prior(self, voxels: str) -> None:
        """Delete those in which the stack with this `voxels_key` is the prior. Raises `OSError`."""
        for path in self.folder.glob(f"*{voxels}.*"):
            storage.remove(path)

    def _trim(self) -> None:
        """Nothing ages out."""
