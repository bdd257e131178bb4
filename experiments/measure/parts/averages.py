"""The average sentence at every stage (Figures 7 and 8), taken in three ways: sample, padded and long."""

from collections.abc import Mapping

import numpy as np

from experiments.analysis.decomposition import average_sentence
from experiments.analysis.pca import curve_pca
from experiments.measure.recipe import Recipe, Values, explained
from experiments.measure.stages import SIDES
from experiments.measure.states import Tokens
from experiments.measure.subject import Subject
from transformer.data.sentences import PAD


def averages(sides: Mapping[str, Tokens], dtype: type = np.float32) -> dict[str, Values]:
    """Each stage's average sentence. The curve starts at [START], which the summary numbers leave out."""

    def describe(tokens: Tokens, stage: str) -> Values:
        average = average_sentence(tokens.states[stage], tokens.positions, tokens.sentences)
        components = curve_pca(average.curve[1:])
        return {
            "curve": average.curve.astype(dtype),
            "counts": average.counts,
            "real": np.bincount(tokens.positions[tokens.ids != PAD], minlength=len(average.counts)),
            "top_three": components.top_three,
            "stable_rank": components.stable_rank,
            "noise_share": average.noise_share,
        }

    return {stage: explained(describe, tokens, stage) for tokens in sides.values() for stage in tokens.states}


def _measure(subject: Subject) -> Values:
    padded = averages(subject.read(subject.model, subject.shuffled[: subject.settings.sentences], padded=True))
    long = averages({side: subject.long(side) for side in SIDES})
    return {"sample": averages(subject.sample), "padded": padded, "long": long}


RECIPE = Recipe(_measure, version=1)
