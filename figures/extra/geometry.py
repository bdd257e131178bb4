"""Where the low rank, the arch and the helix appear: the average sentence at every stage, in every examined run."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from experiments.analysis.errors import Unmeasured
from experiments.analysis.resampling import Estimate
from experiments.claims.curves import ARCH, MAINLY
from experiments.claims.wording import spans
from experiments.measure.averaging import WAYS, Way
from experiments.measure.parts.averages import AVERAGES, Average
from experiments.measure.parts.geometry import GEOMETRY, Geometry, ResampledShape
from experiments.measure.parts.shapes import SHAPES, ShapeByStage, Shapes
from experiments.measure.stages import SIDES
from experiments.measurements import Measurements
from experiments.study.study import MeasuredRun, Study
from figures.entry import Claims
from figures.panels import histories, verdicts
from figures.panels.intervals import lead_of
from figures.panels.stages import along_stages
from figures.sheets import explain, sentences, sheet, stage_tick
from figures.style import BLUE, GREY, INK, Plate

_WAYS: dict[Way, str] = {"sample": "without padding", "padded": "with padding", "long": "long sentences"}
_SCORES = {"top_three": ("variance in three\ncomponents", MAINLY), "arch": ("arch score", ARCH)}
_NOTE = (
    "The top three rows are of long sentences, with 95% intervals from resampling them, and the dashes are the claims' "
    "thresholds. The grey bars are the share of the average's variance that is sampling noise. Thin lines are the "
    f"other runs. {verdicts.KEY}"
)
_LOW_RANK = (
    "Counting the input as layer 0, the layers where three components hold over {share:.0%} of the long sentences' "
    "variance are {stages}."
)
_HELICES = "Those where the helix test finds a helix {way} are {stages}."
_FOUND: dict[Way, str] = _WAYS | {"long": "in long sentences"}


def by_layer(study: Study, _: Claims) -> Plate:
    measured = lead_of(study)
    own = SHAPES.of(measured).whole
    runs = [(each, found) for each in study.measured if isinstance(found := SHAPES.open(each.measurements), Shapes)]
    tests = {f"{each.title}: {_WAYS[way]}": found.whole[way] for each, found in runs for way in WAYS}
    heights = [1.9, 1.6, 0.8, 0.22 * len(tests)]
    figure = sheet(measured, "The shape of position at each layer", sum(heights) + 2.7, _NOTE, width=11)
    grid = figure.subplots(4, 2, sharex="col", sharey="row", height_ratios=heights)
    numbers: dict[str, Any] = {"top_three": {}, "arch": {}, "noise_share": {}, "helices": {}, "shapes": tests}
    for (*panels, resamples, table), side in zip(grid.T, SIDES, strict=True):
        stages = measured.stages.of(side)
        for axes, key in zip(panels, _SCORES, strict=True):
            numbers[key] |= _scores(axes, study, runs, stages, key)
        numbers["noise_share"] |= _noise(panels[0], measured, stages)
        panels[0].set_title(side.capitalize())
        numbers["helices"] |= _helices(resamples, measured, stages)
        _table(table, tests, stages)
    _finish(grid)

    low_rank = [stage for stage, found in numbers["top_three"].items() if found["value"] > MAINLY]
    helices = {way: [at for at, shape in own[way].items() if verdicts.verdict(shape) == "helix"] for way in WAYS}
    findings = [_LOW_RANK.format(share=MAINLY, stages=_listed(low_rank))]
    findings += (_HELICES.format(way=_FOUND[way], stages=_listed(stages)) for way, stages in helices.items())
    return Plate(figure, numbers, sentences(findings), [each.run.name for each, _shapes in runs[1:]])


def _scores(
    axes: Axes, study: Study, runs: Sequence[tuple[MeasuredRun, Shapes]], stages: list[str], key: str
) -> dict[str, Any]:
    """The first of `runs` is the lead."""
    (lead, own), *others = runs
    for other, found in others:
        label = f"{other.label}, other seeds" if other.label == lead.label else other.label
        faint: dict[str, Any] = histories.look(study, other.method) | {"linewidth": 0.8, "markersize": 3, "alpha": 0.5}
        axes.plot([_score(found.whole["long"], None, stage, key).value for stage in stages], label=label, **faint)
    axes.axhline(_SCORES[key][1], color=INK, linestyle="--", linewidth=0.8)
    resampled = GEOMETRY.open(lead.measurements)
    scores = {stage: _score(own.whole["long"], resampled, stage, key) for stage in stages}
    return along_stages(axes, scores, label=lead.title, **histories.look(study, lead.method))


def _noise(axes: Axes, measured: Measurements, stages: list[str]) -> dict[str, float]:
    averages = AVERAGES.of(measured)["long"]
    noise = {stage: each.noise_share if isinstance(each := averages[stage], Average) else np.nan for stage in stages}
    bars = axes.bar(range(len(stages)), list(noise.values()), 0.5, color="0.7", label="sampling noise")
    axes.bar_label(bars, fmt="{:.1%}", size=7.5, color=GREY)
    return noise


def _helices(axes: Axes, measured: Measurements, stages: list[str]) -> dict[str, float]:
    """The share of the long sentences' resamples in which the test finds a helix."""
    if isinstance(resampled := GEOMETRY.open(measured), Unmeasured):
        explain(axes, resampled.problem, 60)
        return {}
    found = {stage: resampled.stages[stage] for stage in stages}
    shares = {at: np.nan if isinstance(each, Unmeasured) else each.verdicts["helix"] for at, each in found.items()}
    axes.bar_label(axes.bar(range(len(stages)), list(shares.values()), 0.5, color=BLUE), fmt="{:.0%}", size=7.5)
    axes.set(ylim=(0, 1.35), yticks=[])
    return shares


