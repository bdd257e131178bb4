"""Section 4.6's clusters, made again on each resample of the sentences."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from experiments.analysis import clustering, scores
from experiments.analysis.errors import TooLittleData
from experiments.analysis.pca import pca
from experiments.analysis.resampling import type_means
from experiments.measure.spreading import spread
from experiments.measure.subject import Subject
from transformer.data.treebanks import WORD_CLASSES

# The paper doesn't say what a point is: the mean of a word's single deltas, or each one by itself.
Points = Literal["types", "occurrences"]
POINTS: tuple[Points, ...] = ("types", "occurrences")
VERB, ADJUVANT = WORD_CLASSES.index("verb"), WORD_CLASSES.index("adjuvant")
_FEWEST_TAGGED = 20  # points
_Groups = tuple[np.ndarray, np.ndarray]  # each group's first token, and each token's group


@dataclass(frozen=True, eq=False)
class Draw:
    words: np.ndarray  # for each point, the place of the word that it is scored by, among the sample's words
    classes: np.ndarray
    points: np.ndarray  # after PCA
    steps: clustering.TwoSteps

    def agreement(self, labels: np.ndarray) -> scores.Agreement:
        found = scores.agreement(labels, self.classes)
        assert found
        return found


def word_places(subject: Subject, side: str, ids: np.ndarray) -> np.ndarray:
    """Each token's place among the side's words, or -1 if it is no word."""
    words = subject.words[side].ids
    places = np.full(max(words.max(initial=0), ids.max(initial=0)) + 1, -1)
    places[words] = np.arange(len(words))
    return places[ids]


def clustered(
    subject: Subject,
    side: str,
    vectors: np.ndarray,
    words: np.ndarray,
    sentences: np.ndarray,
    groups: np.ndarray | None,
) -> list[Draw]:
    """The arrays have a row for each token, with `words` from `word_places`.

    The tokens of one group make one point, their mean. Without groups, each token is a point.
    """
    kept = words >= 0
    vectors, words, sentences = vectors[kept], words[kept], sentences[kept]
    numbered = None if groups is None else np.unique(groups[kept], return_index=True, return_inverse=True)[1:]
    draw = partial(_draw, vectors, words, numbered, subject.words[side].classes, subject.settings.seed)
    return spread(draw, subject.sample_draws[:, sentences], "Clustering resamples")


def _draw(
    vectors: np.ndarray, words: np.ndarray, groups: _Groups | None, classes: np.ndarray, seed: int, times: np.ndarray
) -> Draw:
    """`times` is how often the draw holds each token, and `classes` has each word's."""
    if groups is None:
        rows = np.repeat(np.arange(len(words)), times)
        means = vectors[rows]
    else:
        firsts, numbers = groups
        means, sizes = type_means(vectors, numbers, times, len(firsts))
        means, rows = means[sizes > 0], firsts[sizes > 0]
    classes = classes[words[rows]]
    if (tagged := np.count_nonzero(classes != scores.UNTAGGED)) < _FEWEST_TAGGED:
        raise TooLittleData(f"Scoring needs {_FEWEST_TAGGED} words with gold tags, and the sample gives {tagged}.")
    points = pca(means, clustering.DIMENSIONS).scores
    return Draw(words[rows], classes, points, clustering.two_steps(points, classes == VERB, seed))


def clustered_words(subject: Subject, side: str, deltas: np.ndarray, points: Points) -> list[Draw]:
    """`deltas` has a row for each token of the side's text."""
    text = subject.text(side)
    words = word_places(subject, side, text.ids)
    return clustered(subject, side, deltas, words, text.sentences, words if points == "types" else None)
