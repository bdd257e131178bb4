"""The source words' clusters before attention and after the encoder, scored against gold classes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from experiments.analysis import cluster_controls as controls
from experiments.analysis import clustering
from experiments.analysis.decomposition import single_deltas
from experiments.analysis.pca import half_range
from experiments.analysis.resampling import Estimate, estimate
from experiments.analysis.scores import composition
from experiments.measure.spreading import spread
from experiments.measure.subject import Subject
from experiments.measure.word_draws import ADJUVANT, POINTS, VERB, Draw, Points, clustered_words
from transformer.data.treebanks import WORD_CLASSES

_LARGEST = (6, 10, 15)  # numbers of clusters at which the search for an elbow ends
_SUFFIX = 2  # letters


@dataclass(frozen=True)
class Scores:
    """Of the three clusters at one stage."""

    matched: Estimate  # the mean share of nouns, of verbs and of adjectives that is in a cluster of their own
    purity: Estimate
    majority: Estimate
    nmi: Estimate
    separation: Estimate
    range: Estimate  # the ±r that holds 99% of the points
    verboid_adjuvants: Estimate  # the share of the adjuvants that are in the verbs' cluster
    split: Estimate  # how far splitting that cluster parts them from the verbs: 0 is chance, and 1 is perfect
    four_classes: Estimate  # `matched` for all four classes, if the adjuvants' cluster is the one that is split


@dataclass(frozen=True, eq=False)
class Elbows:
    """0 stands for no elbow."""

    sample: int
    resamples: np.ndarray
    one_cloud: int  # that of a Gaussian with the same spread


@dataclass(frozen=True)
class Clustering:
    before: Scores  # S
    normalised: Scores  # S after the encoder's last layer normalisation, and nothing else
    after: Scores
    elbows: dict[str, Elbows]  # after the encoder, by the largest number of clusters tried
    shuffled_nmi: dict[str, Estimate]  # after the encoder, with tags shuffled among "all", by "frequency", by "suffix"


SourceClasses = dict[Points, Clustering]


def source_classes(subject: Subject) -> SourceClasses:
    subject.treebank("encoder")  # says if there is none
    text = subject.text("encoder")
    semantic = subject.semantic(text)
    stages = semantic, subject.last_norm(semantic), text.states[subject.stages.encoder_output]
    found = {}
    for points in POINTS:
        before, normalised, after = (
            clustered_words(subject, "encoder", single_deltas(states, text.positions), points) for states in stages
        )
        seed = subject.settings.seed
        scored = _scores(before, seed), _scores(normalised, seed), _scores(after, seed)
        found[points] = Clustering(*scored, _elbows(after, seed), _shuffled(subject, after))
    return found


def _scores(draws: list[Draw], seed: int) -> Scores:
    rng = np.random.default_rng(seed)

    def each(score: Callable[[Draw], float]) -> Estimate:
        return estimate([score(draw) for draw in draws])

    agreements = [draw.agreement(draw.steps.first) for draw in draws]
    return Scores(
        matched=each(lambda draw: controls.matched_accuracy(np.delete(_table(draw), ADJUVANT, axis=1))),
        purity=estimate([agreement.purity for agreement in agreements]),
        majority=estimate([agreement.majority for agreement in agreements]),
        nmi=estimate([agreement.nmi for agreement in agreements]),
        separation=each(lambda draw: controls.separation(draw.points, draw.steps.first)),
        range=each(lambda draw: half_range(draw.points)),
        verboid_adjuvants=each(_verboid_adjuvants),
        split=each(lambda draw: _split(draw, rng)),
        four_classes=each(lambda draw: _four_classes(draw, seed)),
    )


def _table(draw: Draw) -> np.ndarray:
    return composition(draw.steps.first, draw.classes, len(WORD_CLASSES))


def _verboid_adjuvants(draw: Draw) -> float:
    clusters = draw.steps.first[draw.classes == ADJUVANT]
    return np.count_nonzero(clusters == draw.steps.verboid) / max(len(clusters), 1)


def _split(draw: Draw, rng: np.random.Generator) -> float:
    members = draw.steps.first == draw.steps.verboid
    classes = draw.classes[members]
    return controls.split_gain(draw.steps.second[members], classes == VERB, classes == ADJUVANT, rng)


def _four_classes(draw: Draw, seed: int) -> float:
    labels = 2 * draw.steps.first
    members = draw.steps.first == _table(draw)[:, ADJUVANT].argmax()
    labels[members] += clustering.halves(draw.points[members], seed)
    return controls.matched_accuracy(composition(labels, draw.classes, len(WORD_CLASSES)))


def _elbows(draws: list[Draw], seed: int) -> dict[str, Elbows]:
    cloud = np.random.default_rng(seed).normal(size=draws[0].points.shape) * draws[0].points.std(axis=0)
    elbow = partial(clustering.elbow, seed=seed, most=max(_LARGEST))
    curves = [each.inertia for each in spread(elbow, [cloud, *(draw.points for draw in draws)], "Finding elbows")]
    found = {}
    for largest in _LARGEST:
        one_cloud, sample, *resamples = (clustering.knee(inertia[:largest]) or 0 for inertia in curves)
        found[str(largest)] = Elbows(sample, np.array(resamples), one_cloud)
    return found


def _shuffled(subject: Subject, draws: list[Draw]) -> dict[str, Estimate]:
    """A word's occurrences keep one tag, so it is the words' tags that are shuffled."""
    words, rng = subject.words["encoder"], np.random.default_rng(subject.settings.seed)
    groups = {
        "all": np.zeros(len(words.ids), int),
        "frequency": np.log2(words.counts).astype(int),
        "suffix": np.unique([form[-_SUFFIX:] for form in words.forms], return_inverse=True)[1],
    }
    return {
        name: estimate([controls.shuffled_nmi(d.steps.first, d.words, words.classes, group, rng) for d in draws])
        for name, group in groups.items()
    }
