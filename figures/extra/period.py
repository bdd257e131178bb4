"""Question 21: the encoder's curve when position is given in other ways, or sentences are cut short."""

from typing import Any

from matplotlib.axes import Axes

from experiments.claims.origins import Curve, curves
from experiments.measure.parts.shapes import SHAPES
from experiments.study.presets import is_toy
from experiments.study.study import Study
from figures.entry import Claims
from figures.panels import helix
from figures.panels.intervals import lead_of
from figures.sheets import or_reason, sentences
from figures.style import Plate, new_figure

_NOTE = (
    "The average long sentence after the encoder, tilted by {tilt}° from the side. {helix}\n"
    "The control has the paper's sines: {control}"
)
_Row = list[tuple[str, int, Curve | None]]  # each panel's name, seed and curve


def period(study: Study, claims: Claims) -> Plate:
    SHAPES.of(lead_of(study))  # says why, if even the lead has no curves
    found = {variant: seeds for variant, seeds in curves(study).items() if seeds}
    assert study.variants
    family, control = study.variants.family, found["sines"]
    rows = _by_seed(found) if len(found) > 1 else [_control_alone(study, family.preset, control)]
    note = _NOTE.format(tilt=helix.TILT, helix=helix.NOTE, control=family.description)
    size = 3 * len(rows) + 1.2, max(8, 2.1 * len(rows[0]))
    figure = new_figure("Where does the period come from? (claim 21)", *size, note, is_toy(family.preset))
    numbers: dict[str, Any] = {}
    panels = (panel for row in rows for panel in row)
    grid = figure.subplots(len(rows), len(rows[0]), squeeze=False)
    for axes, (name, seed, curve) in zip(grid.flat, panels, strict=True):
        axes.set_axis_off()
        if curve:
            with or_reason(axes, [], 22):
                numbers[f"{name}, seed {seed}"] = _panel(axes, f"{name}\nseed {seed}", curve, control.get(seed))
    own = [claim for claim in claims.values() if claim.figure == "period"]
    numbers["checks"] = {claim.label: [check.value for check in claim.checks] for claim in own}
    finding = sentences(f"{claim.claim} ({claim.label}). {claim.reason}" for claim in own)
    if len({claim.reason for claim in own}) == 1:
        finding = f"Claim 21 is {own[0].verdict}. {own[0].reason}"
    return Plate(figure, numbers, finding, [run.name for run in study.variants.runs if run.name in study.measurements])


def _by_seed(found: dict[str, dict[int, Curve]]) -> list[_Row]:
    seeds = sorted({seed for each in found.values() for seed in each})
    return [[(variant, seed, each.get(seed)) for variant, each in found.items()] for seed in seeds]


def _control_alone(study: Study, preset: str, control: dict[int, Curve]) -> _Row:
    """After the leading run's curve, which is the one to explain."""
    lead = study.lead.config
    first = [] if lead.preset == preset else [(lead.preset, lead.seed, Curve.of(lead_of(study)))]
    return [*first, *((f"{preset} (control)", *each) for each in control.items())]


def _panel(axes: Axes, name: str, curve: Curve, control: Curve | None) -> dict[str, Any]:
    """A curve slows down along its length, so a shorter one also gets the control's speed on its own positions."""
    axes.set_title(name, size=8)
    speeds = {"degrees": curve.speed()}
    title = f"{name}: {speeds['degrees']:.1f}° a position"
    if control and len(curve.points) < len(control.points):
        speeds["control_degrees"] = control.speed(len(curve.points))
        title += f"\n(control, that far: {speeds['control_degrees']:.1f}°)"
    return helix.thumbnail(axes, curve.points, curve.shape, title) | speeds
