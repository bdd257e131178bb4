"""Question 21: the encoder's curve when position is given in other ways, or sentences are cut short."""

from typing import Any

from experiments.claims.origins import curves
from experiments.measure.parts.shapes import SHAPES
from experiments.study.presets import is_toy
from experiments.study.study import Study
from figures.entry import Claims
from figures.panels import helix
from figures.panels.intervals import lead_of
from figures.sheets import heading, or_reason, sentences, split
from figures.style import Plate, new_figure

_NOTE = "The average long sentence after the encoder, tilted by {tilt}° from the side. {helix}\nControl: {control}"


def period(study: Study, claims: Claims) -> Plate:
    SHAPES.of(lead_of(study))  # says why, if even the lead has no curves
    found = {variant: seeds for variant, seeds in curves(study).items() if seeds}
    assert study.variants
    family, seeds = study.variants.family, sorted({seed for each in found.values() for seed in each})
    note = _NOTE.format(tilt=helix.TILT, helix=helix.NOTE, control=family.description)
    size = 2.4 * len(seeds) + 1.4, max(8, 2.1 * len(found))
    figure = new_figure("Where does the period come from? (claim 21)", *size, note, is_toy(family.preset))
    numbers: dict[str, Any] = {}
    for row, seed in zip(split(figure, len(seeds)), seeds, strict=True):
        heading(row, f"Seed {seed}")
        for axes, (variant, by_seed) in zip(row.subplots(1, len(found), squeeze=False)[0], found.items(), strict=True):
            if (curve := by_seed.get(seed)) is None:
                axes.set_axis_off()
                continue
            axes.set_title(variant, size=8)
            with or_reason(axes, [], 22):
                speed = curve.speed()
                drawn = helix.thumbnail(axes, curve.points, curve.shape, f"{variant}\n{speed:.1f}° a position")
                numbers[f"{variant}, seed {seed}"] = drawn | {"degrees": speed}
    own = [claim for claim in claims.values() if claim.figure == "period"]
    numbers["checks"] = {claim.label: [check.value for check in claim.checks] for claim in own}
    finding = sentences(f"{claim.claim} ({claim.label}). {claim.reason}" for claim in own)
    return Plate(figure, numbers, finding, [run.name for run in study.variants.runs])
