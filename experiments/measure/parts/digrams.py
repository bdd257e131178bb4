"""Clusters after the decoder's last layer (end of section 4.6): of tokens alone, and joined to the next token.

A point is a word type, the mean of the di-grams that it starts, so no pair of words is stored.
"""

import numpy as np

from experiments.analysis.decomposition import next_tokens, semantic_vectors, single_deltas
from experiments.measure.parts.words import clusters
from experiments.measure.recipe import Recipe, Values, explained
from experiments.measure.subject import Subject


def _measure(subject: Subject) -> Values:
    text, words, seed = subject.text("decoder"), subject.words["decoder"], subject.settings.seed
    stage = f"decoder.{subject.run.config.model.layers}"
    deltas, starts = single_deltas(text.states[stage], text.positions), next_tokens(text.positions, text.sentences)
    rows = np.flatnonzero(np.isin(words.ids, text.ids[starts]))

    def by_word(tokens: np.ndarray) -> np.ndarray:
        return semantic_vectors(deltas[tokens], text.ids[starts], words.ids[rows])

    alone = by_word(starts)
    points = {
        "alone": alone,
        "next": np.hstack([alone, by_word(starts + 1)]),
        "random_next": np.hstack([alone, by_word(np.random.default_rng(seed).permutation(starts) + 1)]),
    }
    found = {name: explained(clusters, vectors, words.classes[rows], seed) for name, vectors in points.items()}
    return {"stage": stage, "rows": rows} | found  # rows: the places of these words in the part `words`


RECIPE = Recipe(_measure, version=1, needs_tags=True)
