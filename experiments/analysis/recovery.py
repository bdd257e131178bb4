"""What can be read back from a state: its token and position (section 4.4), and its word's role (section 4.7)."""

import numpy as np

from experiments.analysis.decomposition import group_means
from experiments.analysis.errors import TooLittleData

_RIDGE = 0.1  # of the mean variance of a double delta's coordinates


def nearest_sum(vectors: np.ndarray, semantic: np.ndarray, positional: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each vector, the token and the position whose sum lies nearest, among all such sums."""
    by_token, by_position = vectors @ semantic.T, vectors @ positional.T
    tokens, closeness = np.empty(by_position.shape, int), by_position.copy()
    for position, vector in enumerate(positional):
        scores = by_token - np.sum((semantic + vector) ** 2, axis=1) / 2
        tokens[:, position] = scores.argmax(axis=1)
        closeness[:, position] += scores[np.arange(len(vectors)), tokens[:, position]]
    positions = closeness.argmax(axis=1)
    return tokens[np.arange(len(vectors)), positions], positions


def ambiguous(tokens: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The token ids that occur with more than one label."""
    return np.flatnonzero(np.bincount(np.unique(np.c_[tokens, labels], axis=0)[:, 0]) > 1)


def probe(
    deltas: np.ndarray, tokens: np.ndarray, labels: np.ndarray, training: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's label as guessed from its word type alone, and from its word type and its double delta.

    Both are linear least-squares probes, fitted on the rows of the mask `training`. Those rows also give the semantic
    vectors, so their double deltas average zero in each type, and the two sets of weights can be fitted in turn.
    """
    known, size = tokens[training], tokens.max(initial=0) + 1
    if len(known) == len(np.unique(known)):
        raise TooLittleData("The probe needs treebank words that occur more than once.")
    targets = np.eye(labels.max() + 1)[labels[training]]
    by_type = group_means(targets, known, size)[0][tokens]
    double = deltas - group_means(deltas[training], known, size)[0][tokens]
    gram = double[training].T @ double[training]
    ridge = (_RIDGE * np.trace(gram) / len(gram) + 1e-9) * np.eye(len(gram))
    weights = np.linalg.solve(gram + ridge, double[training].T @ (targets - by_type[training]))
    ties = 1e-6 * targets.mean(axis=0)  # go to the commoner label
    return (by_type + ties).argmax(axis=1), (by_type + ties + double @ weights).argmax(axis=1)
