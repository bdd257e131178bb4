"""The average sentence at every stage, with a row for each examined run."""

from typing import Any

from experiments.analysis.errors import TooLittleData, known
from experiments.measure.parts.averages import AVERAGES
from experiments.measure.parts.shapes import SHAPES
from experiments.measure.stages import SIDES
from experiments.study.presets import is_toy
from experiments.study.study import Study
from figures.entry import Claims
from figures.panels import helix
from figures.panels.intervals import lead_of
from figures.sheets import heading, or_reason, sentences, split, stage_name
from figures.style import Plate, new_figure

_NOTE = f"Long sentences, seen from the fitted axis and tilted by {helix.TILT}°. Colour is position. {helix.NOTE}"


def side_by_side(study: Study, _: Claims) -> Plate:
    lead = lead_of(study)
    SHAPES.of(lead)  # says why, if even the lead has no curves
    runs = [each for each in study.measured if SHAPES.name in each.measurements]
    if len(runs) < 2:
        raise TooLittleData("It needs two measured runs. `helix compare --geometry` measures them.")
    stages = [stage for side in SIDES for stage in lead.stages.of(side)]
    size, note = (2.5 * len(runs) + 1.2, 1.7 * len(stages) + 1), f"{_NOTE}\nRuns: {study.lead_family.description}"
    figure = new_figure("Each run's curve at each layer", *size, note, toy=is_toy(lead.preset))
    numbers: dict[str, dict[str, Any]] = {}
    findings: list[str] = []
    for row, each in zip(split(figure, len(runs)), runs, strict=True):
        name = each.title
        heading(row, name)
        numbers[name] = {}
        for axes, stage in zip(row.subplots(1, len(stages)), stages, strict=True):
            axes.set_title(stage_name(stage), size=8)
            with or_reason(axes, [], 22):
                shape = known(SHAPES.of(each.measurements).whole["long"][stage])
                curve = known(AVERAGES.of(each.measurements)["long"][stage]).curve[1:]
                numbers[name][stage] = helix.thumbnail(axes, curve, shape, stage_name(stage))
        helices = [stage_name(at) for at, found in numbers[name].items() if found["shape"].verdict == "helix"]
        findings.append(f"Helices of {name}: {', '.join(helices) or 'none'}.")
    return Plate(figure, numbers, sentences(findings), [each.run.name for each in runs[1:]])
