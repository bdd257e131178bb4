"""Small models in which one claim is true or false by construction."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
from scipy.special import softmax

from experiments.measure.measuring import measure
from experiments.measure.recipe import stored
from experiments.measure.settings import Settings
from experiments.measurements import Part
from tests.planted_run import PlantedRun, corpus
from transformer.data.sentences import END, PAD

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
            ignores_position=lambda: False,
            semantic=meaning.__getitem__,
            combiner=lambda semantic, positional, **_: semantic + positional,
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
    output_ = SimpleNamespace(kernel=10 * np.eye(1, 64), bias=0)  # [PAD] is never the label

    def __init__(self, score, loss=np.ones_like):
        self.score, self.loss = score, loss

    def last_states(self, source, target, hook):
        sides = {
            "encoder.1.self": (source, source),
            "decoder.1.self": (target, target),
            "decoder.1.cross": (target, source),
        }
        for name, both in sides.items():
            queries, keys = (np.count_nonzero(each, axis=1)[:, None, None] for each in both)
            query, key = np.arange(both[0].shape[1])[:, None], np.arange(both[1].shape[1])
            weights = np.exp(self.score(query, key, queries, keys)) * (key < keys)
            hook(f"{name}_attention", (weights / weights.sum(axis=2, keepdims=True))[:, None])
        losses = self.loss(np.arange(target.shape[1], dtype=float))[:, None]
        return hook("decoder.1", np.broadcast_to(losses, (*target.shape, 1)))


class Ruled:
    """Two layers. A query attends to the key whose state is nearest to its own, and their distance adds to the loss.

    A gain below 1 makes that side heed only so much of a change to its states.
    """

    config = SimpleNamespace(layers=2, max_length=64)

    def __init__(self, curve, gain=1.0, target_gain=1.0):
        self.curve, self.gains = curve, (gain, target_gain)
        self.output_ = Output()

    def hidden_states(self, source, target):
        return Additive(self.curve, np.zeros((64, self.curve.shape[1])), layers=2).hidden_states(source, target)

    def encoder(self, source, *_, hook):
        return hook("encoder.2", self.hidden_states(source, source)["encoder.2"])

    def last_states(self, source, target, hook):
        states, seen = self.hidden_states(source, target), []
        for stage, gain in zip(("encoder.2", "decoder.1"), self.gains, strict=True):
            seen.append(states[stage] + gain * (hook(stage, states[stage]) - states[stage]))
        keys, queries = seen
        distances = np.linalg.norm(queries[:, :, None] - keys[:, None], axis=3) + 1e3 * (source[:, None] == PAD)
        for layer in 1, 2:
            hook(f"decoder.{layer}.cross_attention", softmax(-distances, axis=2)[:, None])
            for side, ids in (("encoder", source), ("decoder", target)):
                hook(f"{side}.{layer}.self_attention", np.zeros((len(ids), 1, ids.shape[1], ids.shape[1])))
        shared = min(source.shape[1], target.shape[1])
        errors = np.zeros((*target.shape, 1))
        errors[:, :shared, 0] = np.sum((queries[:, :shared] - keys[:, :shared]) ** 2, axis=2)
        errors[:, :shared, 0] *= source[:, :shared] != PAD
        return hook("decoder.2", errors)


class Output:
    """The loss is about 10 plus the last state, and the likeliest word is [END]."""

    kernel, bias = np.eye(1, 64), 10 * np.eye(64)[PAD] + np.eye(64)[END]

    def __call__(self, states):
        return states @ self.kernel + self.bias
