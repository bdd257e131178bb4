"""A run whose states are known: a helix for the position, plus a vector for the word and its class."""

from functools import partial
from types import SimpleNamespace

import numpy as np

from experiments import measure as _measuring
from transformer.data.prepared import Prepared
from transformer.data.sentences import END, PAD, RESERVED, START, Pairs, Sentences
from transformer.data.treebanks import TaggedWord
from transformer.training.run import Run

WIDTH, PERIOD = 12, 10
TAGS = ["NOUN"] * 16 + ["VERB"] * 8 + ["ADJ"] * 6 + ["ADP"] * 4
WORDS = [f"word{chr(97 + index // 26)}{chr(97 + index % 26)}" for index in range(len(TAGS))]
NOT_WORDS = ["##ando", "one", "1984", "....", "$x^$"]
TREEBANKS = {
    language: [[TaggedWord(w, t, "dep") for w, t in zip(WORDS, TAGS, strict=True)]] for language in ("xx", "de")
}
_CENTRES = {"NOUN": (9, 0, 0), "VERB": (0, 9, 1.5), "ADP": (0, 9, -1.5), "ADJ": (-9, 0, 0)}
# The other parts need a real model's hook and combiner, or are slow.
measure = partial(_measuring.measure, only=("averages", "deltas", "digrams", "epochs", "positions", "tsne", "words"))


def helix(length):
    t = np.arange(length)
    return np.pad(np.c_[9 * np.cos(2 * np.pi * t / PERIOD), 9 * np.sin(2 * np.pi * t / PERIOD), t], ((0, 0), (0, 9)))


def corpus(pairs=160, words=WORDS):
    rng = np.random.default_rng(0)
    vocabulary = [*RESERVED, *words, *NOT_WORDS]

    def side():
        bodies = (rng.integers(len(RESERVED), len(vocabulary), rng.integers(3, 40)) for _ in range(pairs))
        return Sentences.of([[START, *body, END] for body in bodies])

    train = Pairs(side(), side())
    return Prepared(None, "f" * 16, "planted corpus", ("xx", "de"), vocabulary, vocabulary, train, train, train)


class PlantedModel:
    def __init__(self, layers, strength):
        self.layers, self.strength = layers, strength
        self.meaning = 0.1 * np.random.default_rng(1).normal(size=(64, WIDTH))
        self.meaning[len(RESERVED) : len(RESERVED) + len(TAGS), 3:6] += [_CENTRES[tag] for tag in TAGS]
        self.meaning[PAD, 6] = 50
        self.encoder = self.decoder = SimpleNamespace(positional_vectors=helix)

    def hidden_states(self, source, target):
        return {
            f"{side}.{layer}": self.strength * helix(ids.shape[1]) + self.meaning[ids]
            for side, ids in (("encoder", source), ("decoder", target))
            for layer in ("combiner", *range(1, self.layers + 1))
        }


class PlantedRun:
    """Stands in for a Run. Its helix is absent at epoch 0."""

    name, description, corpus_name = "planted", "a planted run", "planted corpus"
    fingerprint, languages = "f" * 16, ("xx", "de")
    check_corpus = Run.check_corpus

    def __init__(self, weights="a", epochs=(0, 1), layers=1, strength=1.0):
        self.weights, self.epochs, self.strength, self.loads = weights, list(epochs), strength, 0
        self.config = SimpleNamespace(
            preset="small", model=SimpleNamespace(layers=layers, d_model=WIDTH, max_length=32)
        )

    def weights_digest(self):
        return self.weights

    def epochs_kept(self):
        return self.epochs

    def load_model(self, epoch=None):
        self.loads += 1
        return PlantedModel(self.config.model.layers, 0 if epoch == 0 else self.strength)

    def untrained_model(self):
        return self.load_model(epoch=0)
