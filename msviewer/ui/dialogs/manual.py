"""The manual, read from the pages that come with the program. Nothing is fetched."""

import re
from os.path import normpath
from pathlib import Path

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import (
    QColor,
    QDesktopServices,
    QImage,
    QKeySequence,
    QResizeEvent,
    QTextBlock,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextFrameFormat,
    QTextTable,
)
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QListWidgetItem, QTextBrowser, QWidget

from msviewer.bundled import FIRST_MANUAL_PAGE, MANUAL
from msviewer.ui import theme
from msviewer.ui.widgets import button, column, fit_to_screen, row

_SIZE = QSize(1120, 700)
_CONTENTS_IN_LINES = 15
_MARGIN = 20
_PAGE = Qt.ItemDataRole.UserRole


def manual_pages() -> dict[Path, str]:
    """Each page with its title: the first, and then the rest in the order of the README's links."""
    readme = (MANUAL / "README.md").read_text(encoding="utf-8")

    def rank(page: Path) -> tuple[bool, bool, int]:
        place = readme.rfind(f"({page.relative_to(MANUAL).as_posix()})")  # its table of pages is at its end
        return page != FIRST_MANUAL_PAGE, place < 0, place

    pages = sorted(sorted((MANUAL / "docs").rglob("*.md")), key=rank)
    return {page: _text_of(page).partition("\n")[0].lstrip("# ").replace("`", "") for page in pages}


def _text_of(page: Path) -> str:
    return page.read_text(encoding="utf-8")


def _anchor_of(heading: str) -> str:
    """As links to a heading spell it."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


class PageView(QTextBrowser):
    """One page. Qt's Markdown gives headings no anchors and pictures their full size, so both are added."""

    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.page = FIRST_MANUAL_PAGE
        self.setAccessibleName("Page of the manual")
        self.document().setDefaultFont(theme.font(1.1))

    def show_page(self, page: Path) -> None:
        self.page = page
        self.clear()
        if page.suffix == ".md":
            self.setMarkdown(_text_of(page))
        else:
            self.setPlainText(_text_of(page))
        self.document().setDocumentMargin(_MARGIN)
        self._dress()
        self.moveCursor(QTextCursor.MoveOperation.Start)

    def go_to_heading(self, anchor: str) -> None:
        for block in self._blocks():
            if block.blockFormat().headingLevel() and _anchor_of(block.text()) == anchor:
                layout = self.document().documentLayout()
                self.document().size()  # lays out the whole page, so that it can be scrolled that far
                self.verticalScrollBar().setValue(round(layout.blockBoundingRect(block).top()))
                return

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        for cursor, look in self._pieces():
            if look.isImageFormat():
                self._fit_picture(cursor, look)

    def _blocks(self) -> list[QTextBlock]:
        document = self.document()
        return [document.findBlockByNumber(number) for number in range(document.blockCount())]

    def _pieces(self) -> list[tuple[QTextCursor, QTextCharFormat]]:
        """Each run of text in one format, selected."""
        pieces = []
        for block in self._blocks():
            for run in block.textFormats():
                cursor = QTextCursor(self.document())
                cursor.setPosition(block.position() + run.start)
                cursor.setPosition(block.position() + run.start + run.length, QTextCursor.MoveMode.KeepAnchor)
                pieces.append((cursor, QTextCharFormat(run.format)))
        return pieces

    def _dress(self) -> None:
        whole = QTextCursor(self.document())
        whole.beginEditBlock()
        for cursor, look in self._pieces():
            if look.isImageFormat():
                self._fit_picture(cursor, look)
            elif look.isAnchor():
                look.setForeground(QColor(theme.ACCENT))
                cursor.setCharFormat(look)
        for block in self._blocks():
            spacing = block.blockFormat()
            if spacing.headingLevel():
                spacing.setTopMargin(_MARGIN if spacing.headingLevel() > 1 else 0)
                spacing.setBottomMargin(_MARGIN / 3)
            if spacing.hasProperty(QTextFormat.Property.BlockCodeFence):
                spacing.setBackground(QColor(theme.RAISED))
                spacing.setNonBreakableLines(False)
            QTextCursor(block).setBlockFormat(spacing)
        for table in self.document().rootFrame().childFrames():
            if isinstance(table, QTextTable):
                _rule(table)
        whole.endEditBlock()

    def _fit_picture(self, cursor: QTextCursor, look: QTextCharFormat) -> None:
        picture = look.toImageFormat()
        image = QImage(str(self.page.parent / picture.name()))
        width = max(1, min(image.width(), self.width() - 3 * _MARGIN))
        if not image.isNull():  # Qt's own reduction would leave the text in a screenshot ragged
            pixels = round(width * self.devicePixelRatioF())
            reduced = image.scaledToWidth(pixels, Qt.TransformationMode.SmoothTransformation)
            self.document().addResource(
                QTextDocument.ResourceType.ImageResource, QUrl(picture.name()), reduced
            )
        picture.setWidth(width)
        cursor.setCharFormat(picture)


