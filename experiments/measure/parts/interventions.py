"""Does the model use the curve? Remove its three dimensions, or move the states along it. [START] is left alone."""

import numpy as np

from experiments.analysis import geometry
from experiments.analysis.errors import TooLittleData
from experiments.analysis.helix import helix_test
from experiments.analysis.resampling import estimate
from experiments.measure.passes import Change, run_pass
from experiments.measure.recipe import Recipe, Values, explained
from experiments.measure.subject import Subject
from transformer.progress import progress

_STEPS = 5  # positions along the curve
_RANDOM_SUBSPACES = 3


def removal(subspace: np.ndarray, mean: np.ndarray) -> Change:
    """Give every state the mean's coordinates in the subspace."""

    def removed(states: np.ndarray, _: np.ndarray) -> np.ndarray:
        states[:, 1:] -= (states[:, 1:] - mean) @ subspace @ subspace.T
        return states

    return removed


def movement(steps: np.ndarray) -> Change:
    """Add row p of `steps` to the states at position p + 1. Later positions stay as they are."""

    def moved(states: np.ndarray, _: np.ndarray) -> np.ndarray:
        states[:, 1 : 1 + len(steps)] += steps[: states.shape[1] - 1]
        return states

    return moved


def _turned(steps: np.ndarray, own: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Steps of the same lengths, in the first dimensions of another subspace."""
    turned = steps @ own @ other[:, : own.shape[1]].T
    return turned * (np.linalg.norm(steps, axis=1) / np.linalg.norm(turned, axis=1))[:, None]


def _stage(subject: Subject, stage: str) -> Values:
    side, _, layer = stage.partition(".")
    curve, states = subject.curves(stage)[0, 1:], subject.text(side).states[stage]
    before, draws = subject.unchanged, subject.validation_draws
    if (helix := helix_test(curve)).turns is None:
        raise TooLittleData(f"No curve can be fitted at {stage}. {helix.reason}")
    own, rng = geometry.principal_axes(curve)[1][:, :3], np.random.default_rng(subject.settings.seed)
    controls = {"equal_variance": geometry.equal_variance(states, own)}
    controls |= {f"random_{n + 1}": geometry.random_subspace(own.shape, rng) for n in range(_RANDOM_SUBSPACES)}
    subspaces = {"position": own} | controls
    fitted, average = (c[_STEPS:] - c[:-_STEPS] for c in (helix.at(np.arange(len(curve))), curve))
    steps = {"position": fitted, "average": average} | {n: _turned(fitted, own, other) for n, other in controls.items()}
    later = subject.cross_attentions[int(layer) if side == "decoder" else 0 :]

    def effect(change: Change) -> Values:
        after = run_pass(subject.model, subject.validation, {stage: change})
        moved = after.moved(before, later or subject.cross_attentions, draws)
        return {"loss": estimate(after.loss(draws) - before.loss(draws)), **moved}

    removals = {name: removal(subspace, states.mean(axis=0)) for name, subspace in subspaces.items()}
    total = states.var(axis=0).sum()
    return {
        "variance": {name: geometry.variance_in(states, subspace) / total for name, subspace in subspaces.items()},
        "dimensions": {name: subspace.shape[1] for name, subspace in subspaces.items()},
        "helix_r2": helix.evidence["helix_r2"],
        "remove": {name: effect(change) for name, change in progress(removals.items(), f"Removing at {stage}")},
        "move": {name: effect(movement(rows)) for name, rows in progress(steps.items(), f"Moving at {stage}")},
    }


def _measure(subject: Subject) -> Values:
    stages = (subject.encoder_output, f"decoder.{subject.middle_layer}")
    return {
        "steps": _STEPS,
        "pairs": subject.validation_draws.shape[1],
        "loss": estimate(subject.unchanged.loss(subject.validation_draws)),
        "stages": {stage: explained(_stage, subject, stage) for stage in stages},
    }


RECIPE = Recipe(_measure, version=1, settings=("resamples", "validation_sentences"))
