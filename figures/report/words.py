"""The explorer's maps of words, for one run. templates/words.js draws them."""

from collections.abc import Sequence

import numpy as np

from experiments.analysis.errors import Unmeasured, known
from experiments.measure.parts.digrams import DIGRAMS
from experiments.measure.parts.tsne import TSNE
from experiments.measure.parts.words import WORDS, Clusters, SideWords, Step
from experiments.measure.stages import SIDES
from experiments.measurements import Measurements
from figures import style
from figures.panels.clusters import NO_TAGS, named
from figures.report.views import Values, columns, kind, view

KINDS = {"pca": "PCA", "tsne": "t-SNE", "next": "Di-grams", "random_next": "Di-grams with a random token"}
_SYMBOLS = {  # Plotly's names for Matplotlib's markers
    **{"o": "circle", "s": "square", "D": "diamond", "P": "cross", "X": "x", "*": "star"},
    **{"^": "triangle-up", "v": "triangle-down", "<": "triangle-left", ">": "triangle-right"},
}
_PCA = "The first two of the five components that k-means clusters."
_TSNE = "The clusters are those of the PCA map. Distances between groups mean little in t-SNE."
_DIGRAMS = "A dot is the mean of the di-grams that the word starts. The random token is a control."
_SCORES = (
    "Against the gold classes, the clusters have a purity of {purity:.2f} and an NMI of {nmi:.2f}. "
    "One single cluster has a purity of {majority:.2f}."
)


def whole_words(vocabulary: Sequence[str]) -> list[str]:
    return [token for token in vocabulary if not token.startswith("##")]


def word_lists(measured: Measurements) -> Values:
    """By side."""
    words = WORDS.open(measured)
    return {} if isinstance(words, Unmeasured) else {side: _list(words.at(side), words.class_names) for side in SIDES}


def map_kinds(measured: Measurements) -> Values:
    """`rows`, where a view has it, gives each point's place among the side's words. Otherwise they are in order."""
    kinds = {"pca": kind(_pca, measured), "tsne": kind(_tsne, measured)}
    return kinds | {name: kind(_digrams, measured, name == "random_next") for name in ("next", "random_next")}


def _list(words: SideWords, names: list[str]) -> Values:
    """Commonest first, with their gold classes as a colouring."""
    groups = [_group(name, style.CLASS_COLOURS[name], style.CLASS_MARKERS[name]) for name in names]
    groups.append(_group("no tag", style.UNTAGGED_COLOUR, "o"))
    gold = {"groups": groups, "labels": np.where(words.classes < 0, len(names), words.classes).tolist()}
    return {
        "forms": words.forms.tolist(),
        "counts": words.counts.tolist(),
        "letters": words.letters,
        "gold": gold if (words.classes >= 0).any() else None,
    }


def _group(name: str, colour: str, marker: str) -> Values:
    return {"name": name, "colour": colour, "symbol": _SYMBOLS[marker]}


def _pca(measured: Measurements) -> Values:
    sides = map(WORDS.of(measured).at, SIDES)
    return {stage: view(_map, found, words.classes, _PCA) for words in sides for stage, found in words.stages.items()}


def _tsne(measured: Measurements) -> Values:
    words, layout = WORDS.of(measured), TSNE.of(measured)
    own = {
        "points": columns(layout.points),
        "axes": ["t-SNE 1", "t-SNE 2"],
        "holds": f"It has the {len(layout.points):,} commonest words only.",
    }
    return {layout.stage: _map(words.decoder.stages[layout.stage], words.decoder.classes, _TSNE) | own}


def _digrams(measured: Measurements, control: bool) -> Values:
    found = DIGRAMS.of(measured)
    own = {"rows": found.rows.tolist(), "holds": "It has only words that another token follows."}
    clusters = found.random_next if control else found.next
    return {found.stage: _map(clusters, WORDS.of(measured).decoder.classes[found.rows], _DIGRAMS) | own}


def _map(clusters: Clusters | Unmeasured, classes: np.ndarray, method: str) -> Values:
    found = known(clusters)
    return {
        "points": columns(found.scores[:, :2]),
        "axes": ["PC1", "PC2"],
        "summary": method,
        "first": _colouring(found.first, found.first, classes),
        "second": _colouring(found.second, found.first, classes),
    }


def _colouring(step: Step, first: Step, classes: np.ndarray) -> Values:
    groups = [_group(each.name, each.colour, each.marker) for each in named(step.labels, first.labels, classes)]
    summary = _SCORES.format(**vars(step.agreement)) if step.agreement else NO_TAGS
    return {"groups": groups, "labels": step.labels.tolist(), "summary": summary}
