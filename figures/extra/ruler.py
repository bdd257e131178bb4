"""Question 19: whether cross-attention follows when states are slid along their curve."""

from typing import Any

import numpy as np
from matplotlib.figure import FigureBase

from experiments.measure.parts.ruler import RULER, Ruler
from experiments.measurements import Measurements
from experiments.study.study import Study
from figures.entry import Claims
from figures.panels.intervals import Panel, Values, lead_of, listed, of_claim, of_runs, plate
from figures.style import BLUE, GREY, INK, ORANGE, Plate

_NOTE = (
    "On {pairs} validation pairs, each state gets the average sentence's step to the point k positions on: after the "
    "encoder for the source, and in mid-decoder for the target. If the two curves were one ruler, cross-attention in "
    "the later layers would move by −k for the source, by +k for the target, and not at all for both."
)
# For each panel: its title, a ruler's slope, and the measurements that it draws.
_SIDES = (
    ("The source is slid", -1, ("source", "source_random", "untrained")),
    ("The target is slid", 1, ("target", "target_random")),
    ("Both are slid", 0, ("both",)),
)
_LOOKS = (("along the curve", BLUE, "o"), ("in random directions", ORANGE, "x"), ("before training", GREY, "D"))


def ruler(study: Study, claims: Claims) -> Plate:
    found = RULER.of(lead_of(study))
    centre = of_claim(study, claims.get("19b"), "Source slid: how far attention follows, over k (19b)", "+.2f")
    length = Panel("Source slid: the change in the translation's length", of_runs(study, _lengths), "+.0%")
    panels = [
        of_claim(study, claims.get("19a"), "Source slid: the move over k, beyond either control's (19a)", "+.2f"),
        centre,
        of_claim(study, claims.get("19b"), "Source slid: the share of peaks that move by about −k (19b)", ".0%", 1),
        of_claim(study, claims.get("19c"), "Both slid: the move over k, beyond half of the source's (19c)", "+.2f"),
        length,
    ]
    finding = listed(
        ("For each position that the source is slid, attention follows by", centre),
        ("The translations' length changes by", length),
    )
    title, note = "Are the two helices one ruler? (claim 19)", _NOTE.format(pairs=found.pairs)
    return plate(study, title, note, panels, finding, (2.9, lambda part: _by_slide(part, found)))


def _by_slide(part: FigureBase, found: Ruler) -> dict[str, Any]:
    slides, row = np.array(found.slides), part.subplots(1, len(_SIDES), sharey=True)
    for axes, (title, slope, drawn) in zip(row, _SIDES, strict=True):
        axes.plot(slides, slope * slides, "--", color=INK, linewidth=0.9, label="if they were one ruler")
        for name, (label, colour, marker) in zip(drawn, _LOOKS, strict=False):
            values, margins = np.array([(e.value, e.margin) for e in found.attention[name].by_slide.values()]).T
            axes.errorbar(slides, values, margins, marker=marker, markersize=3.5, color=colour, label=label)
        axes.set(title=title, xlabel="the slide k, in positions", xticks=slides)
    row[0].set_ylabel("attention's move, in positions")
    part.legend(*row[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return {"slides": slides, "moves": {name: each.by_slide for name, each in found.attention.items()}}


def _lengths(measured: Measurements) -> Values:
    found, ways = RULER.of(measured), {"source": "along the curve", "source_random": "in random directions"}
    return {
        f"k = {slide}, {words}".replace("-", "−"): each.length
        for name, words in ways.items()
        for slide, each in found.translations[name].items()
    }
