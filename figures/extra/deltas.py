"""Section 4.7: how much of each layer's variance is position, semantic vector and double delta."""

import numpy as np
from matplotlib.ticker import PercentFormatter

from experiments.measure.parts.deltas import DELTAS
from experiments.measure.stages import SIDES
from experiments.measurements import Measurements
from figures.sheets import language, sheet, stage_name, stage_tick
from figures.style import BLACK, INK, ORANGE, YELLOW, Plate

_SHARES = (  # key, label, colour, text colour: dark to light, so that grey print keeps them apart
    ("position", "position: the average sentence", BLACK, "white"),
    ("token", "token: the semantic vector", ORANGE, INK),
    ("context", "context: the double delta", YELLOW, INK),
)


def double_deltas(measured: Measurements) -> Plate:
    shares = DELTAS.of(measured)
    note = (
        "Tokens that occur more than once in the random sample. The input has no context, so what shows there is the "
        "average sentence's own error. A token's mean absorbs some context: shuffled tokens would reach the dashes."
    )
    figure = sheet(measured, "Position, token and context at each layer", 5.2, note)
    findings = []
    for axes, side in zip(figure.subplots(1, 2, sharey=True), SIDES, strict=True):
        names = measured.stages.of(side)
        places, bottom = np.arange(len(names)), np.zeros(len(names))
        for key, label, colour, ink in _SHARES:
            heights = np.array([getattr(shares[stage], key) for stage in names])
            bars = axes.bar(places, heights, bottom=bottom, color=colour, label=label)
            written = [f"{share:.0%}" if share > 0.035 else "" for share in heights]
            axes.bar_label(bars, written, label_type="center", color=ink, size=8)
            bottom += heights
        chance = [shares[stage].position + shares[stage].token_by_chance for stage in names]
        axes.hlines(
            chance, places - 0.4, places + 0.4, color=INK, linestyle="--", linewidth=0.8, label="shuffled tokens"
        )
        axes.set_xticks(places, [stage_tick(stage) for stage in names])
        last = shares[names[-1]]
        title = f"{side.capitalize()}: {last.occurrences:,} {language(measured, side)} tokens of {last.types:,} types"
        axes.set(title=title, xlabel="layer", ylim=(0, 1))
        findings.append(
            f"After {stage_name(names[-1])}, position holds {last.position:.0%} of the variance, the token "
            f"{last.token:.0%} ({last.token_by_chance:.0%} by chance) and the double delta {last.context:.0%}."
        )
    figure.axes[0].set_ylabel("share of the variance")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    handles, labels = axes.get_legend_handles_labels()
    axes.legend(handles[::-1], labels[::-1], loc="center left", bbox_to_anchor=(1, 0.5))
    return Plate(figure, shares, " ".join(findings))
