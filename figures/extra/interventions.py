"""Does the model use the curve? What follows from removing its dimensions, and from moving the states along it."""

from collections.abc import Mapping

from matplotlib.axes import Axes
from matplotlib.figure import FigureBase
from matplotlib.ticker import MaxNLocator, PercentFormatter

from experiments.analysis.errors import known
from experiments.analysis.resampling import Estimate
from experiments.measure.parts.interventions import INTERVENTIONS, StageEffects
from experiments.measurements import Measurements
from figures.sheets import amount, heading, or_reason, sentences, sheet, split, stage_name
from figures.style import BLUE, GREY, INK, PALE, Plate

_MOVES = {"position": "along the\nfitted helix", "average": "along the\naverage sentence"}
_NOTE = (
    "{pairs:,} validation pairs, whose loss is {loss.value:.3f} nats a token, with 95% intervals from resampling them. "
    "Grey bars are controls. In brackets: the dimensions, and their share of the states' variance. The controls' moves "
    "are as long as the fitted helix's. The centre's shift is in source positions, in the layers after the change."
)
_FINDING = (
    "After {stage}, removing the three positional dimensions changes the loss by {removed}, and removing others of "
    "equal variance by {control}. Moving {steps} positions along the fitted helix shifts cross-attention's centre by "
    "{moved} source positions."
)


def interventions(measured: Measurements) -> Plate:
    found = INTERVENTIONS.of(measured)
    figure = sheet(measured, "Does the model use the curve?", 7, _NOTE.format(**vars(found)), width=12.5)
    findings: list[str] = []
    for part, (stage, effects) in zip(split(figure, len(found.stages)), found.stages.items(), strict=True):
        with or_reason(part, findings, 90):
            findings.append(_stage(part, stage_name(stage), known(effects), found.steps))
    return Plate(figure, vars(found), sentences(findings))


def _stage(part: FigureBase, stage: str, found: StageEffects, steps: int) -> str:
    removal, movement = split(part, 1, 2)
    heading(removal, f"After {stage}: remove a subspace")
    loss, weight = removal.subplots(1, 2, sharey=True)
    _bars(loss, {name: effect.loss for name, effect in found.remove.items()}, "change in loss")
    _bars(weight, {name: effect.weight for name, effect in found.remove.items()}, "cross-attention that moves")
    weight.xaxis.set_major_formatter(PercentFormatter(1))
    labels = [f"{_plain(name)}\n({found.dimensions[name]}; {found.variance[name]:.1%})" for name in found.remove]
    loss.set_yticks(range(len(labels)), labels)

    heading(movement, f"After {stage}: move the states {steps} positions on")
    loss, centre = movement.subplots(1, 2, sharey=True)
    _bars(loss, {name: effect.loss for name, effect in found.move.items()}, "change in loss")
    _bars(centre, {name: effect.centre for name, effect in found.move.items()}, "shift of cross-attention's centre")
    loss.set_yticks(range(len(found.move)), [_MOVES.get(name, _plain(name)) for name in found.move])
    removed, control = (amount(found.remove[name].loss, "+.3f") for name in ("position", "equal_variance"))
    moved = amount(found.move["position"].centre, "+.2f")
    return _FINDING.format(stage=stage, removed=removed, control=control, steps=steps, moved=moved)


def _plain(name: str) -> str:
    return name.replace("_", " ")


def _bars(axes: Axes, effects: Mapping[str, Estimate], label: str) -> None:
    lengths, margins = [each.value for each in effects.values()], [each.margin for each in effects.values()]
    colours = [BLUE if name in _MOVES else PALE for name in effects]
    axes.barh(range(len(effects)), lengths, 0.65, xerr=margins, color=colours, edgecolor=GREY, ecolor=INK, capsize=2)
    axes.axvline(0, color=INK, linewidth=0.8)
    axes.set(xlabel=label, ylim=(len(effects) - 0.4, -0.6))
    axes.xaxis.set_major_locator(MaxNLocator(4))
