"""Runs of Linear & Add that differ from a control only in how position is given, or in where sentences are cut."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace

from experiments.study.families import Family, Method
from experiments.study.presets import base_preset, is_toy
from transformer.config import ModelConfig
from transformer.training.run import Run

_COMBINER = "linear-add"
_USUAL = ModelConfig()


@dataclass(frozen=True)
class Variants:
    family: Family  # the control's
    control: Method
    others: list[Method]

    @property
    def runs(self) -> list[Run]:
        return [run for method in (self.control, *self.others) for run in method.runs.values()]


def variants(families: Sequence[Family], measured: Container[str]) -> Variants | None:
    """Those of the first family that has any. If none has, the last measured control that isn't a toy, alone."""
    methods = [(family, method) for family in families if (method := family.find(_COMBINER))]
    alone = None
    for family, control in methods:
        if control.model != _as_usual(control.model):
            continue
        if others := [method for other, method in methods if other is not family and _alike(other, family)]:
            return Variants(family, control, others)
        if not is_toy(family.preset) and any(run.name in measured for run in control.runs.values()):
            alone = Variants(family, control, [])
    return alone


def label(model: ModelConfig) -> str:
    cut = f"cut at {model.max_length} tokens" if model.max_length != _USUAL.max_length else ""
    return ", ".join(filter(None, (model.other_positions or "sines", cut)))


def _as_usual(model: ModelConfig) -> ModelConfig:
    return replace(
        model, combiner=_COMBINER, w=1, positions=_USUAL.positions, without_periods=None, max_length=_USUAL.max_length
    )


def _alike(*families: Family) -> bool:
    firsts = ((family.runs[0].config, family.platform) for family in families)
    return len({(base_preset(c.preset), _as_usual(c.model), c.training, platform) for c, platform in firsts}) == 1
