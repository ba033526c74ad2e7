"""Pasting, screen captures and the contact sheet."""

import base64
import csv
import io
import threading
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QMimeData, QUrl
from PySide6.QtGui import QGuiApplication, QImage

from msviewer.anatomy.unseen import Unseen
from msviewer.pipeline.study import reviewed_choice
from msviewer.scans.sequence import Sequence
from msviewer.studies import Study
from tests.captures import capture, toy_slice
from tests.pdf_text import pdf_text
from tests.ui import fakes


@pytest.fixture(autouse=True)
def eight_bits(monkeypatch):
    monkeypatch.setattr(fakes, "BRIGHT", 230)
    yield
    QGuiApplication.clipboard().clear()


def png(pixels):
    stream = io.BytesIO()
    Image.fromarray(pixels).save(stream, "PNG")
    return stream.getvalue()


def offer(*addresses, image=None):
    mime = QMimeData()
    mime.setUrls([QUrl(address) for address in addresses])
    if image is not None:
        mime.setImageData(QImage.fromData(png(image)))
    return mime


def test_pasted_and_dragged_pictures_are_judged_and_kept_in_memory(ui, tmp_path):
    QGuiApplication.clipboard().setImage(QImage.fromData(png(toy_slice(lesion=True))))
    ui.press("Ctrl+V")
    ui.settle()
    np.testing.assert_array_equal(ui.parts.library.current.stack.pixels[0], toy_slice(lesion=True))
    assert ui.list_lines[1] == "Pasted picture 1\nClipboard\nLesion seen"

    deep = toy_slice(1).astype(np.uint16) * 200
    as_bytes = QMimeData()
    as_bytes.setData("image/png", png(deep))
    spelt_out = "data:image/png;base64," + base64.b64encode(png(toy_slice(2))).decode()
    from_chrome = offer("https://example.invalid/a.png")
    from_chrome.setData('application/octet-stream;name="a.png"', png(toy_slice(4)))
    for mime, pixels in (
        (from_chrome, toy_slice(4)),
        (as_bytes, deep),
        (offer(spelt_out), toy_slice(2)),
        (offer("https://example.invalid/a.png", image=toy_slice(3)), toy_slice(3)),
    ):
        ui.drop_data(mime)
        np.testing.assert_array_equal(ui.parts.library.current.stack.pixels[0], pixels)
    assert len(ui.parts.entries.all) == 5
    ui.window.close()
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["settings.json"]


def test_copied_files_come_before_their_icon_and_other_things_get_a_reason(ui, tmp_path):
    (tmp_path / "a.png").write_bytes(png(toy_slice()))
    clipboard = QGuiApplication.clipboard()
    clipboard.setMimeData(offer((tmp_path / "a.png").as_uri(), image=toy_slice(5)))
    ui.press("Ctrl+V")
    ui.settle()
    ui.drop_data(offer("https://example.invalid/a.png"))
    assert "fetches nothing" in ui.words()
    clipboard.setText("some words")
    ui.press("Ctrl+V")
    assert "no picture or file" in ui.words()
    damaged = QMimeData()
    damaged.setData("image/png", png(toy_slice())[:20])
    ui.drop_data(damaged)
    assert "Pasted picture 1 is damaged" in ui.words()
    assert [entry.series.name for entry in ui.parts.entries.all] == ["a.png"]


def test_a_capture_shows_its_panes_on_a_map(ui, tmp_path):
    picture, _ = capture([toy_slice(), toy_slice(1, lesion=True)], (1, 2), size=(900, 600), thumbnails=2)
    picture.save(tmp_path / "shot.png")
    ui.drop(tmp_path / "shot.png")
    assert [line.splitlines()[::2] for line in ui.list_lines[1:]] == [
        ["shot.png, pane 1", "None seen"],
        ["shot.png, pane 2", "Lesion seen"],
    ]
    bar, found = ui.window.capture_bar, ui.parts.capture_map.pane.capture
    assert "Pane 1 of 2" in ui.words(bar) and "Passed over: 2 small images" in ui.words(bar)
    ui.click(bar.map, bar.map.frame_of(found.panes[1], found).center())
    ui.settle()
    assert "Pane 2 of 2" in ui.words(bar) and len(ui.table()) == 1

    ui.push(bar.whole)
    assert ui.parts.library.current.stack.pixels.shape == (1, 600, 900) and not bar.isVisible()
    ui.press("N", "K")
    ui.drop(tmp_path / "shot.png")
    assert "stored work on the whole picture" in ui.words(bar)
    pane = ui.parts.library.current.entry.series
    assert reviewed_choice(Study((pane,)), ui.parts.editors.store).series is pane.whole


def test_cancelling_a_drop_counts_the_pictures_that_it_leaves_out(ui, tmp_path, monkeypatch):
    gate = threading.Event()
    monkeypatch.setattr(
        "msviewer.ui.state.opening.opener._with_panes",
        lambda series, _: (len(series) == 1 or gate.wait(30)) and list(series),
    )
    for place in range(4):
        (tmp_path / f"{place}.png").write_bytes(png(toy_slice(place)))
    ui.drop(*sorted(tmp_path.glob("*.png")), settle=False)
    ui.wait(lambda: ui.parts.entries.all)
    ui.click(ui.window.status.stop, ui.window.status.stop.rect().center())
    gate.set()
    ui.settle()
    assert len(ui.parts.entries.all) == 1
    assert "Cancelled, with 3 pictures not opened." in ui.words()


