"""A report as a PDF: one page for an ordinary case, and the tables behind it. It needs no display."""

import sys
from collections.abc import Callable
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QRectF
from PySide6.QtGui import QFontDatabase, QPageSize, QPainter, QPdfWriter
from PySide6.QtWidgets import QApplication

from msviewer.export.key_image import draw_picture
from msviewer.export.page import (
    ACCENT,
    BAND,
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
from msviewer.export.report import RESEARCH_USE, Report
from msviewer.export.sections import Section

_TITLE = "Brain MRI lesion report"
_DOTS_PER_POINT = 10
# Heights, in points.
_ABOVE_HEADING, _HEADING = 8.0, 14.0
_PICTURE, _LEAST_PICTURE = 164.0, 105.0
_SIGNATURE = 38.0
_CAPTION = 13.0
_GAP = 4.0
_PICTURES_ACROSS = 3
_FACTS_ACROSS = 5
_MOST_CHARACTERS = 8_000  # of one paragraph
# Each is a colour of ink, and that of its ground.
_SIGNED = "#1d6b3f", "#e3f3e9"
_DRAFT = "#8a4b00", "#fdf0dc"
_ALERT = "#8f1d1d", "#fceaea"


def pdf_bytes(report: Report) -> bytes:
    """The whole file."""
    start_qt()
    flow = Flow()
    _heading(flow, report)
    shown = [
        each
        for each in report.sections
        if each.lead or each.alerts or each.facts or each.table or each.pictures or any(each.lines)
    ]
    behind = [section for section in shown if section.behind]
    for section in shown:
        if section.behind:
            continue
        # Pictures give way, so that the signature stays on the first page.
        height = min(_PICTURE, flow.room - _ABOVE_HEADING - _HEADING - _CAPTION - _SIGNATURE)
        if section.pictures and height < _LEAST_PICTURE:
            behind.insert(0, section)
        else:
            _section(flow, section, report.private, height)
    _signature(flow, report)
    if behind and len(flow.pages) == 1:
        flow.new_page()
    for section in behind:
        _section(flow, section, report.private)
    return printed(flow, _TITLE, partial(_margins, report=report))


def printed(flow: Flow, title: str, margins: Callable[[QPainter, int, int], None]) -> bytes:
    """The pages as a file. `margins` paints on each, given its number and the count of pages."""
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(title)
    writer.setCreator("msviewer")
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())
    writer.setResolution(72 * _DOTS_PER_POINT)
    with QPainter(writer) as painter:
        painter.scale(_DOTS_PER_POINT, _DOTS_PER_POINT)
        for number, strokes in enumerate(flow.pages, start=1):
            if number > 1:
                writer.newPage()
            for stroke in strokes:
                stroke(painter)
            margins(painter, number, len(flow.pages))
    return bytes(buffer.data().data())


@cache
def start_qt() -> None:
    """matplotlib's copy of the font makes pages alike everywhere; other scripts use the system's fonts."""
    if QApplication.instance() is None:
        # On Windows the offscreen platform sees none of the system's fonts, and its own needs no display.
        QApplication(["msviewer", "-platform", "windows" if sys.platform == "win32" else "offscreen"])
    if (spec := find_spec("matplotlib")) and spec.origin:
        for name in ("DejaVuSans.ttf", "DejaVuSans-Bold.ttf"):
            QFontDatabase.addApplicationFont(str(Path(spec.origin).parent / "mpl-data/fonts/ttf" / name))


def _heading(flow: Flow, report: Report) -> None:
    box = flow.take(18)
    flow.text(box, _TITLE, Style(10, ACCENT, bold=True))
    ink, ground = _SIGNED if report.signature else _DRAFT
    style = Style(7.8, ink, bold=True)
    badge = box.adjusted(WIDTH - style.width(report.review_status) - 16, 1, 0, -1)
    flow.fill(badge, ground)
    flow.text(badge.adjusted(8, 0, 0, 0), report.review_status, style)
    name = Style(13, QUIET if report.private else INK, bold=True)
    flow.lines(wrapped(report.patient, name)[:2], name)
    flow.y += 3
    flow.rule(ACCENT, 1.2)


