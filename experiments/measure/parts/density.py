"""Whether cross-attention advances through the source at each pair's own pace (claim 11)."""

from dataclasses import dataclass

import numpy as np

from experiments.analysis.alignment import adaptation, alignment_slope
from experiments.analysis.resampling import Estimate, estimate
from experiments.measure.recipe import Recipe
from experiments.measure.subject import Subject
from transformer.progress import progress

_FEWEST_TOKENS = 5  # on each side of a pair, markers apart
_AT_ONCE = 128  # pairs, whose attention is large


@dataclass(frozen=True)
class Density:
    """Regressions of the alignment's slope on the pair's length ratio: 1 if it follows, and 0 if it doesn't."""

    trained: Estimate
    untrained: Estimate
    fixed_pace: Estimate  # one source token for each target token, until the source ends
    gain: Estimate  # trained, less fixed_pace
    pairs: int


def _attention(subject: Subject) -> list[np.ndarray]:
    """Each pair's (target tokens, source tokens), over all layers and heads. Row i is the query that predicts i."""
    chosen = subject.held_out(subject.settings.validation_pairs)
    pairs: list[np.ndarray] = []
    for start in progress(range(0, len(chosen), _AT_ONCE), "Aligning", unit="batch"):
        found = subject.lab.hidden_states(*subject.ids(subject.prepared.validation, chosen[start:][:_AT_ONCE]))
        pairs += (states.cross_attention.mean(axis=(0, 1))[:-1, 1:-1] for states in found)
    return [weights for weights in pairs if min(weights.shape) >= _FEWEST_TOKENS]


def _measure(subject: Subject) -> Density:
    pairs = _attention(subject)
    draws, shapes = subject.draws(len(pairs)), [weights.shape for weights in pairs]
    ratios = np.array([sources / targets for targets, sources in shapes])

    def regression(keys: list[np.ndarray]) -> Estimate:
        return estimate(adaptation(np.array([*map(alignment_slope, keys)]), ratios, draws))

    trained = regression([weights.argmax(axis=1) for weights in pairs])
    fixed = regression([np.arange(targets).clip(max=sources - 1) for targets, sources in shapes])
    untrained = regression([weights.argmax(axis=1) for weights in _attention(subject.untrained)])
    return Density(trained, untrained, fixed, trained - fixed, len(pairs))


DENSITY = Recipe("density", Density, _measure, version=2, settings=("resamples", "validation_pairs"))
