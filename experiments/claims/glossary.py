"""The terms that the claims and figures use. The report explains them in place, and docs/glossary.md lists them."""

import re

# By term: a pattern for its forms, if they are more than the term and its plural, and its meaning.
TERMS: dict[str, tuple[str, str]] = {
    "adjuvant": ("", "The paper's name for a function word, such as a pronoun, preposition or conjunction."),
    "arch": ("", "A curve like a parabola. Its score is 1 for a parabola, and 0 for a line or a whole circle."),
    "average sentence": (
        "",
        "The mean state at each position, over many sentences. The words average out, and what is left is position.",
    ),
    "combiner": ("", "The layer that makes one vector from a token's meaning, S, and its position, P."),
    "component": (
        "components?|PCA",
        "A direction found by principal component analysis (PCA). The first holds the most variance, and so on.",
    ),
    "cross-attention": ("", "The weights with which each word of the translation looks at the source's words."),
    "decoder": ("", "The half of the model that writes the translation."),
    "delta": (
        "",
        "A single delta is a state minus the average sentence. A double delta also lacks the word's own mean, which "
        "leaves its context.",
    ),
    "di-gram": ("", "The single deltas of a token and of the next one, joined end to end."),
    "elbow": ("", "The number of clusters after which one more helps little."),
    "encoder": ("", "The half of the model that reads the source sentence."),
    "epoch": ("", "One pass of training over the corpus."),
    "gold class": (
        "gold (class|classes|tags?)",
        "A word's class as a treebank's contributors tagged it: noun, verb, adjective or adjuvant.",
    ),
    "helix": (
        "helix|helices",
        "A curve that winds one way round an axis, for more than a turn, and advances along it.",
    ),
    "Linear & Add": (
        "Linear & Add|linear-add",
        "The paper's combiner: a dense layer on S and P side by side, then dropout, and then P added again.",
    ),
    "loss": ("", "How badly the model predicts the next token, in nats. Validation loss is on held-out sentences."),
    "NMI": ("", "Normalised mutual information of clusters and word classes: 0 if unrelated, and 1 if the same."),
    "null curve": ("", "A smooth random curve. PCA makes these look like coils too, so a helix has to beat them."),
    "P": ("", "The positional encoding: a fixed vector of sines and cosines for each position."),
    "padding": ("", "Filler tokens that bring a batch's sentences to one length."),
    "preset": ("", "A size of model and training. “paper” is the paper's, and “small” and “toy” are cheaper."),
    "purity": ("", "The share of words that are in their cluster's commonest class."),
    "resample": ("", "A sample of sentences drawn again from the first, with replacement. Resamples give intervals."),
    "S": ("", "The semantic embedding: a learned vector for each token, whatever its position."),
    "seed": ("", "The number that fixes a run's randomness. Another seed trains another model of the same kind."),
    "stage": ("", "A place where states are read: after the combiner, or after a layer, as in encoder.4."),
    "t-SNE": ("", "A way to map vectors on a plane that keeps neighbours together. Long distances mean little."),
    "token": ("", "A word or a piece of one, as the model reads it."),
    "verboid": ("", "The paper's name for the cluster that holds the verbs, with whatever else falls in it."),
    "w": ("", "The semantic weight in the combiner wS + P. Plain addition, or “add”, is w = 1."),
}


def explained(*texts: str) -> dict[str, str]:
    """The terms that occur in these texts, with their meanings."""
    text = " ".join(texts)
    return {term: meaning for term, (forms, meaning) in TERMS.items() if _pattern(term, forms).search(text)}


def _pattern(term: str, forms: str) -> re.Pattern[str]:
    """A one-letter symbol keeps its case."""
    if len(term) == 1:
        return re.compile(rf"(?<![\w'’-]){term}(?![\w-])")
    return re.compile(rf"\b(?:{forms or re.escape(term) + '(e?s)?'})\b", re.IGNORECASE)
