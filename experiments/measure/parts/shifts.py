"""Move a sentence to later positions, with nothing before it. These are controls for claim 9."""

from dataclasses import dataclass

import numpy as np

from experiments.analysis.alignment import moved_weight
from experiments.analysis.errors import TooLittleData
from experiments.analysis.resampling import Estimate, estimate, means
from experiments.lab.decomposing import deltas
from experiments.lab.hooks import Hook
from experiments.measure.passes import Pass, cross_attention, encoder_attention
from experiments.measure.recipe import Recipe
from experiments.measure.stages import SIDES
from experiments.measure.subject import Subject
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


def shifter(first: int) -> Hook:
    """Move every token from position `first` on."""

    def shifted(positional: np.ndarray) -> np.ndarray:
        length, width = positional.shape
        positional[first:] = positional_encoding(length + _SHIFT, width)[first + _SHIFT :]
        return positional

    return shifted


def _scrambler(seed: int) -> Hook:
    """The yardstick: each sentence's own positions, in a random order."""
    rng = np.random.default_rng(seed)
    return lambda positional: positional[np.r_[0, 1 + rng.permutation(len(positional) - 1)]]


def _deltas_change(before: Pass, after: Pass, stage: str, draws: np.ndarray) -> np.ndarray:
    old, new = (deltas(one.pairs, stage) for one in (before, after))
    moved, size = (means(np.sum(r**2, axis=1), old.sentences, draws) for r in (new.single - old.single, old.single))
    return np.sqrt(moved / size)


def _effect(subject: Subject, hook: Hook) -> ShiftEffect:
    before, draws = subject.unchanged, subject.validation_draws
    after = before.hooked({f"{side}.positional": hook for side in SIDES})
    return ShiftEffect(
        estimate(after.loss(draws) / before.loss(draws) - 1),
        after.moved(before, encoder_attention, draws, moved_weight),
        after.moved(before, cross_attention, draws, moved_weight),
        estimate(_deltas_change(before, after, subject.stages.encoder_output, draws)),
    )


def _measure(subject: Subject) -> Shifts:
    if other := subject.run.config.model.other_positions:
        raise TooLittleData(
            f"The shifts move a sentence along the paper's sines, and this run's positions are {other}."
        )
    if subject.model.encoder.combiner.reads_index:
        raise TooLittleData("The shifts move a sentence along the sines, and this combiner reads `index` too.")
    return Shifts(
        _SHIFT,
        shifted=_effect(subject, shifter(0)),
        after_start=_effect(subject, shifter(1)),
        scrambled=_effect(subject, _scrambler(subject.settings.seed)),
        untrained=_effect(subject.untrained, shifter(0)),
    )


SHIFTS = Recipe("shifts", Shifts, _measure, version=2, settings=("resamples", "validation_sentences"))
