"""Put other text before a sentence and its translation, as section 2.6 imagines (claim 9)."""

from dataclasses import dataclass

import numpy as np

from experiments.analysis.alignment import among_last, moved_weight
from experiments.analysis.resampling import Estimate, estimate
from experiments.measure.passes import cross_attention, encoder_attention
from experiments.measure.recipe import Recipe
from experiments.measure.subject import Subject
from transformer.data.sentences import Pairs, Sentences
from transformer.progress import progress

_TOKENS = 10  # in a prefix's source, as nearly as the test split allows
_PREFIXES = 50
_AT_ONCE = 128  # pairs, whose attention is large


@dataclass(frozen=True)
class PrefixEffect:
    """On the sentence's own tokens. Attention is the share of a head's weight among them that goes to others."""

    loss_rise: Estimate  # relative
    self_attention: Estimate  # the encoder's
    cross_attention: Estimate


@dataclass(frozen=True)
class Prefix:
    pairs: int
    tokens: float  # of a prefix's source, on average
    trained: PrefixEffect
    untrained: PrefixEffect


def prepended(prefixes: Pairs, firsts: np.ndarray, pairs: Pairs, seconds: np.ndarray) -> Pairs:
    """Each of `firsts` and then its one of `seconds`, between one [START] and one [END]."""
    source, target = (
        Sentences.of(
            [np.r_[before[first][:-1], after[second][1:]] for first, second in zip(firsts, seconds, strict=True)]
        )
        for before, after in ((prefixes.source, pairs.source), (prefixes.target, pairs.target))
    )
    return Pairs(source, target)


def _moved(alone: np.ndarray, after: np.ndarray) -> tuple[float, int]:
    """The sum over the pair's own queries, and their number. [START] is not the pair's own."""
    queries, keys = (count - 1 for count in alone.shape[2:])
    return float(moved_weight(*(among_last(np.concatenate(of), queries, keys) for of in (alone, after))).sum()), queries


def _effect(
    subject: Subject, chosen: np.ndarray, longer: Pairs, fitting: np.ndarray, draws: np.ndarray
) -> PrefixEffect:
    fractions = []  # (pairs, statistics, numerator and denominator)
    for start in progress(range(0, len(chosen), _AT_ONCE), "Prepending", unit="batch"):
        both = (subject.prepared.validation, chosen), (longer, fitting)
        passes = (subject.lab.hidden_states(*subject.ids(pairs, rows[start:][:_AT_ONCE])) for pairs, rows in both)
        for alone, after in zip(*passes, strict=True):
            rise = after.losses[-len(alone.losses) :].sum() - alone.losses.sum()
            moves = (_moved(layers(alone), layers(after)) for layers in (encoder_attention, cross_attention))
            fractions.append([(rise, alone.losses.sum()), *moves])
    sums = np.tensordot(draws, np.array(fractions, float), 1)
    return PrefixEffect(*map(estimate, (sums[..., 0] / sums[..., 1]).T))


def _measure(subject: Subject) -> Prefix:
    test, validation = subject.prepared.test, subject.prepared.validation
    chosen, words = subject.held_out(subject.settings.validation_pairs), test.source.lengths - 2
    chosen = chosen[validation.target.lengths[chosen] > 2]
    nearest = np.argsort(np.abs(words - _TOKENS), kind="stable")[:_PREFIXES]
    firsts = np.random.default_rng(subject.settings.seed).choice(nearest, len(chosen))
    longer = prepended(test, firsts, validation, chosen)
    longest = np.maximum(longer.source.lengths, longer.target.lengths)
    fitting = np.flatnonzero(longest <= subject.run.config.model.max_length)
    draws = subject.draws(len(fitting))
    effects = (_effect(of, chosen[fitting], longer, fitting, draws) for of in (subject, subject.untrained))
    return Prefix(len(fitting), float(words[firsts[fitting]].mean()), *effects)


PREFIX = Recipe("prefix", Prefix, _measure, version=1, settings=("resamples", "validation_pairs"))
