"""The manual in the window, and the guided read."""

import pytest
from PySide6.QtCore import QUrl
from PySide6.QtGui import QTextCharFormat

from msviewer import bundled
from msviewer.ui.dialogs.manual import ManualWindow, manual_pages
from msviewer.ui.state.opening import titles


def runs_of(view):
    document = view.document()
    blocks = map(document.findBlockByNumber, range(document.blockCount()))
    return [QTextCharFormat(run.format) for block in blocks for run in block.textFormats()]


def test_every_link_and_picture_of_the_manual_works(ui):
    ui.press("Shift+F1")
    manual = ui.window.findChild(ManualWindow)
    view, links = manual.view, {}
    assert view.page == bundled.FIRST_MANUAL_PAGE and not manual.isModal()
    for page in manual_pages():
        view.show_page(page)
        for look in runs_of(view):
            if look.isImageFormat():
                picture = look.toImageFormat()
                assert 100 < picture.width() < view.width()
                assert not view.document().resource(2, QUrl(picture.name())).isNull()
            elif look.isAnchor() and not QUrl(look.anchorHref()).scheme():
                links[page, look.anchorHref()] = QUrl(look.anchorHref())
    assert links
    for (page, _), link in links.items():
        assert (page.parent / link.path()).exists()

    (page, _), link = next((key, link) for key, link in links.items() if link.path() and link.fragment())
    view.show_page(page)
    view.anchorClicked.emit(link)
    assert view.page.name == link.fileName() and view.verticalScrollBar().value() > 0
    ui.push(manual.back)
    assert view.page == page

    manual.search.setText("contact SHEET")
    manual.search.returnPressed.emit()
    assert view.textCursor().selectedText().lower() == "contact sheet"
    manual.close()


@pytest.fixture
def sample(flair, monkeypatch):
    monkeypatch.setattr(bundled, "SAMPLE_SCAN", flair)
    titles._is_sample.cache_clear()
    yield flair
    titles._is_sample.cache_clear()


def test_the_sample_is_offered_as_no_patients_prior(ui, sample, healthy):
    follow_up = ui.parts.follow_up
    for path in (sample, healthy, sample, healthy):
        ui.drop(path)
        assert follow_up.prior is None
    ui.press("V")
    assert follow_up.awaits_prior


def test_the_guided_read_goes_on_while_slices_are_still_judged(ui, sample, monkeypatch):
    monkeypatch.setattr("msviewer.ui.state.analysing.analyst.ModelRun.complete", False)
    ui.drop(sample, settle=False)
    ui.wait(lambda: ui.parts.finding_list.rows)
    ui.parts.analyst.cancel()
    ui.press("N")
    assert "2 of 5" in ui.words(ui.window.guide_bar)


def test_the_guided_read_follows_the_reader_on_the_sample_and_comes_once(
    open_window, model, flair, sample, healthy
):
    ui = open_window(lambda name: model)
    bar = ui.window.guide_bar
    ui.push(ui.window.welcome.buttons["open_sample"])
    assert "press N" in ui.words(bar) and ui.view.hasFocus()
    ui.press("N", "Y")
    assert "3 of 5" in ui.words(bar)
    ui.push(bar.next)
    assert "Shift+G" in ui.words(bar)
    ui.drop(healthy)
    assert not bar.isVisible()
    ui.drop(flair)
    ui.push(bar.skip)
    assert not bar.isVisible()
    ui.window.close()

    again = open_window(lambda name: model)
    again.drop(flair)
    assert not again.window.guide_bar.isVisible()
    again.window.commands["guide"].trigger()
    again.settle()
    assert "1 of 5" in again.words(again.window.guide_bar)
