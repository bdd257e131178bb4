"""The paper's split of hidden states into position, token and context, for a list of `States`."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from experiments.analysis import decomposition
from experiments.lab.states import States, as_states
from transformer.errors import HelixError


@dataclass(frozen=True, eq=False)
class Deltas:
    """Each has a row for every token, sentence after sentence."""

    tokens: np.ndarray
    positions: np.ndarray
    sentences: np.ndarray  # the sentence's index in the list
    single: np.ndarray  # (tokens, d_model) the state minus the average sentence at its position
    double: np.ndarray  # the single delta minus the mean one of its token


def average_sentence(states: Iterable[States], stage: str, fewest: int = 1) -> np.ndarray:
    """(positions, d_model): the mean state at each position, from [START] to the last that `fewest` sentences reach."""
    rows, _, positions, _ = _table(states, stage)
    curve, counts = decomposition.group_means(rows, positions)
    if counts[0] < fewest:
        raise HelixError(
            f"There are {counts[0]:,} sentences, and `fewest` asks for {fewest:,}. Give more, or lower it."
        )
    return curve[counts >= fewest]


def deltas(states: Iterable[States], stage: str) -> Deltas:
    """What is left of each state without its position, and then without its token."""
    rows, tokens, positions, sentences = _table(states, stage)
    single = decomposition.single_deltas(rows, positions)
    double = decomposition.double_deltas(single, np.unique(tokens, return_inverse=True)[1])
    return Deltas(tokens, positions, sentences, single, double)


def _table(states: Iterable[States], stage: str) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Every token's state, text, position and sentence. Nothing else is kept, so `states` can be a long generator."""
    rows, tokens = [], []
    for each in map(as_states, [states] if isinstance(states, States) else states):
        if stage not in each:
            raise HelixError(f"There is no stage {stage!r}. The stages are {', '.join(each)}.")
        rows.append(each[stage])
        tokens += each.source_tokens if stage.startswith("encoder") else each.target_tokens
    if not rows:
        raise HelixError("There are no sentences. Give the `States` of at least one.")
    lengths = [*map(len, rows)]
    positions = np.concatenate([np.arange(length) for length in lengths])
    return np.concatenate(rows), np.array(tokens), positions, np.repeat(np.arange(len(rows)), lengths)
