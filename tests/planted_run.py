"""A run whose states are known: a helix for the position, plus a vector for the word and its class."""

from functools import partial
from types import SimpleNamespace

import numpy as np

from experiments.measure import measuring
from experiments.study.presets import preset_config
from experiments.study.study import Study
from transformer.data.prepared import Prepared
from transformer.data.sentences import END, PAD, RESERVED, START, Pairs, Sentences
from transformer.data.treebanks import TaggedWord
from transformer.model.positions import positional_encoding
from transformer.training.run import COLUMNS, Run

WIDTH, PERIOD = 12, 10
TAGS = ["NOUN"] * 16 + ["VERB"] * 8 + ["ADJ"] * 6 + ["ADP"] * 4
WORDS = [f"word{chr(97 + index // 26)}{chr(97 + index % 26)}" for index in range(len(TAGS))]
NOT_WORDS = ["##ando", "one", "1984", "....", "$x^$"]
TREEBANKS = {
    language: [[TaggedWord(w, t, "dep") for w, t in zip(WORDS, TAGS, strict=True)]] for language in ("xx", "de")
}
_CENTRES = {"NOUN": (9, 0, 0), "VERB": (0, 9, 1.5), "ADP": (0, 9, -1.5), "ADJ": (-9, 0, 0)}
# The other parts need a real model's hook and combiner, or are slow.
OF_STATES = ("averages", "shapes", "deltas", "digrams", "epochs", "epoch_shapes", "positions", "tsne", "words")
measure = partial(measuring.measure, only=OF_STATES)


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
        self.encoder = self.decoder = SimpleNamespace(
            positional_vectors=helix, semantic=self.meaning.__getitem__, encoding=positional_encoding(80, WIDTH)
        )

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
    tokenizer = "unicode"
    check_corpus = Run.check_corpus

    def __init__(self, weights="a", epochs=(0, 1), layers=1, strength=1.0):
        self.digest, self.epochs, self.strength, self.loads = weights, list(epochs), strength, 0
        self.config = SimpleNamespace(
            preset="small", model=SimpleNamespace(layers=layers, d_model=WIDTH, max_length=32, other_positions="")
        )

    def weights_digest(self):
        return self.digest

    def weights(self):
        return {f"encoder.{self.config.model.layers}.feed_forward.norm.gamma": np.ones(WIDTH)}

    def vocabularies(self):
        return ([*RESERVED, *WORDS, *NOT_WORDS],) * 2

    def epochs_kept(self):
        return self.epochs

    def load_model(self, epoch=None, into=None):
        self.loads += 1
        return PlantedModel(self.config.model.layers, 0 if epoch == 0 else self.strength)

    def untrained_model(self):
        return self.load_model(epoch=0)


def recorded_run(folder, method="linear-add", seed=0, preset="small", settings=None, **columns):
    """A finished run with only a history. `method` is a combiner or a w, and a column is a value for each epoch."""
    epochs = max(map(len, columns.values()), default=1)
    settings = {"combiner" if isinstance(method, str) else "w": method} | (settings or {})
    config = preset_config(preset, seed=seed, epochs=epochs, **settings)
    ratios = dict.fromkeys(("encoder_ratio", "decoder_ratio"), 0.75 * config.model.w)
    run = Run(folder / config.run_name("f" * 16), config, "ted", "f" * 16, ("pt", "en"), True, [], ratios)
    rows = [
        {name: values[n] for name, values in columns.items()} | {"epoch": n + 1, "step": n + 1} for n in range(epochs)
    ]
    run.save_history([dict.fromkeys(COLUMNS, 1) | row for row in rows])
    return run


def study_of(folder, *seeds, **others):
    """A study in which linear-add's seeds have these measurements, and so has seed 0 of each other combiner."""
    runs = [recorded_run(folder, seed=seed) for seed in range(len(seeds))] + [recorded_run(folder, m) for m in others]
    return Study(runs[0], runs, {run.name: each for run, each in zip(runs, [*seeds, *others.values()], strict=True)})
