"""Whether cross-attention advances through the source at each pair's own pace (claim 11)."""

import numpy as np

from experiments.analysis.alignment import adaptation, alignment_slope
from experiments.analysis.resampling import estimate
from experiments.measure.recipe import Recipe, Values
from experiments.measure.subject import Subject

_FEWEST_TOKENS = 5  # on each side of a pair, markers apart


def _attention(subject: Subject) -> list[np.ndarray]:
    """Each pair's (target tokens, source tokens), over all layers and heads. Row i is the query that predicts i."""
    layers = zip(*(subject.unchanged.attention[name] for name in subject.cross_attentions), strict=True)
    pairs = (np.mean(weights, axis=(0, 1))[:-1, 1:-1] for weights in layers)
    return [weights for weights in pairs if min(weights.shape) >= _FEWEST_TOKENS]


def _measure(subject: Subject) -> Values:
    pairs = _attention(subject)
    draws, ratios = (
        subject.draws(len(pairs)),
        np.array([sources / targets for targets, sources in map(np.shape, pairs)]),
    )
    keys = {
        "trained": [weights.argmax(axis=1) for weights in pairs],
        "untrained": [weights.argmax(axis=1) for weights in _attention(subject.untrained)],
        "fixed_pace": [np.arange(targets).clip(max=sources - 1) for targets, sources in map(np.shape, pairs)],
    }
    found = {name: adaptation(np.array([*map(alignment_slope, rows)]), ratios, draws) for name, rows in keys.items()}
    found["gain"] = found["trained"] - found["fixed_pace"]
    return {name: estimate(values) for name, values in found.items()} | {"pairs": len(pairs)}


RECIPE = Recipe(_measure, version=1, settings=("resamples", "validation_sentences"))
