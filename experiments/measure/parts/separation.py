"""How position and meaning share the space: their sizes, their angles, and whether they mingle (claims 8 and 10)."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from experiments.analysis import geometry
from experiments.analysis.decomposition import single_deltas
from experiments.analysis.errors import TooLittleData, Unmeasured, attempt
from experiments.analysis.recovery import nearest_sum
from experiments.analysis.resampling import Estimate, estimate, means, type_means
from experiments.measure.recipe import Recipe
from experiments.measure.stages import SIDES
from experiments.measure.subject import Subject
from transformer.data.sentences import RESERVED

_SEMANTIC_SHARE = 8  # the semantic subspace has one in this many of the dimensions
_RANDOM_SUBSPACES = 1000
_RECOVERED_SENTENCES = 100

# How much each token counts in the semantic subspace: by its frequency; the same without markers and punctuation,
# which section 4.6 leaves out; or once.
Weighting = Literal["frequency", "without_punctuation", "equal"]
WEIGHTINGS: tuple[Weighting, ...] = ("frequency", "without_punctuation", "equal")


@dataclass(frozen=True)
class Ratio:
    """The spread of meaning over that of position."""

    trained: Estimate
    untrained: Estimate


@dataclass(frozen=True)
class Overlap:
    trained: Estimate
    untrained: Estimate


@dataclass(frozen=True, eq=False)
class Angles:
    """Between the positional subspace and the semantic one, with tokens weighted by frequency."""

    angles: np.ndarray  # degrees
    dimensions: int  # of the semantic subspace
    overlap: Estimate
    untrained: Estimate
    change: Estimate
    random: float  # the mean overlap of a random subspace
    random_lowest: float  # the overlap that 95% of them exceed
    weightings: dict[Weighting, Overlap] = field(default_factory=dict)


@dataclass(frozen=True)
class Recovered:
    """Shares of the combined vectors."""

    token: Estimate
    position: Estimate
    mingled: Estimate  # taken for another token at another position


@dataclass(frozen=True)
class Mingling:
    trained: Recovered
    untrained: Recovered


@dataclass(frozen=True)
class Separation:
    ratio: dict[str, Ratio | Unmeasured]  # by side
    angles: dict[str, Angles | Unmeasured]  # at the encoder's input and output
    mingling: Mingling | Unmeasured


def _terms(subject: Subject, side: str) -> tuple[np.ndarray, np.ndarray]:
    """What the combiner makes of each token and of each position. If it is linear, its output is their sum."""
    stack = getattr(subject.model, side)
    semantic = np.asarray(stack.semantic(np.arange(stack.embedding.shape[0])))
    zero = np.zeros_like(semantic)
    tokens = np.asarray(stack.combiner(semantic, zero)) - np.asarray(stack.combiner(zero, zero))
    return tokens, stack.positional_vectors(min(subject.settings.positions, subject.run.config.model.max_length))


def _ratios(subject: Subject, side: str) -> Ratio:
    if getattr(subject.model, side).ignores_position():
        raise TooLittleData("The combiner ignores position, so there is no ratio of meaning to position.")
    text = subject.text(side)

    def ratio(of: Subject) -> np.ndarray:
        tokens, positions = _terms(of, side)
        vectors = tokens[text.ids].astype(float)
        moments = means(np.c_[np.sum(vectors**2, axis=1), vectors], text.sentences, subject.sample_draws)
        path = getattr(of.model, side).positional_variance(len(positions))
        return np.sqrt((moments[:, 0] - np.sum(moments[:, 1:] ** 2, axis=1)) / path)

    return Ratio(estimate(ratio(subject)), estimate(ratio(subject.untrained)))


def _subspaces(subject: Subject, stage: str, weighting: Weighting) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each draw's three positional dimensions, and the main ones of its semantic vectors."""
    text, found = subject.text("encoder"), []
    deltas, counted = single_deltas(text.states[stage], text.positions), np.ones(len(text.ids), bool)
    if weighting == "without_punctuation":
        worded = [form not in RESERVED and any(map(str.isalnum, form)) for form in subject.prepared.source_vocabulary]
        counted = np.array(worded)[text.ids]
    if len(np.unique(text.ids[counted])) < 2:
        raise TooLittleData("Semantic dimensions need different tokens, and the sample has none.")
    for curve, draw in zip(subject.curves(stage), subject.sample_draws, strict=True):
        vectors, counts = type_means(deltas, text.ids, draw[text.sentences] * counted, text.ids.max() + 1)
        semantic = geometry.principal_axes(vectors[counts > 0], None if weighting == "equal" else counts[counts > 0])[1]
        size = max(3, len(semantic) // _SEMANTIC_SHARE)
        found.append((geometry.principal_axes(curve[1:])[1][:, :3], semantic[:, :size]))
    return found


def _angles(subject: Subject, stage: str) -> Angles:
    drawn = {each: [_subspaces(of, stage, each) for of in (subject, subject.untrained)] for each in WEIGHTINGS}
    overlaps = {
        weighting: Overlap(*(estimate([geometry.overlap(*pair) for pair in pairs]) for pairs in models))
        for weighting, models in drawn.items()
    }
    (position, semantic), rng = drawn["frequency"][0][0], np.random.default_rng(subject.settings.seed)
    chance = [
        geometry.overlap(geometry.random_subspace(position.shape, rng), semantic) for _ in range(_RANDOM_SUBSPACES)
    ]
    trained, untrained = overlaps["frequency"].trained, overlaps["frequency"].untrained
    return Angles(
        geometry.angles(position, semantic),
        semantic.shape[1],
        trained,
        untrained,
        trained - untrained,
        float(np.mean(chance)),
        float(np.quantile(chance, 0.05)),
        overlaps,
    )


def _recovered(subject: Subject) -> Recovered:
    """Each combined vector is blurred by the model's own dropout, since an exact sum is nearest to itself."""
    text, count = subject.text("encoder"), min(_RECOVERED_SENTENCES, subject.sample_draws.shape[1])
    text, draws = text.where(text.sentences < count), subject.draws(count)
    if subject.model.encoder.ignores_position():
        raise TooLittleData("The combiner ignores position, so there is none to recover from its output.")
    (tokens, positions), states = _terms(subject, "encoder"), text.states["encoder.combiner"]
    if not np.allclose(states, tokens[text.ids] + positions[text.positions], atol=1e-2 * np.abs(states).max(initial=0)):
        raise TooLittleData("The recovery needs a combiner that adds a token's term to a position's, and this doesn't.")
    stack, rate = subject.model.encoder, subject.run.config.model.dropout
    states = np.asarray(
        stack.combiner(stack.semantic(text.ids), stack.encoding[text.positions], index=text.positions, training=True)
    )
    kept = np.random.default_rng(subject.settings.seed).random(states.shape) >= rate
    token, position = nearest_sum(states * kept / (1 - rate), tokens, positions)
    right_token, right_position = token == text.ids, position == text.positions
    shares = right_token, right_position, ~right_token & ~right_position
    return Recovered(*(estimate(means(hits, text.sentences, draws)) for hits in shares))


def _measure(subject: Subject) -> Separation:
    return Separation(
        {side: attempt(_ratios, subject, side) for side in SIDES},
        {stage: attempt(_angles, subject, stage) for stage in ("encoder.combiner", subject.stages.encoder_output)},
        attempt(lambda: Mingling(_recovered(subject), _recovered(subject.untrained))),
    )


SEPARATION = Recipe("separation", Separation, _measure, version=2, settings=("resamples",))
