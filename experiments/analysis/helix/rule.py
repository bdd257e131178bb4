"""From a curve's measures to a verdict. Whoever changes a bound must run `python -m experiments.calibration`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from experiments.analysis.helix.result import Verdict

NULL_QUANTILE = 0.95
_NULL_MARGIN = 1.5  # the null curves are one family of smooth curves, and others gain a little more
_MAX_NOISE = 0.5
NO_RISE = 0.15  # radii in a turn


@dataclass(frozen=True)
class _Condition:
    """A helix is at `needed` or better. Past `refuted` a curve is no helix, and between the two it is a near miss."""

    measure: str
    needed: float
    refuted: float
    fault: str  # a template for the measure's value

    def shortfall(self, measures: Mapping[str, Any]) -> float:
        """0 at `needed`, and 1 at `refuted`."""
        value = measures[self.measure]
        return 0 if value is None else (self.needed - value) / (self.needed - self.refuted)


_SHOWN_BY_ANY_ARC = (
    _Condition("coil", 0.5, 0.4, "The best coil explains only {:.0%} of the curve's departure from a straight line."),
    _Condition("closeness", 0.75, 0.6, "In its own three dimensions, the best coil explains only {:.0%}."),
)
_SHOWN_BY_A_FULL_TURN = (
    _Condition("roundness", 0.7, 0.5, "The coil is flattened: its short axis is {:.2f} of its long one."),
    _Condition("one_way", 0.9, 0.8, "The curve doesn't wind one way: only {:.0%} of its sweep does."),
    _Condition("rise", 0.25, NO_RISE, "The curve circles, but advances only {:.2f} of its radius in a turn."),
    _Condition("advance", 0.8, 0.6, "The curve comes back along its axis, and keeps only {:.0%} of its advance."),
    _Condition("steadiness", 0.85, 0.7, "The curve advances unevenly: its turning explains {:.0%} of its height."),
    _Condition("jump", 0.6, 0.8, "The curve advances in a jump: one step makes {:.0%} of its height."),
    _Condition("lean", 30, 45, "The axis leans {:.0f} degrees from the perpendicular to the coil."),
)


def judge(measures: Mapping[str, Any]) -> tuple[Verdict, str]:
    """`measures` holds a result's evidence, and its turns, period and roundness."""
    noise, turns, judged_turns = measures["noise"], measures["turns"], measures["judged_turns"]
    if noise > _MAX_NOISE:
        return "inconclusive", f"Apart from a straight drift, {noise:.0%} of the curve's variance is noise."
    conditions = _SHOWN_BY_ANY_ARC + (_SHOWN_BY_A_FULL_TURN if judged_turns >= 1 else ())
    for condition in conditions:
        if condition.shortfall(measures) > 1:
            return "not a helix", condition.fault.format(measures[condition.measure])
    if judged_turns < 1:
        return "inconclusive", (
            f"Between its ends the curve makes {min(judged_turns, 0.99):.2f} turns, and less than a full turn can't "
            "prove a helix."
        )
    gain, needed = measures["gain"], _NULL_MARGIN * measures["null_gain"]
    gains = f"its gain over a cubic is {gain:.1f}, and {needed:.1f} is needed."
    if gain < needed:
        return "inconclusive", (
            f"A helix of {turns:.2f} turns fits, but not clearly better than it fits smooth random curves: {gains}"
        )
    for condition in conditions:
        if condition.shortfall(measures) > 0:
            fault = condition.fault.format(measures[condition.measure])
            return "inconclusive", f"{fault} That is too near a helix to rule one out."
    return "helix", (
        f"The curve makes {turns:.2f} turns one way round an axis as it advances, of {measures['period']:.1f} "
        f"positions on average, and fits a helix better than smooth random curves do: {gains}"
    )
