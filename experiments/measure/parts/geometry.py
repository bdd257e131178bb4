"""The shape of the long sentences' average at every stage, over resamples of them."""

from dataclasses import dataclass
from typing import get_args

import numpy as np

from experiments.analysis.errors import Unmeasured, attempt
from experiments.analysis.helix import Verdict
from experiments.analysis.pca import curve_pca
from experiments.analysis.resampling import Estimate, estimate
from experiments.analysis.shape import shape
from experiments.measure.recipe import Recipe
from experiments.measure.spreading import spread
from experiments.measure.stages import SIDES
from experiments.measure.subject import Subject


@dataclass(frozen=True)
class ResampledShape:
    top_three: Estimate
    arch: Estimate
    turns: Estimate | None
    verdict: Verdict  # on the sample
    verdicts: dict[Verdict, float]  # each one's share of the resamples


@dataclass(frozen=True)
class TrainingGain:
    """Of the variance in three components, after the encoder."""

    untrained: Estimate
    gain: Estimate


@dataclass(frozen=True)
class Geometry:
    stages: dict[str, ResampledShape | Unmeasured]
    top_three: TrainingGain | Unmeasured


def _shape(subject: Subject, stage: str) -> ResampledShape:
    sample, *resamples = shapes = spread(shape, subject.curves(stage)[:, 1:], f"Testing {stage} for a helix")
    turns = np.array([found.turns for found in shapes], float)
    return ResampledShape(
        estimate([found.top_three for found in shapes]),
        estimate([found.arch for found in shapes]),
        None if np.isnan(turns).any() else estimate(turns),
        sample.verdict,
        {verdict: float(np.mean([found.verdict == verdict for found in resamples])) for verdict in get_args(Verdict)},
    )


def _training_gain(subject: Subject) -> TrainingGain:
    trained, untrained = (
        estimate([curve_pca(curve[1:]).top_three for curve in of.curves(subject.stages.encoder_output)])
        for of in (subject, subject.untrained)
    )
    return TrainingGain(untrained, trained - untrained)


def _measure(subject: Subject) -> Geometry:
    stages = [stage for side in SIDES for stage in subject.stages.of(side)]
    return Geometry({stage: attempt(_shape, subject, stage) for stage in stages}, attempt(_training_gain, subject))


GEOMETRY = Recipe("geometry", Geometry, _measure, version=2, settings=("resamples",))
