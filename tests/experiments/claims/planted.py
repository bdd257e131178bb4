"""Small models in which one claim is true or false by construction."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np

from experiments.measure.measuring import measure
from experiments.measure.recipe import stored
from experiments.measure.settings import Settings
from experiments.measurements import Part
from tests.planted_run import PlantedRun, corpus

SETTINGS = Settings(sentences=150, positions=24, tsne_iterations=260, resamples=3, samples=1, validation_sentences=16)


def measured_with(trained, untrained, folder, parts, pairs=None, treebanks=None, layers=1):
    run = PlantedRun(layers=layers, epochs=())
    run.load_model, run.untrained_model = (lambda: trained), (lambda: untrained)
    run.config.model.dropout, run.config.model.max_length = 0.1, 64
    return measure(run, pairs or corpus(), treebanks, folder, settings=SETTINGS, only=parts)


def with_part(measured, recipe, value):
    return replace(measured, parts=measured.parts | {recipe.name: Part(stored(value), "")})


def verdicts(finding):
    return [reading.verdict for reading in finding.readings if reading.decides]


class Additive:
    """Each state is a position's vector plus a token's. `meanings` may have other tokens' vectors for some stages."""

    def __init__(self, curve, meaning, layers=1, **meanings):
        self.curve, self.meaning, self.layers, self.meanings = curve, meaning, layers, meanings
        self.encoder = self.decoder = SimpleNamespace(
            embedding=meaning,
            encoding=curve,
            semantic=meaning.__getitem__,
            combiner=lambda semantic, positional, training=False: semantic + positional,
            positional_vectors=lambda length: curve[:length],
            positional_variance=lambda length: curve[:length].var(axis=0).sum(),
        )

    def hidden_states(self, source, target):
        return {
            f"{side}.{layer}": self.curve[: ids.shape[1]] + self.meanings.get(f"{side}_{layer}", self.meaning)[ids]
            for side, ids in (("encoder", source), ("decoder", target))
            for layer in ("combiner", *range(1, self.layers + 1))
        }


class Attending:
    """One head, whose scores are `score(query, key, queries, keys)` and whose loss at position p is `loss(p)`."""

    config = SimpleNamespace(layers=1)

    def __init__(self, score, loss=np.ones_like):
        self.score, self.loss = score, loss

    def last_states(self, source, target, hook):
        for name, ids in (("encoder.1.self_attention", source), ("decoder.1.cross_attention", target)):
            queries, keys = (np.count_nonzero(each, axis=1)[:, None, None] for each in (ids, source))
            query, key = np.arange(ids.shape[1])[:, None], np.arange(source.shape[1])
            weights = np.exp(self.score(query, key, queries, keys)) * (key < keys)
            hook(name, (weights / weights.sum(axis=2, keepdims=True))[:, None])
        hook("encoder.1", np.eye(64)[source])
        return np.broadcast_to(self.loss(np.arange(target.shape[1], dtype=float))[:, None], (*target.shape, 1))

    def output_(self, losses):
        return np.pad(losses, ((0, 0), (0, 63))).astype("float32") * 10  # [PAD] is never the label
