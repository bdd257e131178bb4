"""Split a hidden state into position, token and context (sections 4.2, 4.6 and 4.7).

    state = average sentence[position] + single delta
    single delta = semantic vector[token] + double delta

`states` is (tokens, width), a row for each token in the text. `positions`, `tokens` and `sentences` are (tokens,).
"""

from dataclasses import dataclass

import numpy as np
import scipy.sparse

from experiments.analysis.errors import TooLittleData


@dataclass(frozen=True, eq=False)
class AverageSentence:
    curve: np.ndarray  # (positions, width)
    counts: np.ndarray  # (positions,) the sentences behind each mean
    error: np.ndarray  # (positions, width) one draw of the curve's sampling error, from two halves of the sentences

    @property
    def noise_share(self) -> float:
        """The share of the curve's variance that is sampling noise, leaving out [START]."""
        return float(self.error[1:].var(axis=0).sum() / self.curve[1:].var(axis=0).sum())


@dataclass(frozen=True)
class VarianceShares:
    """`position`, `token` and `context` add up to 1."""

    position: float
    token: float
    context: float
    token_by_chance: float  # what `token` would be if the tokens were shuffled
    variance: float  # the mean squared distance of a state from the mean state
    occurrences: int
    types: int


def group_means(values: np.ndarray, groups: np.ndarray, size: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """The mean row and the count of groups 0, 1, 2 and so on. An empty group's mean is zero."""
    counts = np.bincount(groups, minlength=size)
    rows = np.arange(len(groups))
    weights = scipy.sparse.csr_array((1 / counts[groups], (groups, rows)), shape=(len(counts), len(rows)))
    return weights @ values, counts


def average_sentence(states: np.ndarray, positions: np.ndarray, sentences: np.ndarray) -> AverageSentence:
    """The mean state at each position."""
    means, sizes = group_means(states, 2 * positions + sentences % 2, 2 * (positions.max() + 1))
    return join_halves(means, sizes)


def join_halves(means: np.ndarray, sizes: np.ndarray) -> AverageSentence:
    """Row 2p of `means` and `sizes` is the even sentences' at position p, and row 2p + 1 the odd ones'."""
    even, odd, n_even, n_odd = means[::2], means[1::2], sizes[::2, None], sizes[1::2, None]
    counts = np.maximum(n_even + n_odd, 1)
    curve = (even * n_even + odd * n_odd) / counts
    return AverageSentence(curve, sizes[::2] + sizes[1::2], (even - odd) * np.sqrt(n_even * n_odd) / counts)


def single_deltas(states: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Each state less the average sentence at its position."""
    return states - group_means(states, positions)[0][positions]


def semantic_vectors(deltas: np.ndarray, tokens: np.ndarray, types: np.ndarray) -> np.ndarray:
    """The mean single delta of each of the token ids `types`."""
    return group_means(deltas, tokens, types.max(initial=-1) + 1)[0][types]


def double_deltas(deltas: np.ndarray, tokens: np.ndarray) -> np.ndarray:
    """Each single delta less its token's semantic vector."""
    return deltas - semantic_vectors(deltas, tokens, tokens)


def next_tokens(positions: np.ndarray, sentences: np.ndarray) -> np.ndarray:
    """The rows i for which row i + 1 is the next token of the same sentence: the starts of the di-grams."""
    return np.flatnonzero((np.diff(sentences) == 0) & (np.diff(positions) == 1))


def variance_shares(states: np.ndarray, positions: np.ndarray, tokens: np.ndarray) -> VarianceShares:
    """The shares among tokens that occur more than once, since a lone token's double delta is zero by definition."""
    repeated = np.bincount(tokens)[tokens] > 1
    states, positions, tokens = states[repeated], positions[repeated], tokens[repeated]
    types, free = len(np.unique(tokens)), len(tokens) - len(np.unique(positions))
    total = float(states.var(axis=0, dtype=np.float64).sum()) if free else 0.0
    if total == 0:
        raise TooLittleData("The sample needs repeated tokens, shared positions and states that differ.")
    deltas = single_deltas(states, positions)
    conceptual = float(np.sum(deltas**2)) / len(tokens) / total
    context = float(np.sum(double_deltas(deltas, tokens) ** 2)) / len(tokens) / total
    chance = conceptual * (types - 1) / (len(tokens) - 1)
    return VarianceShares(1 - conceptual, conceptual - context, context, chance, total, len(tokens), types)
