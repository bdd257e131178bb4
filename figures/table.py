"""Every figure, in the paper's order: its file, the function that draws it, and what the paper says there."""

from dataclasses import dataclass

RUNS = ("runs",)


@dataclass(frozen=True)
class Entry:
    stem: str  # of its files; the part before the underscore is what `only` takes
    section: str
    title: str
    function: str  # "module.name" in this package, imported when the figure is drawn
    needs: tuple[str, ...]  # the parts of the measurements that it is given; or RUNS; or nothing, for a schematic
    paper_says: str
    every_run: bool = False  # whether it shows the measurements of more runs than the study's lead

    @property
    def parts(self) -> tuple[str, ...]:
        return () if self.needs == RUNS else self.needs


# fmt: off
ENTRIES = (
    Entry("fig01_free_body", "2.4", "Figure 1. Free-body diagrams", "paper.schematics.free_body", (),
          "A token passes through the network on its own. The others reach it only as forces reach a free body."),
    Entry("fig02_operations", "2.4", "Figure 2. The algorithm's operations", "paper.schematics.operations", (),
          "Every operation acts on a single token, and position weighs more in its vector than meaning does."),
    Entry("fig03_neighbours", "2.5", "Figure 3. A word's neighbours and context", "paper.schematics.neighbours", (),
          "The words around a word pull its vector towards the sense that fits them."),
    Entry("fig04_linear_and_add", "4.1", "Figure 4. Linear & Add", "paper.schematics.linear_and_add", (),
          "The semantic and positional vectors are joined and go through a linear layer and dropout. Adding the "
          "positional vector again steadies training."),
    Entry("fig05a_loss_by_weight", "4.1", "Figure 5a. Loss against the semantic weight", "paper.losses.loss_by_weight", RUNS,
          "With wS + P as the input, the loss is lowest at w = 0.3, and not at the usual w = 1."),
    Entry("fig05b_loss_by_epoch", "4.1", "Figure 5b. Three ways to combine", "paper.losses.loss_by_epoch", RUNS,
          "Linear & Add does better than both the direct sum and the weighted sum."),
    Entry("fig06_input_positions", "4.2", "Figure 6. Position at the input", "paper.helices.input_positions", ("positions",),
          "The first 80 positional vectors trace an arch in the plane, and their variance falls off slowly from one "
          "component to the next."),
    Entry("fig07_first_helix", "4.2", "Figure 7. The first helix", "paper.helices.first_helix", ("averages",),
          "Averaging 1,000 random sentences after the encoder leaves position alone. It forms a helix, and keeps "
          "mainly to three dimensions."),
    Entry("fig08_second_helix", "4.3", "Figure 8. The second helix", "paper.helices.second_helix", ("averages",),
          "The second of the decoder's four layers holds another three-dimensional helix."),
    Entry("fig08_decoder_layers", "4.3", "Figure 8, continued. Every decoder layer", "paper.helices.decoder_layers",
          ("averages",),
          "Elsewhere in the decoder, position looks like the input's arch. Only the second layer is drawn."),
    Entry("fig09_architecture", "4.3", "Figure 9. Where the helices are", "paper.schematics.architecture", (),
          "One helix is at the encoder's output, and the other inside the decoder."),
    Entry("fig10_clusters", "4.6", "Figure 10. Clusters of source words", "paper.word_clusters.source_clusters", ("words",),
          "With position subtracted, Portuguese words fall into three clusters: nouns, adjectives and verbs. "
          "Attention sharpens them, and their range narrows from ±6 to ±1."),
    Entry("fig11_verboid_split", "4.6", "Figure 11. Verbs and adjuvants", "paper.word_clusters.verboid_split", ("words",),
          "The verbs' cluster also holds function words, called adjuvants. Clustering it again parts the two."),
    Entry("fig12_word_clouds", "4.6", "Figure 12. Word clouds", "paper.word_clouds.word_clouds", ("words",),
          "After the encoder, the words of each cluster belong together."),
    Entry("fig13_decoder_clusters", "4.6", "Figure 13. Clusters of target words", "paper.word_clusters.target_clusters",
          ("words",),
          "English words cluster best halfway through the decoder, where two steps give verbs, nouns, adjectives and "
          "adjuvants."),
    Entry("fig14_tsne", "4.6", "Figure 14. t-SNE", "paper.tsne.tsne_map", ("words", "tsne"),
          "After more than 10,000 iterations on the full vectors, t-SNE shows the parts of speech apart."),
    Entry("digrams", "4.6", "Di-grams after the decoder", "extra.digrams.digram_clusters", ("words", "digrams"),
          "At the decoder's end, single tokens cluster poorly, and pairs of a token and the next show the parts of "
          "speech again. There is no figure."),
    Entry("deltas", "4.7", "Semantic vectors and double deltas", "extra.deltas.double_deltas", ("deltas",),
          "What is left of a state without its position and its token's mean probably carries syntax and context. "
          "Nothing is measured."),
    Entry("interventions", "4.2", "Does the model use the curve?", "extra.interventions.interventions", ("interventions",),
          "The helix is taken to be a core characteristic of the architecture. Its role is left open."),
    Entry("geometry", "4.3", "The shape of position at each layer", "extra.geometry.by_layer", ("geometry",),
          "Position is a helix after the encoder and after decoder layer 2, and an arch at the input and elsewhere in "
          "the decoder."),
    Entry("epochs", "4.2", "The average sentence through training", "extra.epochs.through_training", ("epochs",),
          "Only the trained model is examined."),
)
# fmt: on