def _section(flow: Flow, section: Section, private: bool, picture_height: float = _PICTURE) -> None:
    lead = Style(10.2)
    style = Style(7.8) if section.table else Style(8.3)
    pictures_height = (picture_height + _CAPTION) * bool(section.pictures)
    flow.keep_together(_ABOVE_HEADING + _HEADING + (4 * ROW if section.table else pictures_height or ROW))
    flow.y += _ABOVE_HEADING
    if section.title:
        flow.text(flow.take(_HEADING), section.title, Style(9, ACCENT, bold=True))
    for alert in section.alerts:
        _alert(flow, alert)
    _paragraph(flow, section.lead, lead)
    if section.facts:
        _facts(flow, list(section.facts.items()))
    if section.table:
        flow.table(section.table)
        flow.y += _GAP / 2
    if section.pictures:
        row = flow.take(pictures_height)
        width = (WIDTH - (_PICTURES_ACROSS - 1) * _GAP) / _PICTURES_ACROSS
        for place, picture in enumerate(section.pictures[:_PICTURES_ACROSS]):
            frame = QRectF(row.left() + place * (width + _GAP), row.top() + 1, width, picture_height)
            flow.add(partial(draw_picture, frame=frame, picture=picture, private=private))
            caption = QRectF(frame.left(), frame.bottom(), width, _CAPTION - 1)
            flow.text(caption, picture.caption, Style(7, QUIET))
    for text in section.lines:
        _paragraph(flow, text, style)


def _paragraph(flow: Flow, text: str, style: Style) -> None:
    if len(text) > _MOST_CHARACTERS:
        text = f"{text[:_MOST_CHARACTERS]}\n(Cut short here. The whole text is in findings.json.)"
    flow.lines(wrapped(text, style), style)


def _facts(flow: Flow, facts: list[tuple[str, str]]) -> None:
    """A band of values, each under its title. An identifier is wrapped, and never shortened."""
    width, title_style, style = WIDTH / _FACTS_ACROSS, Style(6.8, QUIET), Style(8.5)
    for first in range(0, len(facts), _FACTS_ACROSS):
        cells = {
            title: wrapped(value, style, width - 2 * _GAP) for title, value in facts[first:][:_FACTS_ACROSS]
        }
        band = flow.take(title_style.leading + max(map(len, cells.values())) * style.leading + 2 * _GAP)
        flow.fill(band, BAND)
        for place, (title, lines) in enumerate(cells.items()):
            box = QRectF(
                band.left() + _GAP + place * width, band.top() + _GAP, width - _GAP, title_style.leading
            )
            flow.text(box, title, title_style)
            for line in lines:
                box = QRectF(box.left(), box.bottom(), box.width(), style.leading)
                flow.text(box, line, style)


def _signature(flow: Flow, report: Report) -> None:
    flow.y += _ABOVE_HEADING
    flow.keep_together(_GAP + ROW)
    flow.rule()
    flow.y += _GAP
    _paragraph(flow, report.signature_line, Style(8.5, INK if report.signature else _DRAFT[0], bold=True))


def _alert(flow: Flow, text: str) -> None:
    ink, ground = _ALERT
    style = Style(9.0, ink, bold=True)
    lines = wrapped(text, style, WIDTH - 4 * _GAP)
    box = flow.take(len(lines) * style.leading + 2 * _GAP)
    flow.fill(box, ground)
    flow.fill(QRectF(box.left(), box.top(), 2, box.height()), ink)
    for number, line in enumerate(lines):
        top = box.top() + _GAP + number * style.leading
        flow.text(QRectF(box.left() + 2 * _GAP, top, WIDTH - 3 * _GAP, style.leading), line, style)
    flow.y += _GAP


def _margins(painter: QPainter, number: int, pages: int, report: Report) -> None:
    small = Style(7, QUIET)
    foot = QRectF(MARGIN, PAGE_HEIGHT - 44, WIDTH, ROW)
    draw_text(
        painter,
        foot.adjusted(0, 0, -60, 0),
        f"{RESEARCH_USE}   {report.made_by}" if number == 1 else report.made_by,
        small,
    )
    draw_text(painter, foot, f"Page {number} of {pages}", small, right=True)
    if number > 1:  # a loose page must still say whose it is
        whose = [report.patient, *(report.facts.get(title) for title in ("Patient ID", "Study date"))]
        head = QRectF(MARGIN, MARGIN - 4, WIDTH, ROW)
        draw_text(painter, head.adjusted(0, 0, -160, 0), "  ·  ".join(filter(None, whose)), Style(8, QUIET))
        draw_text(painter, head, report.review_status, Style(8, QUIET), right=True)
