"""The target words' clusters at each stage of the decoder, and those of di-grams at its end."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from experiments.analysis.decomposition import next_tokens, single_deltas
from experiments.analysis.resampling import Estimate, estimate, type_means
from experiments.analysis.scores import neighbour_agreement
from experiments.measure.subject import Subject
from experiments.measure.word_draws import POINTS, Draw, Points, clustered, clustered_words, word_places

# A di-gram as two single deltas end to end, averaged by its first word or not; or as the mean single delta of a token
# before a given next word, which is what the last layer predicts. That one is scored by the next word's class.
Digram = Literal["types", "occurrences", "pairs"]


@dataclass(frozen=True)
class TargetClasses:
    """The NMI of both steps' clusters with the gold classes."""

    stages: dict[Points, dict[str, Estimate]]
    digrams: dict[Digram, Estimate]
    random_next: dict[Points, Estimate]  # di-grams whose second half is a random token's
    neighbours: Estimate  # the share of a word's neighbours with its class, among the vectors that t-SNE maps
    neighbours_by_chance: Estimate


def target_classes(subject: Subject) -> TargetClasses:
    subject.treebank("decoder")  # says if there is none
    text = subject.text("decoder")
    deltas = {stage: single_deltas(states, text.positions) for stage, states in text.states.items()}
    stages = {
        points: {stage: _nmi(clustered_words(subject, "decoder", rows, points)) for stage, rows in deltas.items()}
        for points in POINTS
    }

    last, starts = deltas[subject.stages.decoder_output], next_tokens(text.positions, text.sentences)
    words, sentences = word_places(subject, "decoder", text.ids), text.sentences[starts]

    def joined(seconds: np.ndarray, points: Points) -> Estimate:
        vectors, groups = np.hstack([last[starts], last[seconds]]), words[starts] if points == "types" else None
        return _nmi(clustered(subject, "decoder", vectors, words[starts], sentences, groups))

    pairs = text.ids[starts].astype(np.int64) * (text.ids.max() + 1) + text.ids[starts + 1]
    digrams: dict[Digram, Estimate] = {points: joined(starts + 1, points) for points in POINTS}
    digrams["pairs"] = _nmi(clustered(subject, "decoder", last[starts], words[starts + 1], sentences, pairs))
    shuffled = np.random.default_rng(subject.settings.seed).permutation(starts) + 1
    random_next = {points: joined(shuffled, points) for points in POINTS}
    return TargetClasses(stages, digrams, random_next, *_neighbours(subject, deltas[subject.stages.mid_decoder]))


def _nmi(draws: list[Draw]) -> Estimate:
    return estimate([draw.agreement(draw.steps.second).nmi for draw in draws])


def _neighbours(subject: Subject, deltas: np.ndarray) -> tuple[Estimate, Estimate]:
    text, words, found = subject.text("decoder"), subject.words["decoder"], []
    for draw in subject.sample_draws:
        vectors, counts = type_means(deltas, text.ids, draw[text.sentences], text.ids.max() + 1)
        rows = np.flatnonzero(counts[words.ids[: subject.settings.tsne_words]])
        agreement = neighbour_agreement(vectors[words.ids[rows]], words.classes[rows])
        found.append((agreement.same_class, agreement.by_chance) if agreement else (np.nan, np.nan))
    same_class, by_chance = np.transpose(found)
    return estimate(same_class), estimate(by_chance)
