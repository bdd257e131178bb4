"""A study: finished runs on one corpus, each perhaps with its measurements. Judging and drawing take one."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from experiments.measurements import Measurements
from experiments.study.families import Family, families
from experiments.study.presets import size_rank
from experiments.study.variants import Variants, variants
from transformer.training.run import Run


@dataclass(frozen=True)
class MeasuredRun:
    run: Run
    measurements: Measurements
    label: str  # of its combiner and w

    @property
    def title(self) -> str:
        return f"{self.label}, seed {self.run.config.seed}"


@dataclass(frozen=True)
class Study:
    lead: Run  # the one that the paper's figures show
    runs: Sequence[Run]  # all of them
    measurements: Mapping[str, Measurements] = field(default_factory=dict)  # by the run's name
    compares_all: bool = False  # runs pair across positions, and Figure 5b has every w

    @classmethod
    def of(cls, runs: Iterable[Run], lead: Run | None = None) -> "Study":
        """Those of the finished runs that share the lead's corpus. By default the lead is the first by `rank`."""
        finished = [run for run in runs if run.finished]
        first = lead or min(finished, key=rank)
        return cls(first, [run for run in finished if run.fingerprint == first.fingerprint])

    @cached_property
    def families(self) -> list[Family]:
        """The largest preset first, and then the longest trained, and the one with the most runs."""
        return families(self.runs, self.compares_all)

    @cached_property
    def variants(self) -> Variants | None:
        return variants(self.families)

    @cached_property
    def lead_family(self) -> Family:
        return next(family for family in self.families if self.lead in family.runs)

    @property
    def examined(self) -> list[Run]:
        """The runs whose geometry is set side by side: the lead, its other seeds, and Figure 5b's other combiners."""
        compared = [run for method in self.lead_family.compared for run in method.runs.values()]
        seeds = [run for run in self.lead_family.runs if run.config.model == self.lead.config.model]
        return list({run.name: run for run in (self.lead, *seeds, *compared)}.values())

    @cached_property
    def measured(self) -> list[MeasuredRun]:
        """The runs of the lead's family that have measurements, the examined ones first."""
        labels = {run.name: self.lead_family.label(m) for m in self.lead_family.methods for run in m.runs.values()}
        runs = {run.name: run for run in (*self.examined, *self.lead_family.runs) if run.name in self.measurements}
        return [MeasuredRun(run, self.measurements[name], labels[name]) for name, run in runs.items()]

    @property
    def lead_measurements(self) -> Measurements | None:
        return self.measurements.get(self.lead.name)


def rank(run: Run) -> tuple[int, bool, bool, int, int]:
    """Largest preset, sines, linear-add, longest trained, lowest seed. No run is picked for its results."""
    config = run.config
    unlike_the_paper = bool(config.model.other_positions), config.model.combiner != "linear-add"
    return size_rank(config.preset), *unlike_the_paper, -run.history()[-1]["step"], config.seed
