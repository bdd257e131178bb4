"""Run validation pairs through the public `Model`, with or without hooks, and compare two such passes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from experiments.analysis.resampling import Estimate, estimate
from experiments.api import Model
from experiments.lab.hooks import Hooks
from experiments.lab.states import States

IdPairs = tuple[list[np.ndarray], list[np.ndarray]]  # the sources, and the targets
Layers = Callable[[States], np.ndarray]  # picks some attention, (layers, heads, queries, keys)
Distance = Callable[[np.ndarray, np.ndarray], np.ndarray]  # (attention before, and after) -> (queries,)


@dataclass(frozen=True, eq=False)
class Pass:
    model: Model
    pairs: list[States]

    def hooked(self, hooks: Hooks) -> "Pass":
        return Pass(self.model, self.model.rerun(self.pairs, hooks))

    def loss(self, draws: np.ndarray) -> np.ndarray:
        """Each draw's cross-entropy for a token."""
        losses = [each.losses for each in self.pairs]
        return (draws @ [each.sum(dtype=float) for each in losses]) / (draws @ [*map(len, losses)])

    def moved(self, before: "Pass", layers: Layers, draws: np.ndarray, distance: Distance) -> Estimate:
        """How far the attention moved from `before`, on average over those layers, their heads and the queries."""
        both = zip(before.pairs, self.pairs, strict=True)
        moves = [distance(np.concatenate(layers(old)), np.concatenate(layers(new))) for old, new in both]
        return estimate((draws @ [each.sum(dtype=float) for each in moves]) / (draws @ [*map(len, moves)]))


def run_pass(model: Model, pairs: IdPairs) -> Pass:
    return Pass(model, model.hidden_states(*pairs))


def encoder_attention(states: States) -> np.ndarray:
    return states.self_attention["encoder"]


def cross_attention(states: States) -> np.ndarray:
    return states.cross_attention


def adding(steps: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """A hook that adds row p of `steps` to the state at position p + 1. [START] and later positions stay."""

    def added(states: np.ndarray) -> np.ndarray:
        states[1 : 1 + len(steps)] += steps[: len(states) - 1]
        return states

    return added
