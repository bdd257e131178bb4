"""The average sentence at every stage (Figures 7 and 8), taken in three ways."""

from dataclasses import dataclass

import numpy as np

from experiments.analysis.decomposition import AverageSentence
from experiments.analysis.errors import Unmeasured, attempt
from experiments.analysis.pca import curve_pca
from experiments.measure.averaging import WAYS, Way
from experiments.measure.recipe import Recipe
from experiments.measure.stages import SIDES
from experiments.measure.subject import Subject


@dataclass(frozen=True, eq=False)
class Average:
    """The curve starts at [START], which the three numbers leave out."""

    curve: np.ndarray  # (positions, d_model), or its top six components in a run that ships without weights
    counts: np.ndarray  # (positions,) the tokens behind each mean
    real: np.ndarray  # (positions,) those that aren't padding
    top_three: float
    stable_rank: float
    noise_share: float


ByStage = dict[str, Average | Unmeasured]
Averages = dict[Way, ByStage]


def describe(sentence: AverageSentence, real: np.ndarray, dtype: type = np.float32) -> Average:
    found = curve_pca(sentence.curve[1:])
    curve: np.ndarray = sentence.curve.astype(dtype)
    return Average(curve, sentence.counts, real, found.top_three, found.stable_rank, sentence.noise_share)


def _measure(subject: Subject) -> Averages:
    return {
        way: {
            stage: attempt(describe, averaged.sentence, averaged.real)
            for side in SIDES
            for stage, averaged in subject.averaged(way, side).items()
        }
        for way in WAYS
    }


AVERAGES = Recipe("averages", Averages, _measure, version=1)
