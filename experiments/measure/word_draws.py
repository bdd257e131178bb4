"""Section 4.6's clusters, made again on each resample of the sentences."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from experiments.analysis import clustering, scores
from experiments.analysis.errors import TooLittleData
from experiments.analysis.pca import pca
from experiments.analysis.resampling import type_means
from experiments.measure.subject import Subject
from transformer.data.treebanks import WORD_CLASSES
from transformer.progress import progress

# The paper doesn't say what a point is: the mean of a word's single deltas, or each one by itself.
Points = Literal["types", "occurrences"]
POINTS: tuple[Points, ...] = ("types", "occurrences")
VERB, ADJUVANT = WORD_CLASSES.index("verb"), WORD_CLASSES.index("adjuvant")
_FEWEST_TAGGED = 20  # points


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
    if groups is not None:
        _, firsts, groups = np.unique(groups[kept], return_index=True, return_inverse=True)
    draws = []
    for counts in progress(subject.sample_draws, "Clustering resamples"):
        if groups is None:
            rows = np.repeat(np.arange(len(words)), counts[sentences])
            means = vectors[rows]
        else:
            means, sizes = type_means(vectors, groups, counts[sentences], len(firsts))
            means, rows = means[sizes > 0], firsts[sizes > 0]
        classes = subject.words[side].classes[words[rows]]
        if (tagged := np.count_nonzero(classes != scores.UNTAGGED)) < _FEWEST_TAGGED:
            raise TooLittleData(f"Scoring needs {_FEWEST_TAGGED} words with gold tags, and the sample gives {tagged}.")
        points = pca(means, clustering.DIMENSIONS).scores
        steps = clustering.two_steps(points, classes == VERB, subject.settings.seed)
        draws.append(Draw(words[rows], classes, points, steps))
    return draws


def clustered_words(subject: Subject, side: str, deltas: np.ndarray, points: Points) -> list[Draw]:
    """`deltas` has a row for each token of the side's text."""
    text = subject.text(side)
    words = word_places(subject, side, text.ids)
    return clustered(subject, side, deltas, words, text.sentences, words if points == "types" else None)
