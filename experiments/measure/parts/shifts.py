"""Move a sentence to later positions, with nothing before it. These are controls for claim 9."""

from dataclasses import dataclass

import numpy as np

from experiments.analysis.alignment import moved_weight
from experiments.analysis.decomposition import single_deltas
from experiments.analysis.resampling import Estimate, estimate, means
from experiments.measure.passes import Change, Pass, run_pass
from experiments.measure.recipe import Recipe
from experiments.measure.stages import SIDES
from experiments.measure.subject import Subject
from transformer.data.sentences import PAD
from transformer.model.positions import positional_encoding

_SHIFT = 10  # positions: a short sentence


@dataclass(frozen=True)
class ShiftEffect:
    loss_rise: Estimate  # relative
    self_attention: Estimate  # the share of a head's weight that moves, in the encoder
    cross_attention: Estimate
    states: Estimate  # how far the single deltas after the encoder move, as a share of their length


@dataclass(frozen=True)
class Shifts:
    shift: int
    shifted: ShiftEffect  # every token, [START] included
    after_start: ShiftEffect
    scrambled: ShiftEffect
    untrained: ShiftEffect


def shifter(first: int) -> Change:
    """Move every token from position `first` on."""

    def shifted(positional: np.ndarray, _: np.ndarray) -> np.ndarray:
        length, width = positional.shape[1:]
        positional[:, first:] = positional_encoding(length + _SHIFT, width)[first + _SHIFT :]
        return positional

    return shifted


def _scrambler(seed: int) -> Change:
    """The yardstick: each sentence's own positions, in a random order."""
    rng = np.random.default_rng(seed)

    def scrambled(positional: np.ndarray, ids: np.ndarray) -> np.ndarray:
        for row, length in zip(positional, np.count_nonzero(ids != PAD, axis=1), strict=True):
            row[1:length] = row[1 + rng.permutation(length - 1)]
        return positional

    return scrambled


def _deltas_change(before: Pass, after: Pass, draws: np.ndarray) -> np.ndarray:
    lengths = [len(states) for states in before.encoded]
    positions, sentences = np.concatenate([np.arange(n) for n in lengths]), np.repeat(range(len(lengths)), lengths)
    old, new = (single_deltas(np.concatenate(one.encoded), positions) for one in (before, after))
    moved, size = (means(np.sum(rows**2, axis=1), sentences, draws) for rows in (new - old, old))
    return np.sqrt(moved / size)


def _effect(subject: Subject, change: Change) -> ShiftEffect:
    before, draws = subject.unchanged, subject.validation_draws
    after = run_pass(subject.model, subject.validation, {f"{side}.positional": change for side in SIDES})
    return ShiftEffect(
        estimate(after.loss(draws) / before.loss(draws) - 1),
        after.moved(before, subject.stages.attentions("encoder", "self"), draws, moved_weight),
        after.moved(before, subject.stages.attentions("decoder", "cross"), draws, moved_weight),
        estimate(_deltas_change(before, after, draws)),
    )


def _measure(subject: Subject) -> Shifts:
    return Shifts(
        _SHIFT,
        shifted=_effect(subject, shifter(0)),
        after_start=_effect(subject, shifter(1)),
        scrambled=_effect(subject, _scrambler(subject.settings.seed)),
        untrained=_effect(subject.untrained, shifter(0)),
    )


SHIFTS = Recipe("shifts", Shifts, _measure, version=2, settings=("resamples", "validation_sentences"))
