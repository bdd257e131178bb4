"""The rules of our own questions about what the helices are for: 19 and 20. docs/questions.md has the reasons."""

import numpy as np

from experiments.analysis.errors import known
from experiments.analysis.resampling import Estimate, estimate
from experiments.claims.verdicts import Finding, Reading, above, below, by_resample, number
from experiments.measure.parts.ruler import RULER, Following
from experiments.measure.parts.stand_ins import STAND_INS
from experiments.measurements import Measurements

HALFWAY = 0.5  # from no move to a ruler's
MOST_LOST = 0.1  # of what having no curve at all costs
STAND_IN_NAMES = {
    "helix": "the fitted helix",
    "top_three": "the top three components",
    "cubic": "a cubic",
    "line": "a straight line",
    "nothing": "no curve",
}


def _followed(found: Following) -> Estimate:
    """A source that is slid on should draw attention back, so 1 is a ruler's move."""
    return estimate(-found.centre.draws)


def attention_follows(measured: Measurements) -> Finding:
    """19a. Attention moves the way that a ruler's would, and further than for either control."""
    found = RULER.of(measured).attention
    own, random, untrained = (_followed(found[name]) for name in ("source", "source_random", "untrained"))
    lead = estimate(own.draws - np.maximum(abs(random.draws), abs(untrained.draws)))
    readings = [Reading("", [above("move for each position slid, beyond either control's", lead, 0, "+.2f")])]
    controls = [number("move for random directions", random, "+.2f"), number("before training", untrained, "+.2f")]
    return Finding(readings, by_resample(readings), controls=controls)


def attention_follows_fully(measured: Measurements) -> Finding:
    """19b. It goes over halfway to a ruler's move."""
    found = RULER.of(measured)
    own = found.attention["source"]
    readings = [
        Reading("attention's centre", [above("move for each position slid", _followed(own), HALFWAY, "+.2f")]),
        Reading("attention's peak", [above("share that moves as far as the slide", own.peak, HALFWAY, ".0%")]),
    ]
    controls = [number("share of peaks for random directions", found.attention["source_random"].peak, ".0%")]
    return Finding(readings, by_resample(readings), controls=controls)


def slides_cancel(measured: Measurements) -> Finding:
    """19c. With the target slid as far as the source, attention moves less than half as much, either way."""
    found = RULER.of(measured).attention
    left = estimate(abs(found["both"].centre.draws) - HALFWAY * abs(found["source"].centre.draws))
    readings = [Reading("", [below("move with both slid, beyond half of that with the source", left, 0, "+.2f")])]
    controls = [
        number(f"move to later words for each position, with {words} slid", found[name].centre, "+.2f")
        for name, words in (("source", "the source"), ("target", "the target"), ("both", "both"))
    ]
    return Finding(readings, by_resample(readings), controls=controls)


def first_helix_is_enough(measured: Measurements) -> Finding:
    """20a. After the encoder, the fitted helix costs under a tenth of what no curve costs."""
    return _enough(measured, measured.stages.encoder_output)


def second_helix_is_enough(measured: Measurements) -> Finding:
    """20b. So it does in mid-decoder."""
    return _enough(measured, measured.stages.mid_decoder)


def rises(measured: Measurements, stage: str) -> dict[str, Estimate]:
    return {name: each.loss for name, each in known(STAND_INS.of(measured).stages[stage]).items()}


def _enough(measured: Measurements, stage: str) -> Finding:
    rise = rises(measured, stage)
    share = below("helix's rise in loss, as a share of no curve's", rise["helix"] / rise["nothing"], MOST_LOST, ".0%")
    lead = below("loss with the helix, minus that with a cubic", rise["helix"] - rise["cubic"], 0, "+.3f")
    readings = [
        Reading("", [share, above("rise in loss with no curve", rise["nothing"], 0, "+.3f")]),
        Reading("it beats a cubic, which has as many vectors", [lead], decides=False),
    ]
    controls = [number(f"rise in loss with {words}", rise[name], "+.3f") for name, words in STAND_IN_NAMES.items()]
    return Finding(readings, by_resample(readings), controls=controls[:-1])
