"""Does the model use the curve? Remove its three dimensions, or move the states along it. [START] is left alone."""

from dataclasses import dataclass

import numpy as np

from experiments.analysis import geometry
from experiments.analysis.alignment import moved_centre, moved_weight
from experiments.analysis.errors import TooLittleData, Unmeasured, attempt
from experiments.analysis.helix import helix_test
from experiments.analysis.resampling import Estimate, estimate
from experiments.lab.hooks import Hook
from experiments.measure.passes import adding
from experiments.measure.recipe import Recipe
from experiments.measure.subject import Subject
from transformer.progress import progress

_STEPS = 5  # positions along the curve
_RANDOM_SUBSPACES = 3


@dataclass(frozen=True)
class Effect:
    loss: Estimate  # its change, in nats for each token
    weight: Estimate  # the share of cross-attention that moves, in the layers after the change
    centre: Estimate  # how many source positions later its centre lies


@dataclass(frozen=True)
class StageEffects:
    """By subspace: "position", "equal_variance", "random_1" and so on. `move` has "average" too."""

    variance: dict[str, float]  # its share of the states'
    dimensions: dict[str, int]
    helix_r2: float | None
    remove: dict[str, Effect]
    move: dict[str, Effect]


@dataclass(frozen=True)
class Interventions:
    steps: int
    pairs: int
    loss: Estimate  # without any change
    stages: dict[str, StageEffects | Unmeasured]


def removal(subspace: np.ndarray, mean: np.ndarray) -> Hook:
    """Give every state the mean's coordinates in the subspace."""

    def removed(states: np.ndarray) -> np.ndarray:
        states[1:] -= (states[1:] - mean) @ subspace @ subspace.T
        return states

    return removed


def _turned(steps: np.ndarray, own: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Steps of the same lengths, in the first dimensions of another subspace."""
    turned = steps @ own @ other[:, : own.shape[1]].T
    return turned * (np.linalg.norm(steps, axis=1) / np.linalg.norm(turned, axis=1))[:, None]


def _stage(subject: Subject, stage: str) -> StageEffects:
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
    later = min(int(layer), subject.stages.layers - 1) if side == "decoder" else 0

    def effect(hook: Hook) -> Effect:
        after = before.hooked({stage: hook})
        weight, centre = (
            after.moved(before, lambda states: states.cross_attention[later:], draws, distance)
            for distance in (moved_weight, moved_centre)
        )
        return Effect(estimate(after.loss(draws) - before.loss(draws)), weight, centre)

    removals = {name: removal(subspace, states.mean(axis=0)) for name, subspace in subspaces.items()}
    total = states.var(axis=0).sum()
    return StageEffects(
        {name: geometry.variance_in(states, subspace) / total for name, subspace in subspaces.items()},
        {name: subspace.shape[1] for name, subspace in subspaces.items()},
        helix.evidence["helix_r2"],
        {name: effect(hook) for name, hook in progress(removals.items(), f"Removing at {stage}")},
        {name: effect(adding(rows)) for name, rows in progress(steps.items(), f"Moving at {stage}")},
    )


def _measure(subject: Subject) -> Interventions:
    draws, stages = subject.validation_draws, (subject.stages.encoder_output, subject.stages.mid_decoder)
    effects = {stage: attempt(_stage, subject, stage) for stage in stages}
    return Interventions(_STEPS, draws.shape[1], estimate(subject.unchanged.loss(draws)), effects)


INTERVENTIONS = Recipe(
    "interventions", Interventions, _measure, version=2, settings=("resamples", "validation_sentences")
)
