"""Is the helix enough? Put a simpler curve in place of the average sentence, and see what the loss does."""

from dataclasses import dataclass

import numpy as np

from experiments.analysis.errors import Unmeasured, attempt
from experiments.analysis.resampling import Estimate, estimate
from experiments.analysis.simpler_curves import simpler_curves
from experiments.measure.passes import adding
from experiments.measure.recipe import Recipe
from experiments.measure.subject import Subject
from transformer.progress import progress


@dataclass(frozen=True)
class StandIn:
    loss: Estimate  # its rise, in nats for each token
    variance: float  # the share of the average sentence's that the simpler curve explains


@dataclass(frozen=True)
class StandIns:
    pairs: int
    stages: dict[str, dict[str, StandIn] | Unmeasured]  # by stage, and then by the names of `simpler_curves`


def _stage(subject: Subject, stage: str) -> dict[str, StandIn]:
    curve, draws = subject.curves(stage)[0, 1:], subject.validation_draws
    errors = {name: simpler - curve for name, simpler in simpler_curves(curve).items()}

    def stand_in(error: np.ndarray) -> StandIn:
        after = subject.unchanged.hooked({stage: adding(error)})
        explained = 1 - np.sum(error**2) / np.sum(errors["nothing"] ** 2)
        return StandIn(estimate(after.loss(draws) - subject.unchanged.loss(draws)), float(explained))

    return {name: stand_in(error) for name, error in progress(errors.items(), f"Replacing at {stage}")}


def _measure(subject: Subject) -> StandIns:
    stages = subject.stages.encoder_output, subject.stages.mid_decoder
    return StandIns(subject.validation_draws.shape[1], {stage: attempt(_stage, subject, stage) for stage in stages})


STAND_INS = Recipe("stand_ins", StandIns, _measure, version=1, settings=("resamples", "validation_sentences"))
