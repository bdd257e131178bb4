"""The rules of claims 1, 2 and 16, which compare the last validation loss of runs on the same seeds."""

from collections.abc import Callable, Sequence

from experiments.analysis.errors import TooLittleData
from experiments.claims.verdicts import Check, Finding, below
from experiments.measure.stages import SIDES
from experiments.study.families import Family, Method, mean_finals, shared_seeds
from experiments.study.paired import paired_difference
from experiments.study.presets import PAPER_W, PRESETS

ENOUGH_SEEDS = 3  # with fewer, a smaller preset that has more is preferred


def best_weight(families: Sequence[Family]) -> Finding:
    """1. The paper's w has a lower loss than direct addition and than every other w, of which one is smaller."""
    family, (weighted, add) = _choose(families, f"w = {PAPER_W} and add", lambda f: (_weighted(f), f.add))
    others = [m for m in family.sweep if m is not weighted and m is not add and m.runs.keys() & weighted.runs.keys()]
    checks = [_beats(weighted, other) for other in (add, *others)]
    if not any(other.model.w < PAPER_W for other in others):
        checks.append(Check("the number of smaller w trained", None, None, "0", "1 or more", "inconclusive"))
    return _finding(family, checks, weighted, [add, *others])


def linear_and_add(families: Sequence[Family]) -> Finding:
    """2. Linear & Add has a lower loss than direct addition, and than the paper's w."""
    wanted = f"linear-add, add and w = {PAPER_W}"
    family, (ours, *others) = _choose(families, wanted, lambda f: (f.find("linear-add"), f.add, _weighted(f)))
    width = ours.model.d_model
    extra = f" Linear & Add has {2 * (2 * width + 1) * width:,} more parameters."  # a dense layer on each side
    return _finding(family, [_beats(ours, other) for other in others], ours, others, extra)


def adding_back(families: Sequence[Family]) -> Finding:
    """16. Linear & Add has a lower loss than the linear layer alone."""
    family, (ours, other) = _choose(
        families, "linear-add and linear", lambda f: (f.find("linear-add"), f.find("linear"))
    )
    return _finding(family, [_beats(ours, other)], ours, [other])


def learned_ratios(families: Sequence[Family]) -> str:
    """For claim 3's control, since the paper argues from w = 0.3 and the measured run may have another combiner."""

    def ratios(method: Method) -> str:
        return " and ".join(f"{mean_finals([method], f'{side}_ratio')[0]:.2f}" for side in SIDES)

    return "".join(
        f" After training, by the histories of {family.description}: "
        f"{'; '.join(f'{ratios(method)} for {family.label(method)}' for method in family.compared)}."
        for family in families
        if family.compared
    )


def _weighted(family: Family) -> Method | None:
    return family.find("weighted", PAPER_W)


def _choose(
    families: Sequence[Family], wanted: str, pick: Callable[[Family], Sequence[Method | None]]
) -> tuple[Family, list[Method]]:
    """The largest preset with enough seeds, or else the one with the most. A toy is the last resort."""
    ranked = []
    for family in families:
        methods = [method for method in pick(family) if method]
        if len(methods) == len(pick(family)) and (seeds := len(shared_seeds(methods))):
            size = [*PRESETS, family.preset].index(family.preset)
            steps = next(iter(methods[0].runs.values())).history()[-1]["step"]
            ranked.append(((family.preset == "toy", -min(seeds, ENOUGH_SEEDS), size, -steps), family, methods))
    if not ranked:
        raise TooLittleData(f"It needs finished runs of {wanted} on the same seeds. Train them with `helix train`.")
    return min(ranked, key=lambda entry: entry[0])[1:]


def _beats(method: Method, other: Method) -> Check:
    paired = paired_difference(method.finals("validation_loss"), other.finals("validation_loss"))
    assert paired
    seeds = f"{len(paired.seeds)} seeds" if paired.margin is not None else "one seed, so no interval"
    found = {"value": float(paired.mean), "margin": None if paired.margin is None else float(paired.margin)}
    return below(f"loss of {method.model.method} less that of {other.model.method} ({seeds})", found, 0, "+.3f")


def _finding(family: Family, checks: list[Check], ours: Method, others: list[Method], note: str = "") -> Finding:
    def means(other: Method) -> str:
        own, theirs = mean_finals([ours, other], "validation_loss")
        return f"{own:.3f} against {theirs:.3f} for {other.model.method}"

    control = f"Mean loss on each pair's shared seeds: {'; '.join(map(means, others))}.{note}"
    return Finding(checks, control, "paired seeds", family.description)
