"""Claim 11: whether cross-attention goes through the source at each pair's own pace."""

from experiments.claims.position_and_meaning import HALFWAY
from experiments.measure.parts.density import DENSITY
from experiments.measurements import Measurements
from experiments.study.study import Study
from figures.entry import Claims
from figures.panels.intervals import Panel, Values, lead_of, listed, of_runs, plate
from figures.style import Plate

_NOTE = (
    "For each of {pairs:,} validation pairs, the pace is how many source tokens cross-attention advances for a target "
    "token. Adaptation is the slope of that pace on the pair's ratio of lengths: 1 if it follows, and 0 if it doesn't. "
    "The fixed pace takes one source token for each target token, until the source ends."
)


def density(study: Study, _: Claims) -> Plate:
    note = _NOTE.format(pairs=DENSITY.of(lead_of(study)).pairs)
    gain = Panel("Adaptation beyond a fixed pace", of_runs(study, _gain), "+.2f", above=0)
    each = Panel("Adaptation (a stricter reading needs over a half)", of_runs(study, _adaptation), above=HALFWAY)
    finding = listed(("Adaptation is", each), ("The difference is", gain))
    return plate(study, "Does cross-attention adapt to the lengths? (claim 11)", note, [gain, each], finding)


def _gain(measured: Measurements) -> Values:
    return {"cross-attention": DENSITY.of(measured).gain}


def _adaptation(measured: Measurements) -> Values:
    found = DENSITY.of(measured)
    return {"cross-attention": (found.trained, found.untrained), "a fixed pace": found.fixed_pace}
