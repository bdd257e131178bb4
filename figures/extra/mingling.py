"""Claim 10: whether a token and its position can be read back from their combined vector."""

from experiments.analysis.errors import known
from experiments.claims.position_and_meaning import MOST_MINGLED
from experiments.measure.parts.separation import SEPARATION
from experiments.measurements import Measurements
from experiments.study.study import Study
from figures.entry import Claims
from figures.panels.intervals import Panel, Values, lead_of, of_runs, plate
from figures.sheets import amount
from figures.style import Plate

_NOTE = (
    "Each of the encoder's input vectors is blurred by the model's own dropout, and then matched to the nearest sum of "
    "any token and any position."
)
_FINDING = "{trained} of the combined vectors are taken for another token at another position, and {before} untrained."


def mingling(study: Study, _: Claims) -> Plate:
    found = known(SEPARATION.of(lead_of(study)).mingling)
    panels = [
        Panel("Vectors that are mistaken", of_runs(study, _mistaken), ".2%", below=MOST_MINGLED),
        Panel("Vectors that are read back rightly", of_runs(study, _recovered), ".1%"),
    ]
    trained, before = (amount(each.mingled, ".2%") for each in (found.trained, found.untrained))
    finding = _FINDING.format(trained=trained, before=before)
    return plate(study, "Can two tokens be confused? (claim 10)", _NOTE, panels, finding)


def _mistaken(measured: Measurements) -> Values:
    found = known(SEPARATION.of(measured).mingling)
    return {"another token at another position": (found.trained.mingled, found.untrained.mingled)}


def _recovered(measured: Measurements) -> Values:
    found = known(SEPARATION.of(measured).mingling)
    return {
        "the token": (found.trained.token, found.untrained.token),
        "the position": (found.trained.position, found.untrained.position),
    }
