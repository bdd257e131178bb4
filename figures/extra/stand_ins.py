"""Question 20: what the loss does when a simpler curve takes the average sentence's place."""

from functools import partial

from experiments.analysis.errors import Unmeasured
from experiments.analysis.resampling import Estimate
from experiments.claims.uses import MOST_LOST, STAND_IN_NAMES, rises
from experiments.measure.parts.stand_ins import STAND_INS
from experiments.measurements import Measurements
from experiments.study.study import Study
from figures.entry import Claims
from figures.panels.intervals import Panel, Values, lead_of, listed, of_runs, plate
from figures.sheets import stage_name
from figures.style import Plate

_NOTE = (
    "On {pairs} validation pairs, each state loses the average sentence at its position, and gets the simpler curve's "
    "point instead. A helix, a cubic and the top three components each span three dimensions."
)


def stand_ins(study: Study, _: Claims) -> Plate:
    found = STAND_INS.of(lead_of(study))
    panels = {
        stage_name(stage): Panel(
            f"Rise in loss, in nats for each token, after {stage_name(stage)}",
            of_runs(study, partial(_rises, stage)),
            "+.3f",
        )
        for stage in found.stages
    }
    shares = Panel("The helix's rise, over that with no curve", of_runs(study, _shares), ".0%", below=MOST_LOST)
    leads = Panel("Control: the loss with the helix, minus that with a cubic", of_runs(study, _leads), "+.3f")
    finding = listed(*((f"After {name}, the loss rises by", panel) for name, panel in panels.items()))
    note = _NOTE.format(pairs=found.pairs)
    return plate(study, "Is the helix enough? (claim 20)", note, [*panels.values(), shares, leads], finding)


def _rises(stage: str, measured: Measurements) -> Values:
    return {STAND_IN_NAMES[name]: rise for name, rise in rises(measured, stage).items()}


def _shares(measured: Measurements) -> Values:
    return {name: rise["helix"] / rise["nothing"] for name, rise in _by_stage(measured).items()}


def _leads(measured: Measurements) -> Values:
    return {name: rise["helix"] - rise["cubic"] for name, rise in _by_stage(measured).items()}


def _by_stage(measured: Measurements) -> dict[str, dict[str, Estimate]]:
    stages = STAND_INS.of(measured).stages
    return {stage_name(at): rises(measured, at) for at, found in stages.items() if not isinstance(found, Unmeasured)}
