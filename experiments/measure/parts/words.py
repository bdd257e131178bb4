"""Word types, and the clusters of their semantic vectors at every stage (Figures 10 to 13)."""

from dataclasses import asdict

import numpy as np

from experiments.analysis import clustering, scores
from experiments.analysis.decomposition import semantic_vectors, single_deltas
from experiments.analysis.pca import pca
from experiments.measure.recipe import Recipe, Values, explained
from experiments.measure.subject import Subject
from transformer.data.treebanks import WORD_CLASSES

DIMENSIONS = 5  # the paper's


def clusters(vectors: np.ndarray, classes: np.ndarray, seed: int) -> Values:
    """PCA to five dimensions, then both steps of k-means++, each scored against the gold classes."""
    components = pca(vectors, DIMENSIONS)
    steps = clustering.two_steps(components.scores, classes == WORD_CLASSES.index("verb"), seed)

    def scored(labels: np.ndarray) -> Values:
        agreement = scores.agreement(labels, classes)
        table = scores.composition(labels, classes, len(WORD_CLASSES))
        return {"labels": labels, "composition": table, "agreement": agreement and asdict(agreement)}

    return {
        "scores": components.scores.astype(np.float32),
        "shares": components.shares[:DIMENSIONS],
        "elbow": asdict(clustering.elbow(components.scores, seed)),
        "first": scored(steps.first),
        "second": scored(steps.second),
        "verboid": steps.verboid,
    }


def _side(subject: Subject, side: str) -> Values:
    text, words = subject.text(side), subject.words[side]
    stages = {}
    for stage, states in text.states.items():
        vectors = semantic_vectors(single_deltas(states, text.positions), text.ids, words.ids)
        stages[stage] = explained(clusters, vectors, words.classes, subject.settings.seed)
    return asdict(words) | {"stages": stages}


def _measure(subject: Subject) -> Values:
    return {"class_names": list(WORD_CLASSES)} | {side: _side(subject, side) for side in subject.words}


RECIPE = Recipe(_measure, version=1, needs_tags=True)
