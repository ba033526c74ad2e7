import itertools

import numpy as np
import pytest

from msviewer.lesions.findings import Location, Total
from msviewer.review.basis import Basis
from msviewer.review.editor import Editor
from msviewer.review.marks import EditError, Origin, Status
from msviewer.review.outline import Outline, StackAxes
from msviewer.review.state import Review
from msviewer.review.store import Store
from msviewer.scans import Scan
from msviewer.scans.stack import SliceStack
from tests.review import phantom
from tests.review.phantom import BY_VENTRICLE, DEEP, FAINT, LOW, MISSED, at, stroke, volume

PLANES = ("axial", "coronal", "sagittal")


def numbers(editor):
    return [item.number for item in editor.review.counted]


def test_outlines_behave_as_sets():
    random = np.random.default_rng(0)
    whole = (slice(0, 12),) * 3
    for _ in range(30):
        a, b = (Outline.of(random.integers(0, 7, 3), random.random((5, 4, 3)) < 0.3) for _ in range(2))
        one, other = a.within(whole), b.within(whole)
        assert np.array_equal((a | b).within(whole), one | other)
        assert np.array_equal((a & b).within(whole), one & other)
        assert a - b == Outline.of((0, 0, 0), one & ~other)


def test_outlines_turn_as_the_stack_does_for_every_axis_order():
    random = np.random.default_rng(1)
    outline = Outline.of((1, 2, 0), random.random((3, 2, 4)) < 0.6)
    whole = outline.within(np.s_[0:5, 0:7, 0:6])
    for order, signs in itertools.product(itertools.permutations(range(3)), [(1, 1, -1), (-1, 1, 1)]):
        affine = np.eye(4)
        affine[:3, :3] = np.eye(3)[list(order)] * signs
        for plane in PLANES:
            stack = SliceStack.of(Scan(np.zeros(whole.shape), affine), plane)
            box, mask = StackAxes(stack).on_stack(outline)
            turned = np.zeros(stack.pixels.shape, bool)
            turned[box] = mask
            assert np.array_equal(turned, stack.from_scan_grid(whole))
            assert StackAxes(stack).outline(box, mask) == outline


def test_totals_follow_decisions_and_the_models_word_stays(editor):
    assert editor.review.total() == Total(3, 2 * (108 + 32 + 32))
    editor.reject(2)
    editor.accept(4)
    editor.set_location(3, Location.JUXTACORTICAL)
    review = editor.review
    assert numbers(editor) == [1, 3, 4]
    assert np.array_equal(review.mask() > 0, volume(BY_VENTRICLE, LOW, FAINT) > 0)
    assert review.total_at(Location.JUXTACORTICAL) == Total(1, 64)
    assert review.item(3).mark.proposal.touches == (Location.INFRATENTORIAL,)
    assert [review.item(n).mark.proposal.status for n in (2, 4)] == [Status.PROPOSED, Status.DOUBTFUL]
    assert review.item(2).lesion.votes == phantom.VOTES


@pytest.mark.parametrize("plane", PLANES)
def test_a_click_grows_the_missed_lesion_in_any_plane(editor, stack, plane):
    seen = SliceStack.of(stack.scan, plane)
    number = editor.add(seen, at(seen, 17, 44, 11))
    item = editor.review.item(number)
    assert np.array_equal(editor.review.mask() == number, volume(MISSED) > 0)
    assert (number, item.mark.origin, item.lesion.side, item.lesion.votes) == (5, Origin.READER, "left", {})
    assert (item.location, item.lesion.volume_mm3) == (Location.DEEP, pytest.approx(150))
    index, row, column = editor.review.focus(seen, number)
    labels = editor.review.labels(seen, index)
    assert labels[row, column] == number
    assert np.array_equal(labels, seen.from_scan_grid(editor.review.mask())[index])


def test_a_click_on_a_doubtful_proposal_restores_it_and_one_on_nothing_is_refused(editor, stack):
    assert editor.add(stack, at(stack, 51, 15, 14)) == 4
    for nowhere in (at(stack, 52, 48, 16), (99, 0, 0)):
        with pytest.raises(EditError):
            editor.add(stack, nowhere)
    with pytest.raises(EditError, match="another series"):
        editor.brush(phantom.stack(), 3, [(10, 10)], 2)
    assert numbers(editor) == [1, 2, 3, 4]


