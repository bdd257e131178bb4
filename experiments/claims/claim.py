"""A judged claim, with its numbers and its words: an entry of claims.json. docs/claims.md describes the fields."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from experiments.claims.judging import Axis, Robustness
from experiments.claims.verdicts import Verdict


@dataclass(frozen=True)
class ShownCheck:
    statistic: str
    value: float | None
    interval: tuple[float, float] | None  # 95%
    shown: str  # the value and its interval, as text
    needs: str
    verdict: Verdict
    threshold: float | None
    reading: str  # empty if the text has only one
    decides: bool


@dataclass(frozen=True)
class RunResult:
    run: str
    method: str
    seed: int
    explored: bool  # the rules were made on this run, so it can't confirm them
    verdict: Verdict
    checks: tuple[ShownCheck, ...]


def deciding_seeds(results: Sequence[RunResult]) -> list[RunResult]:
    """The results behind a claim's verdict. They come first, before those of the other combiners."""
    return [each for each in results if each.method == results[0].method and each.checks]


@dataclass(frozen=True)
class Claim:
    number: int
    part: str | None
    claim: str
    source: Literal["paper", "ours"]
    section: str
    figure: str  # the stem of its files
    verdict: Verdict
    reason: str
    robustness: Robustness | None = None
    agreement: float | None = None  # the share of the grid's cells
    grid: Mapping[str, Axis] = field(default_factory=dict)
    robustness_reason: str | None = None
    statistic: str | None = None  # this and the next two are the first check's
    value: float | None = None
    interval: tuple[float, float] | None = None
    interval_from: str | None = None
    control: str | None = None
    run: str | None = None
    stand_in: bool = False  # only a smaller preset than the study's has the runs
    checks: tuple[ShownCheck, ...] = ()
    runs: tuple[RunResult, ...] = ()

    @property
    def label(self) -> str:
        """Such as 12b."""
        return f"{self.number}{self.part or ''}"

    @property
    def standing(self) -> str:
        """The second answer in a few words, such as "robust (99%)"."""
        if self.stand_in:
            return "smaller model only"
        if self.agreement is None:
            return ""
        template = "{} (holds in {:.0%})" if self.verdict == "inconclusive" else "{} ({:.0%})"
        return template.format(self.robustness, self.agreement)
