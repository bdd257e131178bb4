"""Does the model use the curve? What follows from removing its dimensions, and from moving the states along it."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from experiments.measurements import Measurements
from figures.sheets import checked, sheet, split, stage_name
from figures.style import BLUE, GREY, INK, PALE, Plate, styled

_MOVES = {"position": "along the fitted helix", "average": "along the average sentence"}
_PANELS = {
    "remove": {"loss": "change in loss", "weight": "cross-attention that moves"},
    "move": {"loss": "change in loss", "centre": "shift of cross-attention's centre"},
}


@styled
def interventions(measured: Measurements) -> Plate:
    found = checked(measured["interventions"])
    note = (
        f"{found['pairs']:,} validation pairs, whose loss is {found['loss']['value']:.3f} nats a token, with 95% "
        "intervals from resampling them. In brackets: the dimensions, and their share of the states' variance. The "
        "controls' moves are as long as the fitted helix's. The centre's shift is in source positions, and is read in "
        "the layers after the change."
    )
    figure = sheet(measured, "Does the model use the curve?", 7.2, note, width=13)
    cells, findings = iter(split(figure, len(found["stages"]), 2)), []
    for stage, values in found["stages"].items():
        titles = {"remove": "remove a subspace", "move": f"move the states {found['steps']} positions on"}
        for experiment, panels in _PANELS.items():
            effects, cell = checked(values)[experiment], next(cells)
            cell.suptitle(
                f"After {stage_name(stage)}: {titles[experiment]}", x=0.02, ha="left", size=10, weight="normal"
            )
            row = cell.subplots(1, 2, sharey=True)
            for axes, (key, label) in zip(row, panels.items(), strict=True):
                _bars(axes, effects, key, label)
            row[0].set_yticks(range(len(effects)), [_label(experiment, name, values) for name in effects])
            row[0].invert_yaxis()
        findings.append(_finding(stage, values, found["steps"]))
    return Plate(figure, found, " ".join(findings))


def _bars(axes: Axes, effects: dict[str, Any], key: str, label: str) -> None:
    lengths, margins = ([effect[key][field] for effect in effects.values()] for field in ("value", "margin"))
    colours = [BLUE if name in _MOVES else PALE for name in effects]
    axes.barh(range(len(effects)), lengths, 0.65, xerr=margins, color=colours, edgecolor=GREY, ecolor=INK, capsize=2)
    axes.axvline(0, color=INK, linewidth=0.8)
    axes.set_xlabel(label)
    axes.xaxis.set_major_locator(MaxNLocator(4))
    if key == "weight":
        axes.xaxis.set_major_formatter(PercentFormatter(1))


def _label(experiment: str, name: str, values: dict[str, Any]) -> str:
    plain = name.replace("_", " ")
    if experiment == "move":
        return _MOVES.get(name, plain).replace("the ", "the\n")
    return f"{plain}\n({values['dimensions'][name]}; {values['variance'][name]:.1%})"


def _finding(stage: str, values: dict[str, Any], steps: int) -> str:
    def compared(experiment: str, key: str, style: str) -> str:
        effects = {name: effect[key] for name, effect in values[experiment].items()}
        random = [effect["value"] for name, effect in effects.items() if name.startswith("random")]
        width = f" in {values['dimensions']['equal_variance']} dimensions" * (experiment == "remove")
        return (
            f"{effects['position']['value']:+{style}} ± {effects['position']['margin']:{style}} (equal variance{width} "
            f"{effects['equal_variance']['value']:+{style}}, random {min(random):+{style}} to {max(random):+{style}})"
        ).replace("-", "−")

    return (
        f"After {stage_name(stage)}, removing the three positional dimensions changes the loss by "
        f"{compared('remove', 'loss', '.3f')}. Moving {steps} positions along the fitted helix changes it by "
        f"{compared('move', 'loss', '.3f')}, and shifts cross-attention's centre by "
        f"{compared('move', 'centre', '.2f')} source positions."
    )
