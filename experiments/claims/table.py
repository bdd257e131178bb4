"""Every claim: its number, where the paper makes it, the figure that shows it, its rule, and its statement."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from experiments.claims import curves, origins, training, uses, word_classes
from experiments.claims import position_and_meaning as both
from experiments.claims.verdicts import Finding
from experiments.measurements import Measurements
from experiments.study.families import Family
from experiments.study.study import Study

_Given = TypeVar("_Given")


@dataclass(frozen=True)
class Statement(Generic[_Given]):
    label: str  # its number, and a letter if the paper's sentence makes several statements
    section: str
    figure: str  # the stem of its files
    rule: Callable[[_Given], Finding]
    text: str
    source: Literal["paper", "ours"] = "paper"
    baseline: str = "before training"  # where the rule's baseline holds, if the claim is trivial


class OfTraining(Statement[Family]):
    """Judged on the histories of runs that differ only in combiner and seed."""


class OfModel(Statement[Measurements]):
    """Judged on each run's measurements."""


class OfVariants(Statement[Study]):
    """Judged on the measurements of runs whose positions or sentences differ."""


# The weights' digest of the run that was looked at while the rules were made. Every other run tests them.
EXPLORED = "85293c4cf545628d"

# fmt: off
CLAIMS: tuple[Statement[Any], ...] = (
    OfTraining("1a", "4.1", "fig05b_loss_by_epoch", training.beats_addition,
               "Scaling meaning by w = 0.3 beats plain addition"),
    OfTraining("1b", "4.1", "fig05a_loss_by_weight", training.best_weight, "w = 0.3 is the best weight"),
    OfTraining("2", "4.1", "fig05b_loss_by_epoch", training.linear_and_add,
               "Linear & Add beats plain addition and w = 0.3"),
    OfTraining("3", "4.1", "ratio", training.position_outweighs, "With w = 0.3, position outweighs meaning"),
    OfModel("4a", "4.2", "fig06_input_positions", curves.input_arch, "At the input, position traces an arch"),
    OfModel("4b", "4.2", "fig06_input_positions", curves.slow_decay, "At the input, position has many dimensions"),
    OfModel("5", "4.2", "fig07_first_helix", curves.three_dimensions,
            "After the encoder, position lies mainly in three dimensions"),
    OfModel("6", "4.2", "fig07_first_helix", curves.first_helix, "After the encoder, position is a helix"),
    OfModel("7", "4.3", "fig08_second_helix", curves.second_helix, "The middle of the decoder has a second helix"),
    OfModel("8a", "2.6", "orthogonality", both.orthogonal_after_encoding,
            "The encoder makes position and meaning orthogonal"),
    OfModel("8b", "4.4", "orthogonality", both.orthogonal_embeddings,
            "The embeddings learn to be orthogonal to position"),
    OfModel("9", "2.6", "shift", both.shift_invariant, "Text before a sentence leaves its words' relations unchanged"),
    OfModel("10", "4.4", "mingling", both.no_mingling, "A token at one position isn't taken for another elsewhere"),
    OfModel("11", "4.5", "density", both.text_density, "Cross-attention adapts to the two sentences' lengths"),
    OfModel("12a", "4.6", "class_scores", word_classes.parts_of_speech,
            "Source words cluster into nouns, verbs and adjectives"),
    OfModel("12b", "4.6", "class_scores", word_classes.verboid_split,
            "After the encoder, the verbs' cluster splits into verbs and function words"),
    OfModel("12c", "4.6", "class_scores", word_classes.verboid_split_of_embeddings,
            "Before attention, the verbs' cluster splits in that way"),
    OfModel("13a", "4.6", "sharpening", word_classes.sharpening, "Attention sharpens the clusters"),
    OfModel("13b", "4.6", "sharpening", word_classes.narrowing, "The clusters' range narrows from ±6 to ±1",
            baseline="after layer normalisation alone"),
    OfModel("14a", "4.6", "decoder_scores", word_classes.mid_decoder,
            "Target words cluster best in the middle of the decoder"),
    OfModel("14b", "4.6", "decoder_scores", word_classes.digrams,
            "At the decoder's end, pairs of tokens bring the clusters back"),
    OfModel("15", "4.7", "syntax", word_classes.double_deltas,
            "Without its position and its word, a state still carries syntax", source="ours"),
    OfTraining("16", "4.1", "adding_back", training.adding_back, "Adding position back after the linear layer helps"),
    OfModel("17", "4.3", "decoder_arch", curves.decoder_arch, "At the decoder's output, position traces an arch"),
    OfModel("18a", "4.6", "elbow", word_classes.elbow, "The elbow method gives three clusters",
            baseline="for one Gaussian cloud"),
    OfModel("18b", "4.6", "fig14_tsne", word_classes.tsne_separates, "t-SNE shows the word classes apart"),
    OfModel("19a", "4.3", "ruler", uses.attention_follows,
            "Sliding the source along its curve draws cross-attention along", source="ours"),
    OfModel("19b", "4.3", "ruler", uses.attention_follows_fully,
            "Cross-attention moves as far as the source was slid", source="ours"),
    OfModel("19c", "4.3", "ruler", uses.slides_cancel, "Sliding the target as far undoes that move", source="ours"),
    OfModel("20a", "4.2", "stand_ins", uses.first_helix_is_enough,
            "After the encoder, the fitted helix can stand in for the average sentence", source="ours"),
    OfModel("20b", "4.3", "stand_ins", uses.second_helix_is_enough,
            "In the middle of the decoder, the fitted helix can stand in too", source="ours"),
    OfVariants("21a", "4.2", "period", origins.period_without_its_sines,
               "The helix keeps its period without the sines of that length", source="ours"),
    OfVariants("21b", "4.2", "period", origins.period_follows_lengths,
               "The helix turns faster if training sentences are shorter", source="ours"),
    OfVariants("21c", "4.2", "period", origins.helix_without_sines,
               "A helix forms with learned positions too", source="ours"),
)
# fmt: on
