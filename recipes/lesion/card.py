"""The bundled lesion model's card: its data, and what was measured on patients that it never saw."""

from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from msviewer.methods.lesion import METHOD, LesionModel, Voting
from msviewer.methods.reading import VOTE_THRESHOLD, VOTER_TITLES, VOTERS
from msviewer.scans.sequence import Sequence
from msviewer.training.lesion.cross_validation import CrossValidation, slice_summary
from msviewer.training.lesion.figures import OneVoter, Outcome, joined, mask_figures, outcome, slice_figures
from msviewer.training.lesion.site import fingerprint
from msviewer.training.lesion.trials import FoldNetworks, Form, Trial
from msviewer.training.lesion.voting import Examples, FinderAlone, what_adds_what
from msviewer.training.result_tables import interval
from recipes.lesion import calibration
from recipes.lesion.ablation import WITHHELD, read_again
from recipes.lesion.anatomy_figures import anatomy_figures
from recipes.lesion.healthy import healthy_trials
from recipes.lesion.recipe import SCHEDULE, SITES_LEFT_OUT
from recipes.papers import CREDIT

_FURTHER_CREDIT = (
    " T2 pictures: Loizou et al., Laboratory of eHealth, University of Cyprus, and the Institute of Neurology"
    " and Genetics, Nicosia. Label maps of heads: Billot et al., SynthSeg, Medical Image Analysis 86, 2023."
    " Region map: LST-AI. See CREDITS.md."
)
THICK, EVERY_FLAIR = "Thick-slice FLAIR", "All FLAIR"


def card(
    validation: CrossValidation, networks: list[FoldNetworks], model: LesionModel, data: Path
) -> dict[str, Any]:
    """`networks` are those of each fold, and `model` is the one that is shipped."""
    flair, t2 = validation.outcomes(Sequence.FLAIR), validation.outcomes(Sequence.T2)
    groups = {THICK: [each for each in flair if _is_thick(each.trial)]}
    for site in SITES_LEFT_OUT:
        groups[f"1 mm FLAIR, site left out: {site}"] = [each for each in flair if each.trial.row.site == site]
    groups |= {
        EVERY_FLAIR: flair,
        "All FLAIR, with 15% noise": validation.outcomes(Sequence.FLAIR, Form.NOISY),
        "T2, against the FLAIR's masks": [each for each in t2 if each.trial.row.site],
    }
    pictures = {
        "FLAIR slices as JPEG": validation.outcomes(Sequence.FLAIR, Form.PICTURE),
        "T2 slices as JPEG": validation.outcomes(Sequence.T2, Form.PICTURE),
        "T2 screenshots from Cyprus": [each for each in t2 if not each.trial.row.site],
    }
    as_jpeg = [*pictures["FLAIR slices as JPEG"], *pictures["T2 slices as JPEG"]]
    splits = [
        (validation.examples(fold, False), validation.examples(fold, True)) for fold in validation.folds
    ]
    healthy = healthy_trials(model, data)
    return {
        "method": METHOD,
        "settings": {"seed": validation.seed, "steps_and_rate": SCHEDULE},
        "credit": CREDIT + _FURTHER_CREDIT,
        "made_with": f"msviewer {version('msviewer')}",
        "fold_of": dict(validation.fold_of),
        "masks_seen": sorted({fingerprint(each.trial.truth) for each in (*flair, *t2)}),
        "measured": {"FLAIR": slice_summary([validation], Sequence.FLAIR)[0]},
        "lesions_in_a_healthy_brain": {
            name: _count(outcome(trial, model.voters)) for name, trial in healthy.items()
        },
        "by_group": {name: _both(outcomes) for name, outcomes in groups.items()},
        "calibration": {
            "Regions of FLAIR scans": calibration.of_regions(flair),
            "Slices of FLAIR scans": calibration.of_slices(flair),
            "Regions of T2 and of pictures": calibration.of_regions([*t2, *as_jpeg]),
        },
        "anatomy": anatomy_figures(flair),
        "by_part": _what_each_part_adds(validation, networks, model, healthy["FLAIR"]),
        "by_scan": [_scan(each) for each in flair],
        "healed": [_count(each) for each in validation.outcomes(Sequence.FLAIR, Form.HEALED)],
        "pictures": {name: _calls(outcomes) for name, outcomes in pictures.items()},
        "proposals": what_adds_what(splits, validation.seed),
    }


def _what_each_part_adds(
    validation: CrossValidation, networks: list[FoldNetworks], model: LesionModel, healthy: Trial
) -> dict[str, Any]:
    """On the held-out thick FLAIR scans, and in the healthy one with the shipped model."""
    thick = [
        trial
        for trial in validation.trials
        if trial.sequence is Sequence.FLAIR and trial.form is Form.AS_ACQUIRED and _is_thick(trial)
    ]
    folds = [validation.fold_of[trial.subject] for trial in thick]
    # The key None stands for the shipped voters.
    voters: dict[int | None, Voting] = {None: model.voters}
    alone: dict[int | None, Voting] = {None: FinderAlone(Examples.of(validation.trials))}
    for number in validation.folds:
        voters[number] = validation.voters[number]
        alone[number] = FinderAlone(validation.examples(number, held_out=False))

    def figures(
        trials: list[Trial], in_healthy: Trial, by_fold: Mapping[int | None, Voting]
    ) -> dict[str, Any]:
        outcomes = [outcome(trial, by_fold[fold]) for trial, fold in zip(trials, folds, strict=True)]
        return _both(outcomes) | {"healthy": _count(outcome(in_healthy, by_fold[None]))}

    parts = {"Whole model": figures(thick, healthy, voters)}
    for name in VOTERS[:-1]:
        by_fold = {fold: OneVoter(each, name) for fold, each in voters.items()}
        parts[f"{VOTER_TITLES[name]} decides alone"] = figures(thick, healthy, by_fold)
    parts["No voters"] = figures(thick, healthy, alone)
    for name in WITHHELD:
        trials = [
            read_again(trial, (networks[fold].finder,), name)
            for trial, fold in zip(thick, folds, strict=True)
        ]
        parts[name] = figures(trials, read_again(healthy, model.finders, name), voters)
    return parts


def _is_thick(trial: Trial) -> bool:
    return trial.row.site not in SITES_LEFT_OUT


def _both(outcomes: list[Outcome]) -> dict[str, Any]:
    return {"masks": mask_figures(outcomes), "slices": slice_figures(outcomes)}


def _scan(outcome: Outcome) -> dict[str, Any]:
    trial = outcome.trial
    millilitres = float(trial.truth.sum() * np.prod(trial.stack.spacing_mm or 0) / 1000)
    return {"subject": trial.subject, "ml": round(millilitres, 1), "count": _count(outcome)} | mask_figures(
        [outcome]
    )


def _calls(outcomes: list[Outcome]) -> dict[str, Any]:
    """A refused picture is called wrong."""
    positive, votes = (
        joined(outcomes, lambda each: each.positive),
        joined(outcomes, lambda each: each.votes[:, -1]),
    )
    right = (votes > 0) & ((votes >= VOTE_THRESHOLD) == positive)
    calls: dict[str, Any] = {}
    for name, chosen in (("lesion", positive), ("none", ~positive)):
        calls |= {
            name: int(chosen.sum()),
            f"{name}_right": interval(right[chosen].mean() if chosen.any() else None),
        }
    return calls | {"refused": int((votes == 0).sum())}


def _count(outcome: Outcome) -> int:
    return 0 if outcome.findings is None else len(outcome.findings.lesions)
