"""Where the helix's period comes from: the sines, or the sentences. docs/questions.md has the predictions."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from experiments.analysis.errors import TooLittleData, known
from experiments.analysis.helix import helix_test
from experiments.analysis.shape import Shape
from experiments.claims.curves import is_helix
from experiments.claims.verdicts import Check, Finding, Reading, above, below
from experiments.measure.parts.averages import AVERAGES
from experiments.measure.parts.shapes import SHAPES
from experiments.measurements import Measurements
from experiments.study.families import Method
from experiments.study.study import Study
from experiments.study.variants import label

SAME_SPEED = 0.25  # a change of up to this share
NO_BAND, CUT, LEARNED = "sines without 25 to 100", "sines, cut at 40 tokens", "learned"
_NO_RUNS = "It needs measured runs with {what}, and with the paper's sines on the same seeds. See docs/questions.md."
_NO_HELIX = (
    "It needs a helix on every seed of the control, which has the paper's sines. The helix test says {verdicts}. "
    "See docs/questions.md."
)


@dataclass(frozen=True, eq=False)
class Curve:
    """The average long sentence after the encoder, without [START]."""

    points: np.ndarray
    shape: Shape

    @classmethod
    def of(cls, measured: Measurements) -> "Curve":
        stage = measured.stages.encoder_output
        average, shape = AVERAGES.of(measured)["long"][stage], SHAPES.of(measured).whole["long"][stage]
        return cls(known(average).curve[1:], known(shape))

    def speed(self, positions: int | None = None) -> float:
        """Degrees a position, by the helix that best fits the first so many."""
        if (period := helix_test(self.points[:positions]).period) is None:
            raise TooLittleData("No helix can be fitted to one of the curves.")
        return 360 / period


def curves(study: Study, what: str = "other positions") -> dict[str, dict[int, Curve]]:
    """By variant and seed. The control is first."""

    def of(method: Method) -> dict[int, Curve]:
        found = {}
        for seed, run in method.runs.items():
            if (measured := study.measurements.get(run.name)) and SHAPES.name in measured:
                found[seed] = Curve.of(measured)
        return found

    if study.variants is None or not (control := of(study.variants.control)):
        raise TooLittleData(_NO_RUNS.format(what=what))
    return {"sines": control} | {label(method.model): of(method) for method in study.variants.others}


def period_without_its_sines(study: Study) -> Finding:
    """21a."""

    def checks(curve: Curve, control: Curve) -> list[Check]:
        change = abs(curve.speed() / control.speed() - 1)
        return [is_helix(curve.shape), below("change in degrees a position", change, SAME_SPEED, ".0%")]

    return _by_seed(study, NO_BAND, checks)


def period_follows_lengths(study: Study) -> Finding:
    """21b. Both curves are fitted on the positions that the cut run trains."""

    def checks(curve: Curve, control: Curve) -> list[Check]:
        rise = curve.speed() / control.speed(len(curve.points)) - 1
        return [above("rise in degrees a position", rise, SAME_SPEED, "+.0%")]

    return _by_seed(study, CUT, checks)


def helix_without_sines(study: Study) -> Finding:
    """21c."""
    return _by_seed(study, LEARNED, lambda curve, _: [is_helix(curve.shape)])


def _by_seed(study: Study, variant: str, checks: Callable[[Curve, Curve], list[Check]]) -> Finding:
    """Each seed is a reading, so all have to agree."""
    found = curves(study, f"“{variant}”")
    control, varied = found["sines"], found.get(variant, {})
    if any(curve.shape.verdict != "helix" for curve in control.values()):
        verdicts = ", ".join(f"“{curve.shape.verdict}” on seed {seed}" for seed, curve in control.items())
        raise TooLittleData(_NO_HELIX.format(verdicts=verdicts))
    if not (seeds := sorted(control.keys() & varied.keys())):
        raise TooLittleData(_NO_RUNS.format(what=f"“{variant}”"))
    readings = [Reading(f"seed {seed}", checks(varied[seed], control[seed])) for seed in seeds]
    return Finding(readings, {"seeds": [reading.verdict for reading in readings]}, interval_from="none")
