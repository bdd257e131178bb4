"""t-SNE of the commonest target words' whole semantic vectors in mid-decoder (Figure 14), in the order of `words`."""

from dataclasses import dataclass

from experiments.analysis.clustering import Layout, tsne
from experiments.analysis.decomposition import semantic_vectors, single_deltas
from experiments.analysis.scores import NeighbourAgreement, neighbour_agreement
from experiments.measure.recipe import Recipe
from experiments.measure.subject import Subject


@dataclass(frozen=True, eq=False)
class Map(Layout):
    stage: str
    width: int  # of the vectors
    on_map: NeighbourAgreement | None  # None without gold tags
    in_vectors: NeighbourAgreement | None


def _measure(subject: Subject) -> Map:
    text, words, settings = subject.text("decoder"), subject.words["decoder"], subject.settings
    ids, classes = words.ids[: settings.tsne_words], words.classes[: settings.tsne_words]
    stage = subject.stages.mid_decoder
    vectors = semantic_vectors(single_deltas(text.states[stage], text.positions), text.ids, ids)
    layout = tsne(vectors, settings.tsne_iterations, settings.seed)
    on_map, in_vectors = (neighbour_agreement(points, classes) for points in (layout.points, vectors))
    return Map(**vars(layout), stage=stage, width=vectors.shape[1], on_map=on_map, in_vectors=in_vectors)


TSNE = Recipe(
    "tsne",
    Map,
    _measure,
    version=1,
    settings=("tsne_words", "tsne_iterations"),
    needs_tags=True,
    unchecked=("points", "on_map"),
)
