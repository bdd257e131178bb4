"""What a rule returns: labelled numbers, and how they add up to a verdict. `wording` makes the sentences."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from experiments.analysis.resampling import Estimate

Verdict = Literal["supported", "not supported", "inconclusive", "not measured"]
_WORST_FIRST: tuple[Verdict, ...] = ("not supported", "inconclusive", "supported")


@dataclass(frozen=True)
class Number:
    label: str
    value: float | None
    margin: float | None = 0  # half of the 95% interval; 0 for an exact value, and None if it is unknown
    style: str = ".2f"


@dataclass(frozen=True)
class Check:
    """One condition: a number against a threshold, or else an answer against the one that is wanted."""

    number: Number
    verdict: Verdict
    threshold: float | None = None
    above: bool = True
    answer: str = ""
    wanted: str = ""
    resamples: Sequence[bool] = ()  # whether each meets the condition


@dataclass(frozen=True)
class Reading:
    """One way to understand the paper's text."""

    label: str
    checks: Sequence[Check]
    decides: bool = True  # False if the text or the paper's other numbers rule it out; it is shown all the same

    @property
    def verdict(self) -> Verdict:
        return min((check.verdict for check in self.checks), key=_WORST_FIRST.index)


@dataclass(frozen=True)
class Finding:
    readings: Sequence[Reading]
    grid: Mapping[str, Sequence[Verdict]] = field(default_factory=dict)  # by what varies: "samples", "windows"...
    epochs: Mapping[str, Mapping[int, Verdict]] = field(default_factory=dict)  # by what was followed, and the epoch
    baseline: Verdict = "not measured"  # without the cause that the paper names, which is mostly without training
    controls: Sequence[Number] = ()
    interval_from: str = "resampled sentences"

    @property
    def verdict(self) -> Verdict:
        return agreed(self.readings)


def agreed(readings: Iterable[Reading]) -> Verdict:
    """The verdict of the readings that decide, if they have the same."""
    verdicts = {reading.verdict for reading in readings if reading.decides}
    return verdicts.pop() if len(verdicts) == 1 else "inconclusive"


def holds(condition: bool) -> Verdict:
    return "supported" if condition else "not supported"


def by_resample(readings: Iterable[Reading]) -> dict[str, list[Verdict]]:
    """A grid with a cell for each resample under each reading that decides."""
    rows = (zip(*(check.resamples for check in reading.checks), strict=True) for reading in readings if reading.decides)
    return {"resamples": [holds(all(cell)) for row in rows for cell in row]}


def number(label: str, found: Estimate | float, style: str = ".2f") -> Number:
    if isinstance(found, Estimate):
        return Number(label, found.value, found.margin, style)
    return Number(label, float(found), 0, style)


def above(label: str, found: Estimate | float, threshold: float, style: str = ".2f") -> Check:
    """Supported if the whole interval lies above the threshold, and not supported if none of it does."""
    return _against(label, found, threshold, style, 1)


def below(label: str, found: Estimate | float, threshold: float, style: str = ".2f") -> Check:
    return _against(label, found, threshold, style, -1)


def _against(label: str, found: Estimate | float, threshold: float, style: str, sign: int) -> Check:
    drawn = found if isinstance(found, Estimate) else Estimate(found, 0)
    lead, margin = sign * (drawn.value - threshold), drawn.margin
    verdict: Verdict = "supported" if lead > margin else "not supported" if lead <= -margin else "inconclusive"
    passes = [bool(sign * (each - threshold) > 0) for each in drawn.resamples]
    return Check(number(label, found, style), verdict, threshold, sign > 0, resamples=passes)
