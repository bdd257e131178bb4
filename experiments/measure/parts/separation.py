"""How position and meaning share the space: their sizes, their angles, and whether they mingle (claims 3, 8 and 10)."""

import numpy as np

from experiments.analysis import geometry
from experiments.analysis.decomposition import single_deltas
from experiments.analysis.errors import TooLittleData
from experiments.analysis.recovery import nearest_sum
from experiments.analysis.resampling import estimate, means, type_means
from experiments.measure.recipe import Recipe, Values, explained
from experiments.measure.stages import SIDES
from experiments.measure.subject import Subject

_SEMANTIC_SHARE = 8  # the semantic subspace has one in this many of the dimensions
_RANDOM_SUBSPACES = 1000
_RECOVERED_SENTENCES = 100


def _terms(subject: Subject, side: str) -> tuple[np.ndarray, np.ndarray]:
    """What the combiner makes of each token and of each position. If it is linear, its output is their sum."""
    stack = getattr(subject.model, side)
    semantic = np.asarray(stack.semantic(np.arange(stack.embedding.shape[0])))
    zero = np.zeros_like(semantic)
    tokens = np.asarray(stack.combiner(semantic, zero)) - np.asarray(stack.combiner(zero, zero))
    return tokens, stack.positional_vectors(min(subject.settings.positions, subject.run.config.model.max_length))


def _ratios(subject: Subject, side: str) -> Values:
    text = subject.text(side)

    def ratio(of: Subject) -> np.ndarray:
        tokens, positions = _terms(of, side)
        vectors = tokens[text.ids].astype(float)
        moments = means(np.c_[np.sum(vectors**2, axis=1), vectors], text.sentences, subject.sample_draws)
        path = getattr(of.model, side).positional_variance(len(positions))
        return np.sqrt((moments[:, 0] - np.sum(moments[:, 1:] ** 2, axis=1)) / path)

    return {"trained": estimate(ratio(subject)), "untrained": estimate(ratio(subject.untrained))}


def _subspaces(subject: Subject, stage: str) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each draw's three positional dimensions, and the main ones of its semantic vectors."""
    text, found = subject.text("encoder"), []
    if len(np.unique(text.ids)) < 2:
        raise TooLittleData("Semantic dimensions need different tokens, and the sample has none.")
    deltas = single_deltas(text.states[stage], text.positions)
    for curve, draw in zip(subject.curves(stage), subject.sample_draws, strict=True):
        vectors, counts = type_means(deltas, text.ids, draw[text.sentences], text.ids.max() + 1)
        semantic = geometry.principal_axes(vectors[counts > 0], counts[counts > 0])[1]
        found.append(
            (geometry.principal_axes(curve[1:])[1][:, :3], semantic[:, : max(3, len(semantic) // _SEMANTIC_SHARE)])
        )
    return found


def _angles(subject: Subject, stage: str) -> Values:
    drawn = [_subspaces(of, stage) for of in (subject, subject.untrained)]
    trained, untrained = (np.array([geometry.overlap(*pair) for pair in pairs]) for pairs in drawn)
    (position, semantic), rng = drawn[0][0], np.random.default_rng(subject.settings.seed)
    chance = [
        geometry.overlap(geometry.random_subspace(position.shape, rng), semantic) for _ in range(_RANDOM_SUBSPACES)
    ]
    return {
        "angles": geometry.angles(position, semantic),
        "dimensions": semantic.shape[1],
        "overlap": estimate(trained),
        "untrained": estimate(untrained),
        "change": estimate(trained - untrained),
        "random": np.mean(chance),
        "random_lowest": np.quantile(chance, 0.05),
    }


def _recovered(subject: Subject) -> Values:
    """Each combined vector is blurred by the model's own dropout, since an exact sum is nearest to itself."""
    text, count = subject.text("encoder"), min(_RECOVERED_SENTENCES, subject.sample_draws.shape[1])
    text, draws = text.where(text.sentences < count), subject.draws(count)
    (tokens, positions), states = _terms(subject, "encoder"), text.states["encoder.combiner"]
    if not np.allclose(states, tokens[text.ids] + positions[text.positions], atol=1e-2 * np.abs(states).max(initial=0)):
        raise TooLittleData("The recovery needs a combiner that adds a token's term to a position's, and this doesn't.")
    stack, rate = subject.model.encoder, subject.run.config.model.dropout
    states = np.asarray(stack.combiner(stack.semantic(text.ids), stack.encoding[text.positions], training=True))
    kept = np.random.default_rng(subject.settings.seed).random(states.shape) >= rate
    token, position = nearest_sum(states * kept / (1 - rate), tokens, positions)
    right_token, right_position = token == text.ids, position == text.positions
    shares = {"token": right_token, "position": right_position, "mingled": ~right_token & ~right_position}
    return {name: estimate(means(hits, text.sentences, draws)) for name, hits in shares.items()}


def _mingling(subject: Subject) -> Values:
    return {"trained": _recovered(subject), "untrained": _recovered(subject.untrained)}


def _measure(subject: Subject) -> Values:
    return {
        "ratio": {side: explained(_ratios, subject, side) for side in SIDES},
        "angles": {stage: explained(_angles, subject, stage) for stage in ("encoder.combiner", subject.encoder_output)},
        "mingling": explained(_mingling, subject),
    }


RECIPE = Recipe(_measure, version=1, settings=("resamples",))