def _rule(table: QTextTable) -> None:
    look = table.format()
    look.setBorder(1)
    look.setBorderCollapse(True)
    look.setBorderBrush(QColor(theme.LINE))
    look.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
    look.setCellPadding(4)
    look.setTopMargin(_MARGIN / 3)
    look.setBottomMargin(_MARGIN / 2)
    table.setFormat(look)


class ManualWindow(QDialog):
    """The list of pages, which a search narrows, beside the page. It stays open while the reader works."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("msviewer manual")
        fit_to_screen(self, _SIZE)
        self._visited: list[tuple[Path, int]] = []  # with how far each was scrolled
        self.view = PageView()
        self.view.anchorClicked.connect(self._follow)
        self.contents = QListWidget()
        self.contents.setWordWrap(True)
        self.contents.setAccessibleName("Pages of the manual")
        for page, title in manual_pages().items():
            QListWidgetItem(title, self.contents).setData(_PAGE, str(page))
        self.contents.currentItemChanged.connect(self._show_chosen)
        self.search = QLineEdit(placeholderText="Search the manual", clearButtonEnabled=True)
        self.search.textChanged.connect(self._narrow)
        self.search.returnPressed.connect(self._find_next)
        self.addAction("Search", QKeySequence.StandardKey.Find, self.search.setFocus)
        self.back = button("Back", self._go_back)
        for widget in (self.contents, self.search):
            widget.setFixedWidth(_CONTENTS_IN_LINES * self.fontMetrics().height())
        side = column(self.search, self.contents, row(self.back, button("Close", self.close)))
        layout = row(side, self.view, margin=8)
        layout.setStretchFactor(self.view, 1)
        self.setLayout(layout)
        self._show(FIRST_MANUAL_PAGE)
        self.view.setFocus()

    @property
    def _items(self) -> dict[Path, QListWidgetItem]:
        items = map(self.contents.item, range(self.contents.count()))
        return {Path(item.data(_PAGE)): item for item in items}

    def _follow(self, link: QUrl) -> None:
        if link.scheme():  # a source on the web, which the reader has asked for
            QDesktopServices.openUrl(link)
            return
        page = Path(normpath(self.view.page.parent / link.path())) if link.path() else self.view.page
        if page.is_file():
            self._visit(page)
            self.view.go_to_heading(link.fragment())

    def _show_chosen(self, item: QListWidgetItem | None) -> None:
        if item and (page := Path(item.data(_PAGE))) != self.view.page:
            self._visit(page)
            self.view.find(self.search.text())

    def _visit(self, page: Path) -> None:
        self._visited.append((self.view.page, self.view.verticalScrollBar().value()))
        self._show(page)

    def _go_back(self) -> None:
        page, scrolled = self._visited.pop()
        self._show(page)
        self.view.verticalScrollBar().setValue(scrolled)

    def _show(self, page: Path) -> None:
        self.view.show_page(page)
        item = self._items.get(page)
        self.contents.setCurrentRow(self.contents.row(item) if item else -1)
        self.back.setEnabled(bool(self._visited))

    def _narrow(self, words: str) -> None:
        for page, item in self._items.items():
            item.setHidden(words.casefold() not in " ".join(_text_of(page).casefold().split()))

    def _find_next(self) -> None:
        """Further down this page, or else on the next page that has the words."""
        if self.view.find(self.search.text()):
            return
        pages = [page for page, item in self._items.items() if not item.isHidden()]
        if pages:
            place = pages.index(self.view.page) + 1 if self.view.page in pages else 0
            self._visit(pages[place % len(pages)])
            self.view.find(self.search.text())
