"""A first read of the sample, a step at a time."""

from dataclasses import dataclass

from msviewer.ui.state.analysing.analyst import Analyst
from msviewer.ui.state.events import Event, Watched
from msviewer.ui.state.opening.library import Library
from msviewer.ui.state.opening.opener import Opener
from msviewer.ui.state.opening.titles import is_sample


@dataclass(frozen=True)
class Step:
    """One thing to try. `text` says `{key}` for the key of `command`, and running that ends the step."""

    command: str
    text: str


STEPS = (
    Step(
        "next_lesion",
        "The wheel moves through the slices, and a drag sets the window. "
        "Once the scan is read, its lesions are outlined: press {key} to go to one.",
    ),
    Step(
        "why",
        "Three models vote on whether this is a lesion, at the top right. Press {key} to see why. "
        "The Texture tab sets it beside the other side.",
    ),
    Step("accept", "You decide. Press {key} to accept this lesion, or X to reject it."),
    Step("gallery", "Press {key} to check all the lesions at a glance. Esc brings the image back."),
    Step("report", "Press {key} for the report. Then drop or paste a scan of your own; Help has the manual."),
)
_SAME_STEP = {"reject": "accept", "previous_lesion": "next_lesion"}


class GuidedRead:
    """It shows on the sample until it is finished or skipped, and never on a patient's scan.

    Attributes:
        place: the index of the step in `STEPS`.
        done: it has been finished or skipped, in this run or an earlier one.
    """

    def __init__(self, library: Library, opener: Opener, analyst: Analyst) -> None:
        self.place = Watched(0)
        self.done = Watched(False)
        self.changed = Event.any_of(self.place.changed, self.done.changed, library.current_changed)
        self._library, self._opener, self._analyst = library, opener, analyst

    @property
    def step(self) -> Step | None:
        """None while it is not showing."""
        scan = self._library.current
        return STEPS[self.place.value] if scan and is_sample(scan.entry) and not self.done.value else None

    def start(self) -> None:
        self.place.set(0)
        self.done.set(False)
        self._opener.open_sample()

    def skip(self) -> None:
        self.done.set(True)

    def advance(self) -> None:
        if self.place.value + 1 < len(STEPS):
            self.place.set(self.place.value + 1)
        else:
            self.done.set(True)

    def note_command(self, name: str) -> None:
        """Go on if the reader has just done what the step asks. Before the lesions are found, no key does."""
        if self.step and self._analyst.analysis and _SAME_STEP.get(name, name) == self.step.command:
            self.advance()
