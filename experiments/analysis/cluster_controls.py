"""Scores that test what section 4.6 says of its clusters. `classes` is as in `scores`."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import normalized_mutual_info_score

from experiments.analysis.decomposition import group_means
from experiments.analysis.scores import UNTAGGED

_SHUFFLES, _SPLIT_SHUFFLES = 5, 20


def shuffled_nmi(
    labels: np.ndarray, words: np.ndarray, classes: np.ndarray, groups: np.ndarray, rng: np.random.Generator
) -> float:
    """The part of the NMI that the groups explain: its mean after the classes are shuffled within each group.

    `labels` and `words` have an entry for each point, and `classes` and `groups` for each word.
    """
    tagged, scored = np.flatnonzero(classes != UNTAGGED), classes[words] != UNTAGGED
    in_order, shuffled, found = tagged[np.argsort(groups[tagged], kind="stable")], classes.copy(), []
    for _ in range(_SHUFFLES):
        shuffled[in_order] = classes[tagged[np.lexsort((rng.random(len(tagged)), groups[tagged]))]]
        found.append(normalized_mutual_info_score(shuffled[words[scored]], labels[scored]))
    return float(np.mean(found))


def split_accuracy(halves: np.ndarray, is_verb: np.ndarray, is_adjuvant: np.ndarray) -> float:
    """The balanced accuracy, from 0.5 to 1, with which a cluster's two halves part its verbs from its adjuvants."""
    if not (is_verb.any() and is_adjuvant.any()):
        return 0.5
    first = halves == halves[0]
    return float(1 + abs(first[is_verb].mean() - first[is_adjuvant].mean())) / 2


def split_gain(halves: np.ndarray, is_verb: np.ndarray, is_adjuvant: np.ndarray, rng: np.random.Generator) -> float:
    """How far `split_accuracy` goes from that of shuffled halves to 1. With few adjuvants, chance is well above 0.5."""
    chance = np.mean([split_accuracy(rng.permutation(halves), is_verb, is_adjuvant) for _ in range(_SPLIT_SHUFFLES)])
    return float((split_accuracy(halves, is_verb, is_adjuvant) - chance) / (1 - chance)) if chance < 1 else 0.0


def matched_accuracy(table: np.ndarray) -> float:
    """The mean share of a class that is in its own cluster, under the best pairing. `table` is (clusters, classes)."""
    shares = table / np.maximum(table.sum(axis=0), 1)
    return float(shares[linear_sum_assignment(shares, maximize=True)].sum() / table.shape[1])


def separation(points: np.ndarray, labels: np.ndarray) -> float:
    """The share of the points' variance that lies between the clusters. It doesn't depend on their scale."""
    return float(group_means(points, labels)[0][labels].var(axis=0).sum() / points.var(axis=0).sum())


def layer_normalised(states: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """What the model's layer normalisation does, without its offset, which no single delta keeps."""
    return scale * (states - states.mean(axis=1, keepdims=True)) / np.sqrt(states.var(axis=1, keepdims=True) + 1e-3)