def test_the_brush_counts_from_3_mm_and_joins_what_it_touches(editor, stack):
    editor.brush(*stroke(stack, (25, 30, 12)))
    assert editor.review.item(5).mark.status is Status.DOUBTFUL
    editor.brush(*stroke(stack, (25, 30, 12), (25, 37, 12)))
    assert (numbers(editor), editor.review.item(5).lesion.volume_mm3) == ([1, 2, 3, 5], pytest.approx(16))
    editor.set_note(5, "thin")
    editor.brush(*stroke(stack, (25, 30, 12), (21, 23, 12)))
    assert numbers(editor) == [1, 2, 3]
    assert (editor.review.item(2).mark.note, editor.review.item(2).mark.redrawn) == ("thin", True)


def test_the_brush_is_round_in_millimetres_and_stops_at_the_edge(editor, stack):
    coronal = SliceStack.of(stack.scan, "coronal")
    editor.brush(*stroke(coronal, (2, 50, 10), radius_mm=4))
    i, j, k = np.indices(phantom.SHAPE)
    assert np.array_equal(editor.review.mask() == 5, (j == 50) & (np.hypot(i - 2, 2 * (k - 10)) <= 4))
    editor.brush(coronal, 3, [(-50, -50), (-40, -60)], 2)
    assert numbers(editor) == [1, 2, 3, 5]


def test_erasing_splits_relocates_and_finally_rejects(editor, stack):
    sagittal = SliceStack.of(stack.scan, "sagittal")
    editor.erase(*stroke(sagittal, (41, 30, 10), radius_mm=9))
    assert [(item.number, item.location) for item in editor.review.counted if item.number in (1, 5)] == [
        (1, Location.DEEP),
        (5, Location.PERIVENTRICULAR),
    ]
    for k in (12, 13):
        editor.erase(*stroke(stack, (20, 22, k), radius_mm=6))
    assert editor.review.item(2).mark.status is Status.REJECTED
    assert editor.review.total().volume_mm3 == pytest.approx(2 * (108 - 18 + 32))


def test_undo_and_redo_walk_through_every_kind_of_edit(editor, stack, open_editor):
    edits = [
        lambda: editor.reject(1),
        lambda: editor.accept(4),
        lambda: editor.add(stack, at(stack, 17, 44, 11)),
        lambda: editor.brush(*stroke(stack, (20, 22, 12), (18, 43, 12))),
        lambda: editor.erase(*stroke(stack, (25, 41, 2), radius_mm=1)),
        lambda: editor.set_location(3, Location.DEEP),
        lambda: editor.set_note(3, "x"),
        lambda: editor.set_scan_note("y"),
        lambda: editor.import_mask([Outline.of((50, 40, 8), np.ones((3, 3, 3), bool))]),
        editor.set_reviewed,
    ]
    states = [editor.review.edits]
    for edit in edits:
        edit()
        assert editor.review.edits not in states
        states.append(editor.review.edits)
    for state in states[-2::-1]:
        editor.undo()
        assert editor.review.edits == state
    assert (editor.undo_title, editor.redo_title, numbers(open_editor())) == (None, "reject", [1, 2, 3])
    for state in states[1:]:
        editor.redo()
        assert editor.review.edits == state
    assert open_editor().review.edits == states[-1]


def test_work_done_before_the_model_answers_is_kept_and_counted_once(stack, tmp_path):
    editor = Editor(stack, Store(tmp_path))
    assert not editor.review.assessed
    assert editor.add(stack, at(stack, 42, 30, 10)) == 1
    assert (editor.review.item(1).location, editor.review.total_at(None).count) == (None, 1)
    editor.use(phantom.basis(stack, (DEEP, BY_VENTRICLE)))
    assert editor.review.total().count == 2
    assert editor.review.item(1).mark.origin is Origin.READER
    assert editor.review.item(1).location is Location.PERIVENTRICULAR
    editor.undo()
    assert {item.mark.origin for item in editor.review.items} == {Origin.MODEL}


