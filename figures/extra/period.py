"""Question 21: the encoder's curve when position is given in other ways, or sentences are cut short."""

from typing import Any

from experiments.claims.origins import Curve, curves
from experiments.measure.parts.shapes import SHAPES
from experiments.study.presets import is_toy
from experiments.study.study import Study
from figures.entry import Claims
from figures.panels import helix
from figures.panels.intervals import lead_of
from figures.sheets import heading, or_reason, sentences, split
from figures.style import Plate, new_figure

_NOTE = "The average long sentence after the encoder, tilted by {tilt}° from the side. {helix}\nControl: {control}"
_Rows = dict[str, list[tuple[str, int, Curve | None]]]  # by heading: each panel's name, seed and curve


def period(study: Study, claims: Claims) -> Plate:
    SHAPES.of(lead_of(study))  # says why, if even the lead has no curves
    found = {variant: seeds for variant, seeds in curves(study).items() if seeds}
    assert study.variants
    family = study.variants.family
    rows = _by_seed(found) if len(found) > 1 else _control_alone(study, family.preset, found["sines"])
    note = _NOTE.format(tilt=helix.TILT, helix=helix.NOTE, control=family.description)
    size = 2.4 * len(rows) + 1.4, max(8, 2.1 * max(map(len, rows.values())))
    figure = new_figure("Where does the period come from? (claim 21)", *size, note, is_toy(family.preset))
    numbers: dict[str, Any] = {}
    for row, (title, panels) in zip(split(figure, len(rows)), rows.items(), strict=True):
        heading(row, title)
        for axes, (name, seed, curve) in zip(row.subplots(1, len(panels), squeeze=False)[0], panels, strict=True):
            if curve is None:
                axes.set_axis_off()
                continue
            axes.set_title(label := f"{name}, seed {seed}" if len(found) == 1 else name, size=8)
            with or_reason(axes, [], 22):
                speed = curve.speed()
                drawn = helix.thumbnail(axes, curve.points, curve.shape, f"{label}\n{speed:.1f}° a position")
                numbers[f"{name}, seed {seed}"] = drawn | {"degrees": speed}
    own = [claim for claim in claims.values() if claim.figure == "period"]
    numbers["checks"] = {claim.label: [check.value for check in claim.checks] for claim in own}
    finding = sentences(f"{claim.claim} ({claim.label}). {claim.reason}" for claim in own)
    if len({claim.reason for claim in own}) == 1:
        finding = f"Claim 21 is {own[0].verdict}. {own[0].reason}"
    return Plate(figure, numbers, finding, [run.name for run in study.variants.runs if run.name in study.measurements])


def _by_seed(found: dict[str, dict[int, Curve]]) -> _Rows:
    seeds = sorted({seed for each in found.values() for seed in each})
    return {f"Seed {seed}": [(variant, seed, each.get(seed)) for variant, each in found.items()] for seed in seeds}


def _control_alone(study: Study, preset: str, control: dict[int, Curve]) -> _Rows:
    """After the leading run's curve, which is the one to explain."""
    lead = study.lead.config
    first = [] if lead.preset == preset else [(lead.preset, lead.seed, Curve.of(lead_of(study)))]
    return {"With the paper's sines": [*first, *((f"{preset} (control)", *each) for each in control.items())]}
