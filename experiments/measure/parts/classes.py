"""Section 4.6's clusters, made again on each resample, with their controls (claims 12 to 14 and 18)."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from experiments.analysis import cluster_controls as controls
from experiments.analysis import clustering, scores
from experiments.analysis.decomposition import next_tokens, single_deltas
from experiments.analysis.errors import TooLittleData
from experiments.analysis.pca import half_range, pca
from experiments.analysis.resampling import estimate, type_means
from experiments.measure.parts.words import DIMENSIONS
from experiments.measure.recipe import Recipe, Values, explained
from experiments.measure.states import Tokens
from experiments.measure.subject import Subject
from transformer.data.treebanks import WORD_CLASSES
from transformer.progress import progress

_VERB, _ADJUVANT = WORD_CLASSES.index("verb"), WORD_CLASSES.index("adjuvant")
_FEWEST_TAGGED = 20  # words
_SUFFIX = 2  # letters


@dataclass(frozen=True, eq=False)
class _Draw:
    rows: np.ndarray  # the places of its words among the sample's
    classes: np.ndarray
    points: np.ndarray  # after PCA
    steps: clustering.TwoSteps

    def agreement(self, step: str) -> scores.Agreement:
        found = scores.agreement(getattr(self.steps, step), self.classes)
        assert found
        return found


def _draws(subject: Subject, side: str, text: Tokens, deltas: np.ndarray) -> Iterator[_Draw]:
    """`deltas` has a row for each token of `text`."""
    words = subject.words[side]
    size = max(words.ids.max(initial=0), text.ids.max(initial=0)) + 1
    for draw in progress(subject.sample_draws, "Clustering resamples"):
        vectors, counts = type_means(deltas, text.ids, draw[text.sentences], size)
        rows = np.flatnonzero(counts[words.ids])
        vectors, classes = vectors[words.ids[rows]], words.classes[rows]
        if (tagged := np.count_nonzero(classes != scores.UNTAGGED)) < _FEWEST_TAGGED:
            raise TooLittleData(f"Scoring needs {_FEWEST_TAGGED} words with gold tags, and the sample gives {tagged}.")
        points = pca(vectors, DIMENSIONS).scores
        yield _Draw(rows, classes, points, clustering.two_steps(points, classes == _VERB, subject.settings.seed))


def _split(draw: _Draw) -> float:
    members = draw.steps.first == draw.steps.verboid
    classes = draw.classes[members]
    return controls.split_accuracy(draw.steps.second[members], classes == _VERB, classes == _ADJUVANT)


def _source(subject: Subject) -> Values:
    subject.treebank("encoder")  # says if there is none
    text, words, seed = subject.text("encoder"), subject.words["encoder"], subject.settings.seed
    rng, combined = np.random.default_rng(seed), text.states["encoder.combiner"]
    before, normalised, after = (
        list(_draws(subject, "encoder", text, single_deltas(states, text.positions)))
        for states in (combined, controls.layer_normalised(combined), text.states[subject.encoder_output])
    )

    def each(score: Callable[[_Draw], float], draws: list[_Draw] = after) -> np.ndarray:
        return np.array([score(draw) for draw in draws])

    def by_stage(score: Callable[[_Draw], float], compare: np.ufunc = np.subtract) -> Values:
        stages = {"before": each(score, before), "normalised": each(score, normalised), "after": each(score)}
        changes = {f"from_{name}": compare(stages["after"], stages[name]) for name in ("before", "normalised")}
        return {name: estimate(values) for name, values in (stages | changes).items()}

    def beyond(groups: np.ndarray) -> Values:
        chance = each(lambda d: controls.shuffled_nmi(d.steps.first, d.classes, groups[d.rows], rng))
        gain = each(lambda d: d.agreement("first").nmi) - chance
        guessed = controls.guessed_from(groups, words.classes)
        return {"nmi": estimate(chance), "gain": estimate(gain), "guessed": guessed}

    purity, majority = each(lambda d: d.agreement("first").purity), each(lambda d: d.agreement("first").majority)
    elbows = np.array([clustering.elbow(draw.points, seed).clusters or 0 for draw in after])  # 0 for none
    cloud = rng.normal(size=after[0].points.shape) * after[0].points.std(axis=0)
    return {
        "purity": estimate(purity),
        "majority": estimate(majority),
        "purity_gain": estimate(purity - majority),
        "shuffled": beyond(np.zeros(len(words.ids), int)),
        "frequency": beyond(np.log2(words.counts).astype(int)),
        "suffix": beyond(np.unique([form[-_SUFFIX:] for form in words.forms], return_inverse=True)[1]),
        "split": estimate(each(_split)),
        "nmi": by_stage(lambda d: d.agreement("first").nmi),
        "separation": by_stage(lambda d: controls.separation(d.points, d.steps.first)),
        "range": by_stage(lambda d: half_range(d.points), np.divide),
        "elbow": {
            "sample": elbows[0],
            "shares": {str(k): np.mean(elbows[1:] == k) for k in np.unique(elbows[1:])},
            "one_cloud": clustering.elbow(cloud, seed).clusters or 0,
        },
    }


def _target(subject: Subject) -> Values:
    subject.treebank("decoder")
    text, middle, settings = subject.text("decoder"), f"decoder.{subject.middle_layer}", subject.settings

    def nmi(text: Tokens, deltas: np.ndarray) -> np.ndarray:
        return np.array([draw.agreement("second").nmi for draw in _draws(subject, "decoder", text, deltas)])

    stages = {stage: nmi(text, single_deltas(states, text.positions)) for stage, states in text.states.items()}
    lead = stages[middle] - np.max([values for stage, values in stages.items() if stage != middle], axis=0)

    deltas = single_deltas(text.states[subject.stages("decoder")[-1]], text.positions)
    starts = next_tokens(text.positions, text.sentences)
    firsts, shuffled = text.where(starts), np.random.default_rng(settings.seed).permutation(starts)
    digrams = {"alone": nmi(firsts, deltas[starts])}
    for name, rows in (("next", starts), ("random_next", shuffled)):
        digrams[name] = nmi(firsts, np.hstack([deltas[starts], deltas[rows + 1]]))
    digrams |= {f"from_{name}": digrams["next"] - digrams[name] for name in ("alone", "random_next")}
    return {
        "stages": {stage: estimate(values) for stage, values in stages.items()},
        "middle_lead": estimate(lead),
        "digrams": {name: estimate(values) for name, values in digrams.items()},
        "neighbours": estimate(_neighbours(subject, text, single_deltas(text.states[middle], text.positions))),
    }


def _neighbours(subject: Subject, text: Tokens, deltas: np.ndarray) -> list[float]:
    """Each draw's agreement of neighbours among the vectors that t-SNE maps, less that of shuffled tags."""
    words, most, found = subject.words["decoder"], subject.settings.tsne_words, []
    for draw in subject.sample_draws:
        vectors, counts = type_means(deltas, text.ids, draw[text.sentences], text.ids.max() + 1)
        rows = np.flatnonzero(counts[words.ids[:most]])
        agreement = scores.neighbour_agreement(vectors[words.ids[rows]], words.classes[rows])
        found.append(agreement.same_class - agreement.by_chance if agreement else np.nan)
    return found


def _measure(subject: Subject) -> Values:
    return {"encoder": explained(_source, subject), "decoder": explained(_target, subject)}


RECIPE = Recipe(_measure, version=1, settings=("resamples", "tsne_words"), needs_tags=True)
