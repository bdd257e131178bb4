"""Sort finished runs into families, within which only the combiner, its w and the seed differ."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from experiments.study.paired import Paired, paired_difference
from experiments.study.presets import PAPER_W
from transformer.config import COMBINERS, ModelConfig
from transformer.training.run import Run


@dataclass(frozen=True)
class Method:
    """One combiner at one w, and its run for each seed."""

    model: ModelConfig
    runs: dict[int, Run]

    @property
    def w(self) -> float | None:
        """Its place in the sweep, where direct addition is w = 1. None for other combiners."""
        return self.model.w if self.model.combiner in ("add", "weighted") else None

    def curves(self, column: str) -> dict[int, np.ndarray]:
        """A column of the history, by seed."""
        return {seed: np.array([row[column] for row in run.history()]) for seed, run in sorted(self.runs.items())}

    def finals(self, column: str) -> dict[int, float]:
        return {seed: float(curve[-1]) for seed, curve in self.curves(column).items()}


def shared_seeds(methods: Sequence[Method]) -> set[int]:
    return set.intersection(*(set(method.runs) for method in methods))


def mean_finals(methods: Sequence[Method], column: str) -> list[float]:
    """Each method's mean over the seeds that all share, so that they compare. If there is none, over its own."""
    shared, finals = shared_seeds(methods), (method.finals(column) for method in methods)
    return [float(np.mean([by_seed[seed] for seed in sorted(shared or by_seed)])) for by_seed in finals]


@dataclass(frozen=True)
class Family:
    preset: str
    description: str
    methods: list[Method]

    def find(self, combiner: str, w: float = 1) -> Method | None:
        return next((m for m in self.methods if (m.model.combiner, m.model.w) == (combiner, w)), None)

    def label(self, method: Method) -> str:
        """With its module, if a user's class has the name of another."""
        name, combiner = method.model.method, method.model.combiner
        shared = sum(other.model.method == name for other in self.methods) > 1
        return f"{name} ({combiner})" if shared and ":" in combiner else name

    @property
    def add(self) -> Method | None:
        return self.find("add") or self.find("weighted", 1)

    @property
    def sweep(self) -> list[Method]:
        """The methods of Figure 5a, by w."""
        return sorted((m for m in self.methods if m.w is not None and (m.w != 1 or m is self.add)), key=_w)

    @property
    def compared(self) -> list[Method]:
        """The methods of Figure 5b: every combiner, and weighted at the paper's w."""
        return [m for m in self.methods if m is self.add or m.model.combiner != "weighted" or m.w == PAPER_W]

    def against_add(self, method: Method) -> Paired | None:
        """The paired difference in validation loss at each epoch."""
        if self.add is None or method is self.add:
            return None
        return paired_difference(method.curves("validation_loss"), self.add.curves("validation_loss"))


def _w(method: Method) -> float:
    return method.model.w


def families(runs: Sequence[Run]) -> list[Family]:
    """Those with the most runs first."""
    groups: dict[object, list[Run]] = {}
    for run in runs:
        if run.finished:
            shared = replace(run.config, seed=0, model=replace(run.config.model, combiner="add", w=1))
            groups.setdefault((shared, run.fingerprint), []).append(run)
    return [_family(group) for group in sorted(groups.values(), key=len, reverse=True)]


def _family(runs: list[Run]) -> Family:
    order = list(dict.fromkeys(["add", "weighted", "linear-add", *COMBINERS]))

    def place(model: ModelConfig) -> tuple[int, str, float]:
        return [*order, model.combiner].index(model.combiner), model.combiner, model.w

    models = sorted({run.config.model for run in runs}, key=place)
    methods = [Method(model, {run.config.seed: run for run in runs if run.config.model == model}) for model in models]
    config = runs[0].config
    description = f"preset {config.preset}, {runs[0].extent}"
    if config.training.precision != "float32":
        description += f", {config.training.precision}"
    return Family(config.preset, description, methods)
