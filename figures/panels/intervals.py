"""Numbers with their 95% intervals, a row each, beside a claim's threshold, the untrained model and the other runs."""

import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import FigureBase
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter

from experiments.analysis.errors import Unmeasured, attempt, known
from experiments.analysis.resampling import Estimate
from experiments.claims import Claim
from experiments.claims.claim import ShownCheck
from experiments.measurements import Measurements
from experiments.study.study import Study
from figures.sheets import amount, explain, sentences, sheet, split
from figures.style import BLUE, GREY, INK, ORANGE, SKY, Plate

Value = Estimate | float
# For each row's label, a number; or the trained model's and the untrained one's.
Values = Mapping[str, Value | tuple[Value, Value | None]]

_ROW, _PANEL = 0.34, 0.6  # inches: a row, and a panel's title and ticks
_LOOKS: dict[str, dict[str, Any]] = {
    "this run": {"color": BLUE, "marker": "o", "markersize": 6},
    "before training": {"color": GREY, "marker": "D", "markersize": 4, "markerfacecolor": "white"},
    "another seed": {"color": SKY, "marker": "o", "markersize": 3.5},
    "another combiner": {"color": ORANGE, "marker": "x", "markersize": 4},
}
_NEEDED: dict[str, Any] = {"facecolor": "#EAF3E6", "linewidth": 0}
_NOTE = "Bars are 95% intervals from resampling the sentences."


@dataclass(frozen=True)
class Row:
    value: float
    margin: float
    untrained: float | None = None
    untrained_margin: float = 0
    seeds: Mapping[str, float] = field(default_factory=dict)  # by the run's name, as are the combiners
    combiners: Mapping[str, float] = field(default_factory=dict)

    @property
    def estimate(self) -> Estimate:
        return Estimate(self.value, self.margin)


Rows = Mapping[str, Row] | Unmeasured


@dataclass(frozen=True)
class Panel:
    title: str
    rows: Rows
    style: str = ".2f"
    above: float | None = None  # the claim needs a number above this threshold, or below the next
    below: float | None = None


def lead_of(study: Study) -> Measurements:
    return study.measurements[study.lead.name]


def of_runs(study: Study, read: Callable[[Measurements], Values]) -> Rows:
    """What `read` finds in the leading run's measurements, and in those of each other run that has it."""
    found = {each.run.name: attempt(read, each.measurements) for each in study.measured}
    if isinstance(own := found.pop(study.lead.name), Unmeasured):
        return own
    others = {
        name: {label: _both(value)[0].value for label, value in values.items()}
        for name, values in found.items()
        if not isinstance(values, Unmeasured)
    }
    return {label: _row(study, label, *_both(value), others) for label, value in own.items()}


def of_claim(study: Study, claim: Claim | None, title: str, style: str, statistic: int = 0) -> Panel:
    """One of a claim's statistics, under each of its readings."""
    if claim is None or not claim.checks:
        return Panel(title, Unmeasured(claim.reason if claim else "The claims were not judged."))
    name = list(dict.fromkeys(check.statistic for check in claim.checks))[statistic]

    def values(checks: Sequence[ShownCheck]) -> dict[str, float]:
        return {each.reading: each.value for each in checks if each.statistic == name and each.value is not None}

    others = {run.run: values(run.checks) for run in claim.runs if run.run != study.lead.name}
    checks, rows = [check for check in claim.checks if check.statistic == name], {}
    for check, value in zip(checks, values(checks).values(), strict=True):
        found = Estimate(value, check.interval[1] - value if check.interval else 0)
        rows[check.reading] = _row(study, check.reading, found, None, others)
    side = "above" if checks[0].needs.startswith("above") else "below"
    return Panel(title, rows, style, **{side: checks[0].threshold})


def plate(
    study: Study,
    title: str,
    note: str,
    panels: Sequence[Panel],
    finding: str,
    top: tuple[float, Callable[[FigureBase], Mapping[str, Any]]] | None = None,
) -> Plate:
    """A figure of these panels. `top` is the height of a part above them, and what draws it and gives its numbers."""
    drawn = [panel.rows for panel in panels if not isinstance(panel.rows, Unmeasured)]
    if not drawn:
        known(panels[0].rows)
    heights = [top[0] if top else 0, _height(panels)]
    figure = sheet(lead_of(study), title, sum(heights) + 1, f"{note} {_NOTE}")
    parts = split(figure, 2, height_ratios=heights) if top else split(figure, 1)
    numbers = dict(top[1](parts[0])) if top else {}
    numbers |= _stack(parts[-1], panels)
    others = {name: None for rows in drawn for row in rows.values() for name in (*row.seeds, *row.combiners)}
    return Plate(figure, numbers, finding, list(others))


