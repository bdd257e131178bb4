"""How well clusters and maps agree with gold word classes.

`classes` is (words,): the index of each word's gold class, or UNTAGGED. Untagged words count in no score.
"""

from dataclasses import dataclass

import numpy as np
from sklearn.metrics import normalized_mutual_info_score
from sklearn.neighbors import NearestNeighbors

UNTAGGED = -1


@dataclass(frozen=True)
class Agreement:
    purity: float  # the share of words that are in their cluster's commonest class
    majority: float  # the purity of one single cluster, which no clustering falls below
    nmi: float  # normalised mutual information: 0 for unrelated, 1 for the same
    tagged: int


@dataclass(frozen=True)
class NeighbourAgreement:
    same_class: float  # the share of a word's nearest neighbours that have its class
    by_chance: float  # the same, expected with shuffled classes
    neighbours: int


def composition(labels: np.ndarray, classes: np.ndarray, class_count: int) -> np.ndarray:
    """(clusters, class_count): the number of words of each class in each cluster."""
    table = np.zeros((labels.max() + 1, class_count), np.int64)
    tagged = classes != UNTAGGED
    np.add.at(table, (labels[tagged], classes[tagged]), 1)
    return table


def agreement(labels: np.ndarray, classes: np.ndarray) -> Agreement | None:
    """None if no word has a tag."""
    tagged = classes != UNTAGGED
    if not (count := int(tagged.sum())):
        return None
    table = composition(labels, classes, classes.max() + 1)
    nmi = normalized_mutual_info_score(classes[tagged], labels[tagged])
    return Agreement(float(table.max(axis=1).sum() / count), float(table.sum(axis=0).max() / count), float(nmi), count)


def neighbour_agreement(points: np.ndarray, classes: np.ndarray, neighbours: int = 5) -> NeighbourAgreement | None:
    """None if too few words have a tag."""
    points, classes = points[classes != UNTAGGED], classes[classes != UNTAGGED]
    if len(points) <= neighbours:
        return None
    nearest = NearestNeighbors(n_neighbors=neighbours).fit(points).kneighbors(return_distance=False)
    sizes = np.bincount(classes)
    chance = np.sum(sizes * (sizes - 1)) / (len(points) * (len(points) - 1))
    return NeighbourAgreement(float(np.mean(classes[nearest] == classes[:, None])), float(chance), neighbours)
