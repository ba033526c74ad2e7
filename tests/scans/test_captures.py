import numpy as np
import pytest
from PIL import Image, ImageOps

from msviewer.remarks import About
from msviewer.scans import list_series
from msviewer.scans.captures import with_panes
from msviewer.scans.masks import whole_mask
from msviewer.scans.pane_finder import find_panes
from tests.captures import capture, toy_slice


def assert_each_pane_holds_its_head(panes, boxes, slices):
    assert len(panes) == len(boxes)
    for pane, (top, left, bottom, right), pixels in zip(panes, boxes, slices, strict=True):
        head = np.asarray(Image.fromarray(pixels).resize((right - left, bottom - top))) > 60
        rows, columns = np.nonzero(head)
        inside = (pane.top <= rows + top) & (rows + top < pane.bottom)
        inside &= (pane.left <= columns + left) & (columns + left < pane.right)
        assert inside.mean() > 0.97
        assert pane.length < 1.4 * max(head.shape)


@pytest.mark.parametrize(
    ("grid", "look"),
    [
        ((1, 1), {"theme": "light", "report": True, "jpeg": 70}),
        ((1, 1), {"theme": "black", "thumbnails": 5}),
        ((1, 2), {"theme": "blue", "lines": True}),
        ((2, 2), {"theme": "dark", "thumbnails": 3, "size": (1920, 1080)}),
        ((3, 4), {"theme": "light", "jpeg": 85}),
    ],
)
def test_each_head_is_found_in_reading_order(grid, look):
    slices = [toy_slice(seed) for seed in range(grid[0] * grid[1])]
    picture, boxes = capture(slices, grid, **look)
    found = find_panes(np.asarray(picture.convert("L")))
    assert_each_pane_holds_its_head(found.panes, boxes, slices)
    if "jpeg" not in look:  # whose ringing can make a few icons pass for one
        assert len(found.thumbnails) == look.get("thumbnails", 0)


def test_heads_that_touch_are_parted():
    tight = toy_slice()[13:116, 23:106]
    panes = find_panes(np.tile(tight, (2, 3))).panes
    corners = [(top, left) for top in (0, 103) for left in (0, 83, 166)]
    np.testing.assert_allclose([pane[:2] for pane in panes], corners, atol=4)


def test_a_small_slice_that_is_no_oval_is_a_pane_too():
    lobes = toy_slice(1)
    lobes[:45, 52:76] = 0
    picture, _ = capture([*map(toy_slice, range(11)), np.pad(lobes, 36)], (3, 4))
    assert len(find_panes(np.asarray(picture.convert("L"))).panes) == 12


def test_ordinary_pictures_are_read_whole():
    head = toy_slice()
    hemispheres = head.copy()
    hemispheres[:, 62:66] = 0
    on_a_page = np.asarray(ImageOps.expand(Image.fromarray(head), 40, 255))
    wide = np.pad(head, ((0, 0), (400, 400)))
    for picture in (head, hemispheres, on_a_page, wide, np.zeros((300, 300)), np.ones((1, 1)), np.eye(50)):
        assert find_panes(picture) is None


def test_real_slices_are_whole_alone_and_found_in_a_capture(shared):
    paths = sorted(shared.glob("t2-slices/*/*[0-9].png"))[::13] + sorted(shared.glob("classes/*/*"))[::16]
    slices = [np.asarray(Image.open(path).convert("L")) for path in paths]
    assert not any(map(find_panes, slices))
    picture, boxes = capture(slices[:12], (3, 4), size=(1920, 1080), thumbnails=4, jpeg=85)
    found = find_panes(np.asarray(picture.convert("L")))
    assert len(found.panes) == 12
    for pane, (top, left, bottom, right) in zip(found.panes, boxes, strict=True):
        assert top < (pane.top + pane.bottom) / 2 < bottom and left < (pane.left + pane.right) / 2 < right


def test_a_pane_is_the_pixels_in_its_box_and_takes_a_mask_of_the_whole_picture(tmp_path):
    picture, _ = capture([toy_slice(), toy_slice(1, lesion=True)], (1, 2), theme="blue", thumbnails=2)
    picture.save(tmp_path / "shot.png")
    Image.fromarray(toy_slice()).save(tmp_path / "slice.png")
    shot, plain = list_series(tmp_path).series
    first, second, same = with_panes([shot, plain])
    assert same is plain
    assert (first.name, second.name) == ("shot.png, pane 1", "shot.png, pane 2")
    scan = second.load()
    np.testing.assert_array_equal(scan.voxels[..., 0].T, shot.load().voxels[..., 0].T[scan.pane.box.slices])
    assert not scan.coloured
    assert [remark.kind for remark in scan.warnings] == [About.ONE_PANE, About.THUMBNAILS]

    marked = np.zeros(picture.size[::-1], np.uint8)
    marked[scan.pane.box.top + 200, scan.pane.box.left + 100] = 255
    Image.fromarray(marked).save(tmp_path / "mask.png")
    assert np.argwhere(whole_mask(tmp_path / "mask.png", scan)).tolist() == [[100, 200, 0]]


def test_two_heads_that_are_cropped_close_are_two_panes():
    narrow = np.asarray(Image.fromarray(toy_slice()[10:118, 20:108]).resize((156, 216)))
    assert len(find_panes(np.tile(narrow, (1, 2))).panes) == 2
