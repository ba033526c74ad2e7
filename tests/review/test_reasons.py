from dataclasses import replace

from msviewer.export.lesion_columns import lesion_data
from msviewer.review.basis import Basis
from tests.review import phantom


def basis_saying(stack, sentence, hybrid=phantom.VOTES["hybrid"]):
    findings = phantom.findings(stack)
    said = {"votes": phantom.VOTES | {"hybrid": hybrid}, "reasons": {"hybrid": sentence}}
    return Basis.of(
        stack, replace(findings, lesions=tuple(replace(x, **said) for x in findings.lesions)), "1"
    )


def exported_reasons(editor, number):
    return lesion_data(editor.review.item(number), private=True, trends={})["reasons"]


def test_reasons_stay_with_the_votes_through_an_edit_and_are_never_another_models(open_editor, stack):
    editor = open_editor()
    editor.use(basis_saying(stack, "For: bright."))
    editor.brush(*phantom.stroke(stack, (44, 30, 10), (46, 30, 10)))
    assert editor.review.item(1).mark.redrawn
    assert exported_reasons(editor, 1) == {"hybrid": "For: bright."}

    editor = open_editor()
    editor.accept(2)
    editor.use(basis_saying(stack, "For: ovoid.", hybrid=0.6))
    assert editor.review.item(2).lesion.votes == phantom.VOTES
    assert exported_reasons(editor, 2) == {}
    assert exported_reasons(editor, 3) == {"hybrid": "For: ovoid."}
