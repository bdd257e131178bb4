"""Clusters after the decoder's last layer (end of section 4.6): of tokens alone, and joined to the next token.

A point is a word type, the mean of the di-grams that it starts, so no pair of words is stored.
"""

from dataclasses import dataclass

import numpy as np

from experiments.analysis.decomposition import next_tokens, semantic_vectors, single_deltas
from experiments.analysis.errors import Unmeasured, attempt
from experiments.measure.parts.words import Clusters, clusters
from experiments.measure.recipe import Recipe
from experiments.measure.subject import Subject


@dataclass(frozen=True, eq=False)
class Digrams:
    stage: str
    rows: np.ndarray  # the places of these words among the decoder's in the part `words`
    alone: Clusters | Unmeasured
    next: Clusters | Unmeasured
    random_next: Clusters | Unmeasured


def _measure(subject: Subject) -> Digrams:
    text, words, seed = subject.text("decoder"), subject.words["decoder"], subject.settings.seed
    stage = subject.stages.decoder_output
    deltas, starts = single_deltas(text.states[stage], text.positions), next_tokens(text.positions, text.sentences)
    rows = np.flatnonzero(np.isin(words.ids, text.ids[starts]))

    def clustered(*tokens: np.ndarray) -> Clusters | Unmeasured:
        vectors = np.hstack([semantic_vectors(deltas[each], text.ids[starts], words.ids[rows]) for each in tokens])
        return attempt(clusters, vectors, words.classes[rows], seed)

    shuffled = np.random.default_rng(seed).permutation(starts)
    return Digrams(stage, rows, clustered(starts), clustered(starts, starts + 1), clustered(starts, shuffled + 1))


DIGRAMS = Recipe("digrams", Digrams, _measure, version=1, needs_tags=True)
