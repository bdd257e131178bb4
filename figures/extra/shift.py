"""Claim 9: what changes in a sentence when other text comes before it."""

from collections.abc import Callable

from experiments.analysis.resampling import Estimate
from experiments.claims.position_and_meaning import NEARLY_SAME_ATTENTION, NEARLY_SAME_LOSS
from experiments.measure.parts.prefix import PREFIX, PrefixEffect
from experiments.measure.parts.shifts import SHIFTS, ShiftEffect
from experiments.measurements import Measurements
from experiments.study.study import Study
from figures.entry import Claims
from figures.panels.intervals import Panel, Rows, Values, lead_of, of_runs, plate
from figures.sheets import amount
from figures.style import Plate

_NOTE = (
    "Another sentence and its translation are put before each of {pairs:,} validation pairs, and only the pair's own "
    "tokens are scored. The controls change the positions of a sample of those pairs, and add no text."
)
_FINDING = (
    "With {tokens:.0f} tokens before a sentence, its loss changes by {loss}. Of the attention among its tokens, {own} "
    "moves in the encoder, and {cross} in cross-attention."
)


def shift(study: Study, _: Claims) -> Plate:
    def rows(pick: Callable[[PrefixEffect | ShiftEffect], Estimate]) -> Rows:
        def read(measured: Measurements) -> Values:
            prefix, shifts = PREFIX.of(measured), SHIFTS.of(measured)
            return {
                "text before the sentence": (pick(prefix.trained), pick(prefix.untrained)),
                f"control: a gap of {shifts.shift} positions after [START]": pick(shifts.after_start),
                "control: [START] moves too": pick(shifts.shifted),
                "control: positions in a random order": pick(shifts.scrambled),
            }

        return of_runs(study, read)

    found, most = PREFIX.of(lead_of(study)), NEARLY_SAME_ATTENTION
    panels = [
        Panel("Rise in loss", rows(lambda effect: effect.loss_rise), "+.1%", below=NEARLY_SAME_LOSS),
        Panel("Share of the encoder's attention that moves", rows(lambda e: e.self_attention), ".1%", below=most),
        Panel("Share of cross-attention that moves", rows(lambda e: e.cross_attention), ".1%", below=most),
    ]
    finding = _FINDING.format(
        tokens=found.tokens,
        loss=amount(found.trained.loss_rise, "+.1%"),
        own=amount(found.trained.self_attention, ".1%"),
        cross=amount(found.trained.cross_attention, ".1%"),
    )
    return plate(study, "Text before a sentence (claim 9)", _NOTE.format(pairs=found.pairs), panels, finding)