def test_a_picture_that_the_models_refuse_can_be_reviewed(tmp_path):
    stack = SliceStack.of(Scan(phantom.voxels()[:, :, 11:12], None))
    editor = Editor(stack, Store(tmp_path))
    editor.use(Basis.of(stack, None, "1.0", "This looks like a knee."))
    number = editor.add(stack, (0, 44, 18))
    editor.set_location(number, Location.DEEP)
    assert np.array_equal(editor.review.mask(), volume(MISSED)[:, :, 11:12])
    assert editor.review.total_at(Location.DEEP) == Total(1, None)


def test_a_newer_model_loses_no_edit_and_its_new_lesion_is_not_called_reviewed(editor, stack):
    editor.reject(2)
    editor.set_note(1, "ovoid")
    editor.set_reviewed()
    before = editor.review.mask()
    wider = np.s_[18:23, 20:24, 12:14]
    editor.use(phantom.basis(stack, (wider, np.s_[39:44, 28:35, 9:12]), model="2.0"))
    assert np.array_equal(editor.review.mask(), before)
    assert (editor.review.reviewed, editor.review.item(1).mark.note) == (True, "ovoid")
    editor.use(phantom.basis(stack, (MISSED, wider), model="3.0"))
    assert not editor.review.reviewed
    assert np.array_equal(editor.review.mask() > 0, volume(BY_VENTRICLE, LOW, MISSED) > 0)
    assert len({item.number for item in editor.review.items}) == len(editor.review.items)


def test_a_small_rejection_does_not_hide_a_large_new_proposal(editor, stack):
    editor.reject(2)
    large = np.s_[12:28, 14:28, 12:15]
    editor.use(phantom.basis(stack, (large,), doubtful=(), model="2.0"))
    assert np.array_equal(editor.review.mask() > 0, volume(large, DEEP) == 1)


@pytest.mark.parametrize("plane", PLANES)
def test_a_cut_in_any_plane_splits_a_lesion_and_loses_no_voxel(editor, stack, plane):
    ends = {
        "axial": ((42, 25, 10), (42, 37, 10)),
        "coronal": ((42, 30, 6), (42, 30, 14)),
        "sagittal": ((42, 31, 6), (42, 31, 14)),
    }
    seen, index, (start, end), _ = stroke(SliceStack.of(stack.scan, plane), *ends[plane])
    before = editor.review.mask() > 0
    editor.split(seen, index, start, end)
    assert numbers(editor) == [1, 2, 3, 5]
    assert len(editor.review.item(5).mark.outline) in (36, 54)
    assert np.array_equal(editor.review.mask() > 0, before)
    editor.merge([5, 1])
    assert (len(numbers(editor)), editor.review.total()) == (3, Total(3, 344))


def test_several_edits_together_are_one_step_or_none(editor):
    with pytest.raises(EditError), editor.together("reject"):
        editor.reject(1)
        editor.reject(99)
    assert (numbers(editor), editor.undo_title) == ([1, 2, 3], None)
    with editor.together("reject"):
        editor.reject(1)
        editor.reject(2)
    editor.undo()
    assert numbers(editor) == [1, 2, 3]


def test_many_decisions_at_once_are_those_made_in_turn(stack, tmp_path, monkeypatch):
    random = np.random.default_rng(0)
    spots = [np.s_[i : i + 4, j : j + 4, 14:16] for i in range(10, 58, 8) for j in range(10, 50, 8)]
    touching = [np.s_[10:14, 10:14, 16:18], np.s_[10:14, 10:14, 18:20]]
    basis = phantom.basis(stack, spots, doubtful=touching)
    at_once, in_turn = (Editor(stack, Store(tmp_path / name)) for name in "ab")
    at_once.use(basis)
    in_turn.use(basis)
    decisions = [(Editor.reject, number) for number in random.permutation(30)[:20].tolist() if number > 1]
    decisions += [(Editor.accept, number) for number in (*range(2, 12), 32, 31)]
    for decide, number in decisions:
        decide(in_turn, number)

    rows_made, make_row = [], Review._item
    monkeypatch.setattr(
        Review, "_item", lambda *given, **named: rows_made.append(1) or make_row(*given, **named)
    )
    with at_once.together("decide"):
        for decide, number in decisions:
            decide(at_once, number)
    assert len(rows_made) <= len(decisions) + 2 * 32
    assert at_once.review.edits == in_turn.review.edits
    assert len(at_once.review.items) == 30  # the two doubtful ones have joined the first
