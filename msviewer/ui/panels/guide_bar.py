"""The strip above the sample that leads through a first read."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from msviewer.ui.state.events import Watched
from msviewer.ui.state.reviewing.guided_read import STEPS, GuidedRead
from msviewer.ui.widgets import button, column, holding, label, refresh_on, row


class GuideBar(QWidget):
    """One step's words. It takes no key and no focus from the image."""

    def __init__(self, guide: GuidedRead, key_of: Callable[[str], str], out_of_sight: Watched[bool]) -> None:
        """`key_of` gives a command's key, by its name. The strip goes `out_of_sight` with the sample."""
        super().__init__()
        self._guide, self._key_of, self._out_of_sight = guide, key_of, out_of_sight
        self.count, self.text = label(bold=True), label(wrap=True)
        self.text.setMinimumHeight(2 * self.fontMetrics().lineSpacing())  # so that the image keeps its size
        self.next = button("Next", guide.advance, primary=True)
        self.skip = button("Skip", guide.skip)
        self.skip.setToolTip("The Help menu brings the guided read back.")
        line = row(self.count, self.text, self.next, self.skip, margin=6, spacing=8)
        line.setStretchFactor(self.text, 1)
        self.setLayout(column(holding(line, "guide")))
        refresh_on(self, self._refresh, guide.changed, out_of_sight.changed)

    def _refresh(self) -> None:
        step = self._guide.step
        self.setVisible(step is not None and not self._out_of_sight.value)
        if step:
            is_last = step is STEPS[-1]
            self.count.setText(f"{self._guide.place.value + 1} of {len(STEPS)}")
            self.text.setText(step.text.format(key=self._key_of(step.command)))
            self.next.setText("Done" if is_last else "Next")
            self.skip.setVisible(not is_last)
