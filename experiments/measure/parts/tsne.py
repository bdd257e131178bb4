"""t-SNE of the commonest target words' whole semantic vectors in mid-decoder (Figure 14), in the order of `words`."""

from dataclasses import asdict

from experiments.analysis.clustering import tsne
from experiments.analysis.decomposition import semantic_vectors, single_deltas
from experiments.analysis.scores import neighbour_agreement
from experiments.measure.recipe import Recipe, Values
from experiments.measure.subject import Subject


def _measure(subject: Subject) -> Values:
    text, words, settings = subject.text("decoder"), subject.words["decoder"], subject.settings
    ids, classes = words.ids[: settings.tsne_words], words.classes[: settings.tsne_words]
    stage = f"decoder.{subject.middle_layer}"
    vectors = semantic_vectors(single_deltas(text.states[stage], text.positions), text.ids, ids)
    layout = tsne(vectors, settings.tsne_iterations, settings.seed)
    on_map, in_vectors = (neighbour_agreement(points, classes) for points in (layout.points, vectors))
    return asdict(layout) | {
        "stage": stage,
        "width": vectors.shape[1],
        "on_map": on_map and asdict(on_map),
        "in_vectors": in_vectors and asdict(in_vectors),
    }


RECIPE = Recipe(
    _measure, version=1, settings=("tsne_words", "tsne_iterations"), needs_tags=True, unchecked=("points", "on_map")
)
