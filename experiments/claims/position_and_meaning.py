"""The rules of the claims about how position and meaning interact: 8 to 11. docs/claims.md has the reasons."""

from experiments.analysis.errors import TooLittleData, known
from experiments.analysis.resampling import Estimate
from experiments.claims.verdicts import Check, Finding, Reading, above, agreed, below, by_resample, number
from experiments.measure.parts.density import DENSITY
from experiments.measure.parts.prefix import PREFIX, PrefixEffect
from experiments.measure.parts.separation import SEPARATION, Recovered, Weighting
from experiments.measure.parts.shifts import SHIFTS
from experiments.measurements import Measurements

NEARLY_SAME_LOSS = 0.05
NEARLY_SAME_ATTENTION = 0.1  # of a head's weight
MOST_MINGLED = 0.01
HALFWAY = 0.5  # from a fixed pace to the pair's own
_WEIGHTINGS: dict[Weighting, str] = {
    "frequency": "tokens weighted by frequency",
    "without_punctuation": "the same, without markers and punctuation",
    "equal": "each token once",
}


def orthogonal_after_encoding(measured: Measurements) -> Finding:
    """8a. After the encoder, the subspaces overlap less than 95% of random ones do."""
    return _orthogonal(measured, measured.stages.encoder_output)


def orthogonal_embeddings(measured: Measurements) -> Finding:
    """8b. So they do at the input."""
    return _orthogonal(measured, "encoder.combiner")


def shift_invariant(measured: Measurements) -> Finding:
    """9. Text before a sentence hardly changes its loss, or the attention among its tokens."""

    def readings(effect: PrefixEffect) -> list[Reading]:
        attention = {"the encoder's attention": effect.self_attention, "cross-attention": effect.cross_attention}
        moves = [below(f"share of {name} that moves", e, NEARLY_SAME_ATTENTION, ".1%") for name, e in attention.items()]
        return [
            Reading("the predictions stay", [below("rise in loss", effect.loss_rise, NEARLY_SAME_LOSS, "+.1%")]),
            Reading("the attention between words stays", moves),
        ]

    found, shifts = PREFIX.of(measured), SHIFTS.of(measured)
    controls = [
        number("tokens put before the sentence", found.tokens, ".0f"),
        number(f"rise in loss from an empty gap of {shifts.shift} after [START]", shifts.after_start.loss_rise, "+.1%"),
        number("from moving [START] too", shifts.shifted.loss_rise, "+.0%"),
        number("from scrambled positions", shifts.scrambled.loss_rise, "+.0%"),
        number("share of the encoder's attention that scrambling moves", shifts.scrambled.self_attention, ".0%"),
    ]
    trained = readings(found.trained)
    return Finding(trained, by_resample(trained), baseline=agreed(readings(found.untrained)), controls=controls)


def no_mingling(measured: Measurements) -> Finding:
    """10. Hardly any combined vector is taken for another token at another position."""

    def check(found: Recovered) -> Check:
        return below("vectors taken for another token at another position", found.mingled, MOST_MINGLED, ".2%")

    found = known(SEPARATION.of(measured).mingling)
    readings = [Reading("", [check(found.trained)])]
    controls = [
        number("tokens recovered", found.trained.token, ".1%"),
        number("positions recovered", found.trained.position, ".1%"),
        number("vectors mistaken before training", found.untrained.mingled, ".2%"),
    ]
    return Finding(readings, by_resample(readings), baseline=check(found.untrained).verdict, controls=controls)


def text_density(measured: Measurements) -> Finding:
    """11. The alignment's slope follows the pair's length ratio more than a fixed pace does."""
    found = DENSITY.of(measured)

    def check(regression: Estimate) -> Check:
        return above("adaptation beyond a fixed pace", regression - found.fixed_pace, 0, "+.2f")

    readings = [
        Reading("it adapts", [check(found.trained)]),
        Reading("it goes over halfway to the pair's own pace", [above("adaptation", found.trained, HALFWAY)], False),
    ]
    controls = [
        number("adaptation of a fixed pace", found.fixed_pace),
        number("before training", found.untrained),
        number("pairs", found.pairs, ",.0f"),
    ]
    return Finding(readings, by_resample(readings), baseline=check(found.untrained).verdict, controls=controls)


def _orthogonal(measured: Measurements, stage: str) -> Finding:
    found = known(SEPARATION.of(measured).angles[stage])
    if not found.weightings:
        raise TooLittleData("The overlap was measured in one way only. Run `helix measure`.")

    def reading(weighting: Weighting, overlap: Estimate) -> Reading:
        return Reading(_WEIGHTINGS[weighting], [below("overlap of the subspaces", overlap, found.random_lowest, ".3f")])

    readings = [reading(weighting, overlap.trained) for weighting, overlap in found.weightings.items()]
    baseline = agreed(reading(weighting, overlap.untrained) for weighting, overlap in found.weightings.items())
    controls = [
        number("overlap of random subspaces", found.random, ".3f"),
        number("before training, by frequency", found.untrained, ".3f"),
        number("smallest angle between them, in degrees", found.angles[0], ".0f"),
    ]
    return Finding(readings, by_resample(readings), baseline=baseline, controls=controls)
