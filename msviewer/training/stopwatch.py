"""How long each stage of a method takes."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum


class Step(StrEnum):
    """The stages of a method, in their order."""

    READING = "reading_and_preparing"
    DESCRIBING = "extracting_features"
    SELECTING = "selecting_features"
    TRAINING = "training"
    CLASSIFYING = "classifying"


class Stopwatch:
    """Adds up the seconds that each step takes, and the images that pass through it."""

    def __init__(self) -> None:
        self._seconds: defaultdict[Step, float] = defaultdict(float)
        self._images: Counter[Step] = Counter()

    @contextmanager
    def timing(self, step: Step, images: int = 0) -> Iterator[None]:
        """Where the images are known only afterwards, `count` them then."""
        start = time.perf_counter()
        yield
        self._seconds[step] += time.perf_counter() - start
        self.count(step, images)

    def count(self, step: Step, images: int) -> None:
        self._images[step] += images

    def seconds_per_image(self) -> dict[str, float]:
        """By step, for those that have had images."""
        return {step.value: self._seconds[step] / self._images[step] for step in Step if self._images[step]}
