"""From a table of states to the average sentence, in the sample and in its resamples."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from experiments.analysis.decomposition import AverageSentence, average_sentence
from experiments.analysis.errors import Unmeasured, attempt
from experiments.analysis.resampling import resample, resampled_curves
from experiments.measure.settings import Settings
from experiments.measure.states import Tokens
from transformer.data.sentences import PAD

# Random sentences' real tokens; the same with their padding; and sentences that reach the last position.
Way = Literal["sample", "padded", "long"]
WAYS: tuple[Way, ...] = ("sample", "padded", "long")
PAPER_WAYS = WAYS[:2]  # the paper averages random sentences, and doesn't say what it does with their padding


@dataclass(frozen=True, eq=False)
class Averaged:
    sentence: AverageSentence
    real: np.ndarray  # (positions,) the tokens that aren't padding
    curves: np.ndarray | Unmeasured  # (draws, positions, d_model)


def average(tokens: Tokens, settings: Settings) -> dict[str, Averaged]:
    """By stage."""
    draws = attempt(resample, int(tokens.sentences.max()) + 1, settings.resamples, settings.seed)
    real = np.bincount(tokens.positions[tokens.ids != PAD], minlength=tokens.positions.max() + 1)
    places = tokens.positions, tokens.sentences
    return {
        stage: Averaged(
            average_sentence(states, *places),
            real,
            draws if isinstance(draws, Unmeasured) else resampled_curves(states, *places, draws),
        )
        for stage, states in tokens.states.items()
    }
