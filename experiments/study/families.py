"""Sort finished runs into families, within which only the combiner, its w and the seed differ. Only these pair."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from experiments.study.paired import Paired, paired_difference
from experiments.study.presets import PAPER_W, size_rank
from transformer.config import COMBINERS, ModelConfig, RunConfig
from transformer.training.run import Run, platform_of

_USUAL_PLATFORM = "tensorflow on a CPU"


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
        """A column of the history, by seed. A ratio that the combiner hasn't is NaN."""
        return {seed: np.array([row[column] for row in rows], float) for seed, rows in self._histories.items()}

    @cached_property
    def _histories(self) -> dict[int, list[dict[str, Any]]]:
        return {seed: run.history() for seed, run in self.runs.items()}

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
    compares_all: bool = False  # its methods may differ in their positions too

    @property
    def runs(self) -> list[Run]:
        return [run for method in self.methods for run in method.runs.values()]

    @property
    def settings(self) -> RunConfig:
        return _shared(self.runs[0].config, self.compares_all)

    @property
    def platform(self) -> str:
        return _platform(self.runs[0])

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
        if self.compares_all:
            return self.methods
        return [m for m in self.methods if m is self.add or m.model.combiner != "weighted" or m.w == PAPER_W]

    def against_add(self, method: Method, column: str = "validation_loss") -> Paired | None:
        """The paired difference at each epoch."""
        if self.add is None or method is self.add:
            return None
        return paired_difference(method.curves(column), self.add.curves(column))


def _w(method: Method) -> float:
    return method.model.w


def families(runs: Sequence[Run], compares_all: bool = False) -> list[Family]:
    """Of finished runs on one corpus, in order: the largest preset, sines, the longest trained, the most runs."""
    groups: dict[object, list[Run]] = {}
    for run in sorted(runs, key=lambda run: run.config.seed):
        groups.setdefault((_shared(run.config, compares_all), _platform(run)), []).append(run)

    def place(group: list[Run]) -> tuple[int, bool, int, int]:
        config = group[0].config
        return (
            size_rank(config.preset),
            bool(config.model.other_positions),
            -group[0].history()[-1]["step"],
            -len(group),
        )

    several = len(set(map(_platform, runs))) > 1
    return [_family(group, compares_all, several) for group in sorted(groups.values(), key=place)]


def _shared(config: RunConfig, compares_all: bool) -> RunConfig:
    """Without what may differ within a family."""
    model = replace(config.model, combiner="add", w=1)
    if compares_all:
        model = replace(model, positions="sines", without_periods=None)
    return replace(config, seed=0, model=model)


def _platform(run: Run) -> str:
    return " and ".join(sorted(set(map(platform_of, run.environments)))) or _USUAL_PLATFORM


def _family(runs: list[Run], compares_all: bool, several_platforms: bool) -> Family:
    def place(model: ModelConfig) -> tuple[str, int, str, float]:
        return model.other_positions, [*COMBINERS, model.combiner].index(model.combiner), model.combiner, model.w

    models = sorted({run.config.model for run in runs}, key=place)
    methods = [Method(model, {run.config.seed: run for run in runs if run.config.model == model}) for model in models]
    config = runs[0].config
    mixed = len({model.other_positions for model in models}) > 1
    how = "" if mixed else config.model.other_positions, config.training.precision
    unusual = [part for part in how if part not in ("", "float32")]
    if (platform := _platform(runs[0])) != _USUAL_PLATFORM or several_platforms:
        unusual.append(platform)
    return Family(
        config.preset, ", ".join([f"preset {config.preset}", runs[0].extent, *unusual]), methods, compares_all
    )
