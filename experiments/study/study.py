"""A study: finished runs on one corpus, each perhaps with its measurements. Judging and drawing take one."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from experiments.measurements import Measurements
from experiments.study.families import Family, Method, families
from experiments.study.presets import size_rank
from experiments.study.variants import Variants, variants
from transformer.training.run import Run


@dataclass(frozen=True)
class MeasuredRun:
    run: Run
    measurements: Measurements
    method: Method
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
        return variants(self.families, self.measurements)

    @cached_property
    def lead_family(self) -> Family:
        return next(family for family in self.families if self.lead in family.runs)

    @cached_property
    def peers(self) -> list[Family]:
        """The lead's family, and those of its settings on other backends and devices. Geometry needs no pairing."""
        own = self.lead_family
        return [own, *(each for each in self.families if each is not own and each.settings == own.settings)]

    @property
    def examined(self) -> list[Run]:
        """The runs whose geometry is set side by side: the lead, its other seeds, and Figure 5b's other combiners."""
        own = self.lead.config.model
        models = list(dict.fromkeys([own, *(method.model for family in self.peers for method in family.compared)]))
        runs = [run for family in self.peers for run in family.runs if run.config.model in models]
        runs.sort(key=lambda run: (models.index(run.config.model), run.config.seed))
        return [self.lead, *(run for run in runs if run.name != self.lead.name)]

    @cached_property
    def measured(self) -> list[MeasuredRun]:
        """The runs of the lead's settings that have measurements, the examined ones first."""
        found = {
            run.name: MeasuredRun(run, self.measurements[run.name], method, family.label(method))
            for family in self.peers
            for method in family.methods
            for run in method.runs.values()
            if run.name in self.measurements
        }
        return list(({run.name: found[run.name] for run in self.examined if run.name in found} | found).values())

    def decides(self, run: Run) -> bool:
        """Whether a measured run counts towards the verdicts on the model: it is the lead, or another seed of it."""
        return run.config.model == self.lead.config.model

    @property
    def lead_measurements(self) -> Measurements | None:
        return self.measurements.get(self.lead.name)


def rank(run: Run) -> tuple[int, bool, bool, int, int]:
    """Largest preset, sines, linear-add, longest trained, lowest seed. No run is picked for its results."""
    config = run.config
    unlike_the_paper = bool(config.model.other_positions), config.model.combiner != "linear-add"
    return size_rank(config.preset), *unlike_the_paper, -run.history()[-1]["step"], config.seed
