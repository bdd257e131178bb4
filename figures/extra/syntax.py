"""Claim 15: what a linear probe reads from the double deltas after the encoder."""

from collections.abc import Callable

from experiments.analysis.errors import Unmeasured, known
from experiments.measure.parts.syntax import SYNTAX, Probed, Syntax
from experiments.measurements import Measurements
from experiments.study.study import Study
from figures.entry import Claims
from figures.panels.intervals import Panel, Values, listed, of_runs, plate
from figures.style import Plate

_NOTE = (
    "A probe guesses each held-out treebank word's gold label. A double delta is a state without its position's and "
    "its word's averages, so a gain over the word alone comes from the context."
)
_PROBES: dict[str, Callable[[Syntax], Probed | Unmeasured]] = {
    "dependency relations": lambda found: found.relation,
    "tags of ambiguous words": lambda found: found.tag,
}


def syntax(study: Study, _: Claims) -> Plate:
    gains = Panel("Gain in accuracy from the double delta", of_runs(study, _gains), "+.1%", above=0)
    panels = [gains, *(_accuracy(study, name) for name in _PROBES)]
    finding = listed(("The double delta changes the probe's accuracy by", gains))
    return plate(study, "Syntax in the double deltas (claim 15)", _NOTE, panels, finding)


def _gains(measured: Measurements) -> Values:
    probes = {name: known(pick(SYNTAX.of(measured))) for name, pick in _PROBES.items()}
    return {name: (probed.gain, probed.untrained - probed.type) for name, probed in probes.items()}


def _accuracy(study: Study, name: str) -> Panel:
    def read(measured: Measurements) -> Values:
        probed = known(_PROBES[name](SYNTAX.of(measured)))
        return {"the word alone": probed.type, "the word and its double delta": (probed.trained, probed.untrained)}

    return Panel(f"Accuracy on {name}", of_runs(study, read), ".1%")
