"""The rules of claims 1 to 3 and 16, which read the histories of one family of runs. docs/claims.md has the reasons."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from experiments.analysis.errors import TooLittleData
from experiments.analysis.resampling import Estimate
from experiments.claims.verdicts import Check, Finding, Reading, Verdict, below, holds, number
from experiments.measure.stages import SIDES
from experiments.study.families import Family, Method, mean_finals, shared_seeds
from experiments.study.paired import paired_difference
from experiments.study.presets import PAPER_W

_LOSSES = {"validation_loss": "validation loss", "train_loss": "training loss"}  # the paper says only "loss"


def beats_addition(family: Family) -> Finding:
    """1a. The paper's w has a lower loss than direct addition."""
    weighted, add = _paired(f"w = {PAPER_W} and add", family.find("weighted", PAPER_W), family.add)
    return _lower(weighted, [add])


def best_weight(family: Family) -> Finding:
    """1b. It has a lower loss than every other w of the grid, which must go to both sides of it."""
    (weighted,) = _paired(f"w = {PAPER_W}", family.find("weighted", PAPER_W))
    others = [method for method in family.sweep if method is not weighted and shared_seeds([method, weighted])]
    if {method.model.w < PAPER_W for method in others} != {True, False}:
        raise TooLittleData(f"It needs runs of a w below {PAPER_W} and of one above. Train them with `helix sweep-w`.")
    return _lower(weighted, others)


def linear_and_add(family: Family) -> Finding:
    """2. Linear & Add has a lower loss than direct addition, and than the paper's w."""
    methods = family.find("linear-add"), family.add, family.find("weighted", PAPER_W)
    ours, *others = _paired(f"linear-add, add and w = {PAPER_W}", *methods)
    found, width = _lower(ours, others), ours.model.d_model
    extra = number("further parameters of linear-add", 2 * (2 * width + 1) * width, ",.0f")  # a dense layer a side
    return replace(found, controls=[*found.controls, extra])


def adding_back(family: Family) -> Finding:
    """16. Linear & Add has a lower loss than the linear layer alone."""
    ours, other = _paired("linear-add and linear", family.find("linear-add"), family.find("linear"))
    return _lower(ours, [other])


def position_outweighs(family: Family) -> Finding:
    """3. With the paper's w, from which it argues, the tokens spread less than the positions, on both sides."""
    (weighted,) = _paired(f"w = {PAPER_W}", family.find("weighted", PAPER_W))
    ratios = np.array([list(weighted.curves(f"{side}_ratio").values()) for side in SIDES])  # (sides, seeds, epochs)

    def reading(method: Method) -> Reading:
        means = {side: mean_finals([method], f"{side}_ratio")[0] for side in SIDES}
        checks = [below(f"meaning over position in the {side}", mean, 1) for side, mean in means.items()]
        return Reading(family.label(method), checks, decides=method is weighted)

    others = [m for m in family.compared if m is not weighted and np.isfinite(mean_finals([m], "encoder_ratio")).all()]
    starts = [ratio for run in weighted.runs.values() for ratio in run.initial_ratios.values() if ratio is not None]
    by_epoch = {epoch: holds(ratio < 1) for epoch, ratio in enumerate(ratios.mean(axis=1).max(axis=0), 1)}
    return Finding(
        [reading(method) for method in (weighted, *others)],
        {"seeds": [holds(ratio < 1) for ratio in ratios[..., -1].max(axis=0)]},
        {family.label(weighted): by_epoch},
        holds(max(starts) < 1),
        [number("before training", float(np.mean(starts)))],
        "none; the mean of the seeds",
    )


def _paired(wanted: str, *methods: Method | None) -> list[Method]:
    found = [method for method in methods if method]
    if len(found) < len(methods) or not shared_seeds(found):
        raise TooLittleData(f"It needs finished runs of {wanted} on the same seeds. Train them with `helix train`.")
    return found


def _lower(ours: Method, others: Sequence[Method]) -> Finding:
    """That one method ends with a lower loss than each of the others, on the seeds that the two share."""
    readings, epochs = [], {}
    seeds: list[Verdict] = []
    for column, label in _LOSSES.items():
        pairs = [paired for other in others if (paired := paired_difference(ours.curves(column), other.curves(column)))]
        checks = [
            _check(f"{ours.model.method} minus {other.model.method}", p.mean[-1], p.margin, len(p.seeds))
            for other, p in zip(others, pairs, strict=True)
        ]
        readings.append(Reading(label, checks))
        gaps = np.max([p.mean for p in pairs], axis=0)
        epochs[f"mean {label}, without its interval"] = {epoch: holds(gap < 0) for epoch, gap in enumerate(gaps, 1)}
        finals = [dict(zip(p.seeds, p.differences[:, -1], strict=True)) for p in pairs]
        seeds += (holds(all(last[seed] < 0 for last in finals)) for seed in sorted(shared_seeds([ours, *others])))
    losses = zip((ours, *others), mean_finals([ours, *others], "validation_loss"), strict=True)
    controls = [number(f"validation loss of {method.model.method}", loss, ".3f") for method, loss in losses]
    return Finding(readings, {"seeds": seeds}, epochs, controls=controls, interval_from="paired seeds")


def _check(label: str, gap: float, margins: np.ndarray | None, seeds: int) -> Check:
    """One seed gives no interval, and so decides nothing."""
    if margins is not None:
        return below(f"{label} ({seeds} seeds)", Estimate(float(gap), float(margins[-1])), 0, "+.3f")
    check = below(f"{label} (one seed)", gap, 0, "+.3f")
    return replace(check, number=replace(check.number, margin=None), verdict="inconclusive")
