"""Word types, and the clusters of their semantic vectors at every stage (Figures 10 to 13)."""

from dataclasses import dataclass

import numpy as np

from experiments.analysis import clustering, scores
from experiments.analysis.decomposition import semantic_vectors, single_deltas
from experiments.analysis.errors import Unmeasured, attempt
from experiments.analysis.pca import pca
from experiments.measure.recipe import Recipe
from experiments.measure.stages import SEMANTIC, SIDES
from experiments.measure.subject import Subject, WordTypes
from transformer.data.treebanks import WORD_CLASSES


@dataclass(frozen=True, eq=False)
class Step:
    """One step of k-means++."""

    labels: np.ndarray  # (words,)
    composition: np.ndarray  # (clusters, classes)
    agreement: scores.Agreement | None  # None without gold tags


@dataclass(frozen=True, eq=False)
class Clusters:
    scores: np.ndarray  # (words, 5), or the first two in a run that ships without weights
    shares: np.ndarray  # of the variance, along those five
    elbow: clustering.Elbow
    first: Step
    second: Step
    verboid: int | None


@dataclass(frozen=True, eq=False)
class SideWords(WordTypes):
    stages: dict[str, Clusters | Unmeasured]  # the encoder's begin with S


@dataclass(frozen=True, eq=False)
class Words:
    class_names: list[str]
    encoder: SideWords
    decoder: SideWords

    def at(self, stage: str) -> SideWords:
        """The words of a stage's side, or of a side."""
        return self.encoder if stage.startswith("encoder") else self.decoder


def clusters(vectors: np.ndarray, classes: np.ndarray, seed: int) -> Clusters:
    """PCA to five dimensions, then both steps of k-means++, each scored against the gold classes."""
    components = pca(vectors, clustering.DIMENSIONS)
    steps = clustering.two_steps(components.scores, classes == WORD_CLASSES.index("verb"), seed)
    first, second = (
        Step(labels, scores.composition(labels, classes, len(WORD_CLASSES)), scores.agreement(labels, classes))
        for labels in (steps.first, steps.second)
    )
    points, elbow = components.scores.astype(np.float32), clustering.elbow(components.scores, seed)
    return Clusters(points, components.shares[: clustering.DIMENSIONS], elbow, first, second, steps.verboid)


def _side(subject: Subject, side: str) -> SideWords:
    text, words = subject.text(side), subject.words[side]
    before, stages = {SEMANTIC: subject.semantic(text)} if side == "encoder" else {}, {}
    for stage, states in (before | text.states).items():
        vectors = semantic_vectors(single_deltas(states, text.positions), text.ids, words.ids)
        stages[stage] = attempt(clusters, vectors, words.classes, subject.settings.seed)
    return SideWords(**vars(words), stages=stages)


def _measure(subject: Subject) -> Words:
    return Words(list(WORD_CLASSES), *(_side(subject, side) for side in SIDES))


WORDS = Recipe("words", Words, _measure, version=2, needs_tags=True)
