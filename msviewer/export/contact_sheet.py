"""A contact sheet of lone slices, as a PDF or a CSV file. The window draws its tiles with this too."""

import csv
import io
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen
from skimage.measure import find_contours

from msviewer.bundled import program_version
from msviewer.export.files import csv_bytes
from msviewer.export.key_image import OUTLINE
from msviewer.export.lesion_columns import spreadsheet_text
from msviewer.export.page import (
    ACCENT,
    INK,
    MARGIN,
    PAGE_HEIGHT,
    QUIET,
    ROW,
    WIDTH,
    Flow,
    Style,
    draw_text,
    wrapped,
)
from msviewer.export.pdf import printed, start_qt
from msviewer.export.report import RESEARCH_USE
from msviewer.methods.reading import LESION, VOTER_TITLES, shown_vote
from msviewer.methods.tiles import Tile
from msviewer.remarks import sentences
from msviewer.words import counted

_TITLE = "Contact sheet"
_ACROSS = 4
_GAP = 6.0  # in points
_CAPTION_LINES = 5
_FLAGGED = "#8a4b00"


@dataclass(frozen=True)
class SheetItem:
    """One slice of the sheet.

    Attributes:
        title, source: its name and its path, or stand-ins for them without patient details.
        patient: whose it is, or failing that its folder; empty without patient details.
        outcome: the model's verdict in words, or why there is no `tile`.
        review: the same after the reader's edits; empty if there are none.
    """

    title: str
    source: str
    patient: str
    outcome: str
    review: str
    tile: Tile | None

    @property
    def votes(self) -> dict[str, float]:
        return dict(self.tile.judgement.votes) if self.tile else {}

    @property
    def reason(self) -> str:
        return (self.tile.judgement.reason or "") if self.tile else ""

    @property
    def is_flagged(self) -> bool:
        return self.tile is not None and self.tile.judgement.verdict == LESION

    def notes(self, private: bool) -> str:
        """Its remarks, as sentences."""
        return " ".join(sentences(self.tile.remarks, private)) if self.tile else ""


def tally(outcomes: Sequence[str]) -> str:
    """Such as "12 slices: lesion seen 5, none seen 6, unsupported 1", so that no slice passes for clear."""
    counts = ", ".join(f"{outcome.lower()} {count:,}" for outcome, count in sorted(Counter(outcomes).items()))
    return f"{counted(len(outcomes), 'slice')}: {counts}"


def draw_tile(painter: QPainter, frame: QRectF, tile: Tile | None, private: bool, line_width: float) -> None:
    """Draw a slice with its outlines; with `private`, nothing outside the brain, where text may be."""
    painter.fillRect(frame, QColor("black"))
    if tile is None:
        return
    grey, lesions, brain = tile.layers()
    grey = np.ascontiguousarray(grey * brain if private else grey)
    rows, columns = grey.shape
    scale = min(frame.height() / rows, frame.width() / columns)
    place = QRectF(0, 0, columns * scale, rows * scale)
    place.moveCenter(frame.center())
    painter.save()
    painter.setRenderHints(QPainter.RenderHint.SmoothPixmapTransform | QPainter.RenderHint.Antialiasing)
    painter.drawImage(
        place, QImage(grey.data, columns, rows, columns, QImage.Format.Format_Grayscale8).copy()
    )
    painter.setPen(QPen(QColor(OUTLINE), line_width, j=Qt.PenJoinStyle.RoundJoin))
    for contour in find_contours(np.pad(lesions, 1), 0.5):
        points = (contour - 0.5) * scale  # less the padding, and from a pixel's centre to its corner
        painter.drawPolyline([place.topLeft() + QPointF(across, down) for down, across in points.tolist()])
    painter.restore()


def sheet_csv(items: Sequence[SheetItem], private: bool) -> bytes:
    """A row for each slice, in the order given."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(
        [
            "name",
            "source",
            "patient",
            "outcome",
            "verdict",
            "lesions",
            *VOTER_TITLES,
            "reason",
            "review",
            "warnings",
        ]
    )
    for item in items:
        tile = item.tile
        cells = [
            item.title,
            item.source,
            item.patient,
            item.outcome,
            tile.judgement.verdict if tile else "",
            tile.lesion_count if tile else None,
            *(item.votes.get(voter) for voter in VOTER_TITLES),
            item.reason,
            item.review,
            item.notes(private),
        ]
        writer.writerow([spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in cells])
    return csv_bytes(text.getvalue())


def sheet_pdf(items: Sequence[SheetItem], model: str, private: bool) -> bytes:
    """The tiles in the order given, and then each one's remarks. `model` names the one that voted."""
    start_qt()
    flow = Flow()
    flow.text(flow.take(18), _TITLE, Style(12, ACCENT, bold=True))
    counts, bold = tally([item.outcome for item in items]), Style(8, bold=True)
    flow.lines(wrapped(f"{counts}.", bold), bold)
    lead = f"The outlines and votes are the {model} model's own, on each slice alone."
    flow.lines(wrapped(lead, Style(8)), Style(8, QUIET))
    flow.y += _GAP

    side, style = (WIDTH - (_ACROSS - 1) * _GAP) / _ACROSS, Style(6.4)
    for place, item in enumerate(items):
        if place % _ACROSS == 0:
            band = flow.take(side + (_CAPTION_LINES + 0.5) * style.leading + _GAP)
        frame = QRectF(band.left() + place % _ACROSS * (side + _GAP), band.top(), side, side)
        flow.add(partial(draw_tile, frame=frame, tile=item.tile, private=private, line_width=0.45))
        for line, (text, look) in enumerate(_caption(place + 1, item, style, side)):
            top = frame.bottom() + 2 + line * style.leading
            flow.text(QRectF(frame.left(), top, side, style.leading), text, look)

    for number, item in enumerate(items, start=1):
        notes = f"{item.reason} {item.notes(private)}".strip()
        names = list(filter(None, (f"{number}. {item.title}", item.patient)))
        is_cut_short = any(style.width(name) > side for name in names)
        if notes or is_cut_short:
            flow.lines(wrapped(f"{', '.join(names)}. {notes}", Style(7)), Style(7))
    return printed(flow, _TITLE, _foot)


def _caption(number: int, item: SheetItem, style: Style, width: float) -> list[tuple[str, Style]]:
    lines = [(f"{number}. {item.title}", style)]
    if item.patient:
        lines.append((item.patient, style))
    lines.append((item.outcome, Style(style.size, _FLAGGED if item.is_flagged else INK, bold=True)))
    if item.review:
        lines.append((f"Reader: {item.review}", style))
    votes = "  ".join(f"{VOTER_TITLES[voter]} {shown_vote(vote):.0%}" for voter, vote in item.votes.items())
    quiet = Style(style.size - 0.4, QUIET)
    rest = wrapped(votes or item.reason, quiet, width)
    last = _CAPTION_LINES - len(lines) - 1
    rest[last:] = ["".join(rest[last:])]  # too long for its line, it is drawn with an ellipsis
    return lines + [(line, quiet) for line in rest]


def _foot(painter: QPainter, number: int, pages: int) -> None:
    foot, small = QRectF(MARGIN, PAGE_HEIGHT - 44, WIDTH, ROW), Style(7, QUIET)
    made_by = f"msviewer {program_version()}"
    draw_text(painter, foot, f"{RESEARCH_USE}   {made_by}" if number == 1 else made_by, small)
    draw_text(painter, foot, f"Page {number} of {pages}", small, right=True)