def _table(axes: Axes, tests: Mapping[str, ShapeByStage], stages: list[str]) -> None:
    rows = {label: [shapes[stage] for stage in stages] for label, shapes in tests.items()}
    verdicts.table(axes, rows, list(map(stage_tick, stages)))
    axes.hlines(np.arange(len(WAYS), len(rows), len(WAYS)) - 0.5, -0.5, len(stages) - 0.5, color=GREY, linewidth=0.8)
    axes.set(title="The helix test", xlabel="layer", xlim=(-0.5, len(stages) - 0.5))


def _score(shapes: ShapeByStage, resampled: Geometry | Unmeasured | None, stage: str, key: str) -> Estimate:
    """With its interval, if the run's resamples were measured."""
    if isinstance(resampled, Geometry) and isinstance(found := resampled.stages[stage], ResampledShape):
        return getattr(found, key)
    return Estimate(getattr(shapes[stage], key, np.nan), 0)


def _finish(grid: np.ndarray) -> None:
    for axes, (label, _) in zip(grid[:, 0], _SCORES.values(), strict=False):
        axes.set(ylabel=label, ylim=(0, 1.05))
    grid[2, 0].set_ylabel("resamples\nwith a helix")
    grid[0, 0].yaxis.set_major_formatter(PercentFormatter(1))
    handles, labels = grid[0, 1].get_legend_handles_labels()
    key = dict(zip(labels, handles, strict=True))  # each label once
    grid[0, 1].legend(key.values(), key, loc="upper left", bbox_to_anchor=(1, 1))


def _listed(stages: list[str]) -> str:
    """Such as "the encoder's 2 to 4, and the decoder's 0", where 0 is the input."""
    layers = {side: [stage_tick(at).replace("input", "0") for at in stages if at.startswith(side)] for side in SIDES}
    listed = (f"the {side}'s {spans(map(int, found))}" for side, found in layers.items() if found)
    return ", and ".join(listed) or "none"
