"""Scores that test what section 4.6 says of its clusters. `classes` is as in `scores`."""

import numpy as np
from sklearn.metrics import normalized_mutual_info_score

from experiments.analysis.decomposition import group_means
from experiments.analysis.scores import UNTAGGED, composition

_SHUFFLES = 5


def shuffled_nmi(labels: np.ndarray, classes: np.ndarray, groups: np.ndarray, rng: np.random.Generator) -> float:
    """The part of the NMI that the groups explain: its mean after the classes are shuffled within each group."""
    labels, classes, groups = (values[classes != UNTAGGED] for values in (labels, classes, groups))
    in_order = labels[np.argsort(groups, kind="stable")]
    shuffles = (classes[np.lexsort((rng.random(len(groups)), groups))] for _ in range(_SHUFFLES))
    return float(np.mean([normalized_mutual_info_score(shuffled, in_order) for shuffled in shuffles]))


def guessed_from(groups: np.ndarray, classes: np.ndarray) -> float:
    """The share of words whose class is the commonest among the others of their group. All words settle a tie."""
    groups, classes = (values[classes != UNTAGGED] for values in (groups, classes))
    table = composition(groups, classes, classes.max() + 1)
    others = table[groups] - np.eye(table.shape[1])[classes]
    return float(np.mean((others + table.sum(axis=0) / (len(classes) + 1)).argmax(axis=1) == classes))


def split_accuracy(halves: np.ndarray, is_verb: np.ndarray, is_adjuvant: np.ndarray) -> float:
    """The balanced accuracy with which a cluster's two halves part its verbs from its adjuvants. Chance is 0.5."""
    if not (is_verb.any() and is_adjuvant.any()):
        return 0.5
    first = halves == halves[0]
    return float(1 + abs(first[is_verb].mean() - first[is_adjuvant].mean())) / 2


def separation(points: np.ndarray, labels: np.ndarray) -> float:
    """The share of the points' variance that lies between the clusters. It doesn't depend on their scale."""
    return float(group_means(points, labels)[0][labels].var(axis=0).sum() / points.var(axis=0).sum())


def layer_normalised(states: np.ndarray) -> np.ndarray:
    """What the model's layer normalisation does, without its learned scale and offset."""
    return (states - states.mean(axis=1, keepdims=True)) / np.sqrt(states.var(axis=1, keepdims=True) + 1e-3)
