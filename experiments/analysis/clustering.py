"""Section 4.6's recipe: k-means++ into three clusters, a second step that splits the verboids, and t-SNE."""

from dataclasses import dataclass

import numpy as np
from kneed import KneeLocator
from sklearn.cluster import KMeans
from sklearn.manifold import TSNE

from experiments.analysis.errors import TooLittleData

DIMENSIONS = 5  # the components that the paper clusters
_FIRST_STEP, _SECOND_STEP = 3, 2  # the paper's numbers of clusters


@dataclass(frozen=True, eq=False)
class Elbow:
    inertia: np.ndarray  # for 1, 2, 3... clusters, as a share of the first
    clusters: int | None  # None if the curve has no elbow


@dataclass(frozen=True, eq=False)
class TwoSteps:
    first: np.ndarray  # (words,) the three clusters
    second: np.ndarray  # (words,) the clusters after the split, numbered in the order of their parents
    verboid: int | None  # the first-step cluster with the most verbs, if verbs are known


@dataclass(frozen=True, eq=False)
class Layout:
    points: np.ndarray  # (words, 2)
    iterations: int  # that were really run
    perplexity: float


def kmeans(points: np.ndarray, clusters: int, seed: int) -> np.ndarray:
    """Labels from the best of ten k-means++ starts. Cluster 0 is the largest."""
    if (distinct := _distinct(points)) < clusters:
        raise TooLittleData(f"{clusters} clusters need {clusters} different words, and the sample gives {distinct}.")
    labels = KMeans(clusters, init="k-means++", n_init=10, random_state=seed).fit_predict(points)
    _, first_member, sizes = np.unique(labels, return_index=True, return_counts=True)
    return np.argsort(np.lexsort((first_member, -sizes)))[labels]


def elbow(points: np.ndarray, seed: int, most: int = 10) -> Elbow:
    """The knee of the inertia curve by the Kneedle rule, which stands in for the paper's eye."""
    counts = range(1, min(most, _distinct(points)) + 1)
    if len(counts) < 3:
        return Elbow(np.zeros(0), None)
    inertia = np.array([KMeans(k, n_init=3, random_state=seed).fit(points).inertia_ for k in counts])
    return Elbow(inertia / inertia[0], knee(inertia))


def knee(inertia: np.ndarray) -> int | None:
    """Where the inertia of 1, 2, 3... clusters bends most. It depends on how many are tried."""
    if len(inertia) < 3:
        return None
    found = KneeLocator(range(1, len(inertia) + 1), inertia, curve="convex", direction="decreasing").knee
    return None if found is None else int(found)


def halves(points: np.ndarray, seed: int) -> np.ndarray:
    """The second step's labels for one cluster's points. Points that are all the same stay together."""
    return kmeans(points, _SECOND_STEP, seed) if _distinct(points) >= _SECOND_STEP else np.zeros(len(points), int)


def two_steps(points: np.ndarray, is_verb: np.ndarray, seed: int) -> TwoSteps:
    """Split the cluster with the most verbs in two. With no known verb, split every cluster."""
    first = kmeans(points, _FIRST_STEP, seed)
    verboid = int(np.bincount(first[is_verb]).argmax()) if is_verb.any() else None
    half = np.zeros_like(first)
    for cluster in range(_FIRST_STEP) if verboid is None else [verboid]:
        half[first == cluster] = halves(points[first == cluster], seed)
    return TwoSteps(first, np.unique(first * _SECOND_STEP + half, return_inverse=True)[1], verboid)


def tsne(points: np.ndarray, iterations: int, seed: int) -> Layout:
    """t-SNE of the whole vectors, with early stopping turned off."""
    if (distinct := _distinct(points)) < 5:
        raise TooLittleData(f"t-SNE needs 5 different words, and the sample gives {distinct}.")
    perplexity = min(30.0, (len(points) - 1) / 3)
    model = TSNE(
        perplexity=perplexity,
        max_iter=iterations,
        n_iter_without_progress=iterations,
        min_grad_norm=0,
        random_state=seed,
    )
    return Layout(model.fit_transform(points), int(model.n_iter_) + 1, perplexity)  # n_iter_ counts from 0


def _distinct(points: np.ndarray) -> int:
    return len(np.unique(points, axis=0))