def test_many_pictures_give_a_sheet_that_sorts_and_exports(ui, tmp_path):
    names = ["=Doe 1.png", "Doe 2.png", "Doe 3.png", "Doe 10.png"]
    for place, name in enumerate(names):
        (tmp_path / name).write_bytes(png(toy_slice(place, lesion=place == 2)))
    ui.drop(*(tmp_path / name for name in names))
    page = ui.window.workspace.sheet
    assert page.isVisible() and page.heading.text() == "4 slices: lesion seen 1, none seen 3"
    assert not ui.window.commands["accept"].isEnabled()

    ui.choose(page.order, "Highest vote")
    page.save_to(tmp_path / "sheet.csv", "csv")
    page.save_to(tmp_path / names[0], "csv")
    ui.settle()
    assert "never written to" in page.message.text()
    first, second, *_ = csv.DictReader((tmp_path / "sheet.csv").read_text(encoding="utf-8").splitlines())
    cells = [first[column] for column in ("name", "verdict", "lesions", "anfis", "hmm", "hybrid")]
    assert cells == ["Doe 3.png", "lesion", "1", "0.91", "0.32", "0.77"]
    assert second["name"] == "'=Doe 1.png"

    ui.press("H")
    page.save_to(tmp_path / "sheet.pdf", "pdf")
    ui.settle()
    text = pdf_text(tmp_path / "sheet.pdf")
    assert "1. Scan 3" in text and "Hybrid 77%" in text and "Doe" not in text

    page.tiles.setFocus()
    ui.press("Home", "Return")
    ui.settle()
    assert ui.parts.library.current.entry.series.name == "Doe 3.png" and not page.isVisible()
    layers = ui.parts.library.current.entry.summary.tile.layers()
    assert layers.lesions.sum() == 64 and layers.grey[layers.lesions].min() == 255
    ui.press("Ctrl+G")
    assert page.isVisible()
    ui.press("Esc")
    assert ui.view.isVisible()


def changed_findings(monkeypatch, change):
    plain = fakes.findings_of
    monkeypatch.setattr(fakes, "findings_of", lambda stack, mask: change(plain(stack, mask)))


def two_patients(tmp_path):
    """Two folders with the same two names. Only the second's `1.png` has a lesion."""
    paths = [tmp_path / folder / name for folder in ("Doe", "Roe") for name in ("1.png", "2.png")]
    for place, path in enumerate(paths):
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(png(toy_slice(place, lesion=place == 2)))
    return paths


def saved_rows(ui, path):
    ui.window.workspace.sheet.save_to(path, "csv")
    ui.settle()
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def test_a_panes_report_says_in_its_heading_and_impression_that_there_are_others(ui, tmp_path, monkeypatch):
    changed_findings(monkeypatch, lambda found: replace(found, unseen=(Unseen.OTHER_SLICES,)))
    capture([toy_slice(), toy_slice(1, lesion=True)], (1, 2), size=(900, 600))[0].save(tmp_path / "shot.png")
    ui.drop(tmp_path / "shot.png")
    report = ui.parts.reporter.report(private=False)
    assert report.patient.endswith("/shot.png, pane 1")
    assert report.impression.startswith("No lesion seen on this slice, pane 1 of 2 in a screen capture.")


def test_a_sheet_says_whose_each_slice_is_and_counts_those_without_a_verdict(ui, tmp_path):
    paths = two_patients(tmp_path)
    paths[3].write_bytes(paths[3].read_bytes()[:900])
    ui.drop(*paths)
    page = ui.window.workspace.sheet
    assert page.tiles.model().index(2).data().startswith("1.png\nRoe\n")
    assert [row["patient"] for row in saved_rows(ui, tmp_path / "a.csv")] == ["Doe", "Doe", "Roe", "Roe"]
    page.save_to(tmp_path / "sheet.pdf", "pdf")
    ui.settle()
    text = pdf_text(tmp_path / "sheet.pdf")
    assert "4 slices: cannot be opened 1, lesion seen 1, none seen 2." in text and text.count("Roe") == 2
    ui.press("H")
    assert "Roe" not in str(saved_rows(ui, tmp_path / "b.csv"))


def test_a_sheet_has_the_stored_work_on_slices_that_have_not_been_opened_again(ui, tmp_path):
    paths = two_patients(tmp_path)
    ui.drop(paths[1])
    ui.parts.reviewer.correct_sequence(Sequence.T1)
    ui.drop(paths[2])
    ui.press("N", "X", "Ctrl+Shift+W")
    ui.drop(*paths)
    rows = saved_rows(ui, tmp_path / "a.csv")
    assert [row["verdict"] for row in rows] == ["none", "unsupported", "lesion", "none"]
    assert [row["review"] for row in rows] == ["", "", "None seen, edited", ""]

    for stored in ui.parts.reviewer.stored():
        ui.parts.reviewer.delete_stored(stored.key)
    ui.settle()
    rows = saved_rows(ui, tmp_path / "a.csv")
    assert (rows[1]["verdict"], rows[2]["review"]) == ("none", "")


def test_a_mass_is_named_on_its_tile_and_not_above_the_whole_sheet(ui, tmp_path, monkeypatch):
    def as_masses(found):
        return replace(found, lesions=tuple(replace(each, mass_like=True) for each in found.lesions))

    changed_findings(monkeypatch, as_masses)
    ui.drop(*two_patients(tmp_path))
    assert saved_rows(ui, tmp_path / "a.csv")[2]["outcome"] == "Mass-like lesion"
    ui.parts.contact_sheet.read(ui.parts.contact_sheet.slices[2])
    ui.settle()
    assert "mass-like" in ui.words(ui.window.notices)
    ui.press("Ctrl+G")
    assert "mass-like" not in ui.words(ui.window.notices)