def listed(*panels: tuple[str, Panel]) -> str:
    """For each panel, a sentence that opens with the words given and lists its rows' numbers."""

    def sentence(opening: str, panel: Panel) -> str:
        if isinstance(panel.rows, Unmeasured):
            return panel.rows.problem
        numbers = {label: amount(row.estimate, panel.style) for label, row in panel.rows.items()}
        rows = numbers.values() if len(numbers) == 1 else (f"{text} ({label})" for label, text in numbers.items())
        return f"{opening} {'; '.join(rows)}."

    return sentences(sentence(*each) for each in panels)


def _height(panels: Sequence[Panel]) -> float:
    return sum(_PANEL + _ROW * _count(panel) for panel in panels) + 0.3


def _stack(part: FigureBase, panels: Sequence[Panel]) -> dict[str, Any]:
    """One above the other, with a key beneath. Returns the plotted numbers."""
    column = part.subplots(len(panels), squeeze=False, height_ratios=[*map(_count, panels)])[:, 0]
    used: set[str] = set()
    for axes, panel in zip(column, panels, strict=True):
        axes.set_title(panel.title)
        if isinstance(panel.rows, Unmeasured):
            explain(axes, panel.rows.problem, 90)
        else:
            used |= _draw(axes, panel, panel.rows)
    key: list[Any] = [Line2D([], [], ls="", label=name, **look) for name, look in _LOOKS.items() if name in used]
    if any((panel.above, panel.below) != (None, None) for panel in panels):
        key.append(Patch(label="what the claim needs", **_NEEDED))
    part.legend(handles=key, loc="outside lower center", ncols=len(key) or 1)
    return {panel.title: {"above": panel.above, "below": panel.below, "rows": panel.rows} for panel in panels}


def _count(panel: Panel) -> int:
    return 2 if isinstance(panel.rows, Unmeasured) else len(panel.rows)


def _both(value: Value | tuple[Value, Value | None]) -> tuple[Estimate, Estimate | None]:
    trained, untrained = value if isinstance(value, tuple) else (value, None)
    return _estimate(trained), None if untrained is None else _estimate(untrained)


def _estimate(value: Value) -> Estimate:
    return value if isinstance(value, Estimate) else Estimate(float(value), 0)


def _row(
    study: Study, label: str, found: Estimate, untrained: Estimate | None, others: Mapping[str, Mapping[str, float]]
) -> Row:
    alike = {run.name for run in study.runs if run.config.model == study.lead.config.model}
    values = {name: values[label] for name, values in others.items() if label in values}
    seeds, combiners = ({n: v for n, v in values.items() if (n in alike) == same} for same in (True, False))
    row = Row(found.value, found.margin, seeds=seeds, combiners=combiners)
    return replace(row, untrained=untrained.value, untrained_margin=untrained.margin) if untrained else row


def _draw(axes: Axes, panel: Panel, rows: Mapping[str, Row]) -> set[str]:
    """Returns the kinds of mark that it used."""
    placed = list(enumerate(rows.values()))
    marks: dict[str, list[tuple[float, float, float]]] = {  # each is (row, value, margin)
        "before training": [(y + 0.27, r.untrained, r.untrained_margin) for y, r in placed if r.untrained is not None],
        "another seed": [(y - 0.27, value, 0) for y, row in placed for value in row.seeds.values()],
        "another combiner": [(y - 0.27, value, 0) for y, row in placed for value in row.combiners.values()],
        "this run": [(y, row.value, row.margin) for y, row in placed],
    }
    for name, found in marks.items():
        if found:
            ys, xs, margins = zip(*found, strict=True)
            axes.errorbar(xs, ys, xerr=margins, linestyle="", elinewidth=1.2, label=name, **_LOOKS[name])
    axes.axvline(0, color=GREY, linewidth=0.6)
    if (threshold := panel.below if panel.above is None else panel.above) is not None:
        axes.axvline(threshold, color=INK, linestyle="--", linewidth=0.9)
        axes.update_datalim([(0, 0), (threshold, 0)])
        axes.autoscale_view()
        left, right = axes.get_xlim()
        axes.axvspan(threshold, left if panel.above is None else right, zorder=0, **_NEEDED)
        axes.set_xlim(left, right)
    for y, row in placed:
        at: dict[str, Any] = {"transform": axes.get_yaxis_transform(), "va": "center", "size": 8.5}
        axes.text(1.015, y, amount(row.estimate, panel.style), **at)
    axes.set_yticks(range(len(rows)), [textwrap.fill(label, 48) for label in rows], size=8.5)
    axes.set_ylim(len(rows) - 0.45, -0.55)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="y")
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    if panel.style.endswith("%"):
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    return {name for name, found in marks.items() if found}
