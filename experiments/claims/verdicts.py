"""What a claim's rule is made of, and how its checks add up to a verdict."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from experiments.analysis.errors import TooLittleData
from experiments.measurements import Measurements

Verdict = Literal["supported", "not supported", "inconclusive", "not measured"]


@dataclass(frozen=True)
class Check:
    """One condition of a claim."""

    statistic: str
    value: float | None
    interval: tuple[float, float] | None  # 95%
    shown: str  # the value and its interval, as text
    needs: str
    verdict: Verdict


@dataclass(frozen=True)
class Finding:
    checks: Sequence[Check]  # the first has the claim's main number
    control: str
    interval_from: str = "resampled sentences"
    run: str = ""  # if it isn't the measured one

    @property
    def verdict(self) -> Verdict:
        """A claim fails with any of its checks, and is supported only by all of them."""
        worst_first: tuple[Verdict, ...] = ("not supported", "inconclusive", "supported")
        return min((check.verdict for check in self.checks), key=worst_first.index)


def above(statistic: str, found: Mapping[str, Any], threshold: float, style: str = ".2f") -> Check:
    """Supported if the whole interval lies above the threshold, and not supported if none of it does.

    `found` has a value and a margin. The margin is 0 for an exact value, and None if it is unknown.
    """
    return _check(statistic, found, threshold, style, 1)


def below(statistic: str, found: Mapping[str, Any], threshold: float, style: str = ".2f") -> Check:
    return _check(statistic, found, threshold, style, -1)


def exact(value: float) -> dict[str, float]:
    return {"value": value, "margin": 0}


def _check(statistic: str, found: Mapping[str, Any], threshold: float, style: str, sign: int) -> Check:
    value, margin = found["value"], found["margin"]
    lead = sign * (value - threshold)
    verdict: Verdict = "inconclusive"
    if margin is not None and lead > margin:
        verdict = "supported"
    elif margin is not None and lead <= -margin:
        verdict = "not supported"
    interval = (value - margin, value + margin) if margin else None
    needs = f"{'above' if sign > 0 else 'below'} {_signed(threshold, style.lstrip('+')) if threshold else 0}"
    return Check(statistic, value, interval, with_margin(value, margin, style), needs, verdict)


def with_margin(value: float, margin: float | None, style: str = ".2f") -> str:
    """With up to two more digits, if the margin would otherwise read as zero."""
    if not margin:
        return _signed(value, style)
    sign, rest = style.split(".")
    styles = [f".{int(rest[:-1]) + more}{rest[-1]}" for more in range(3)]
    fine = next((each for each in styles if f"{margin:{each}}".strip("0.%")), styles[0])
    return f"{_signed(value, sign + fine)} ± {margin:{fine}}"


def _signed(value: float, style: str) -> str:
    return f"{value:{style}}".replace("-", "−")


def values(measured: Measurements, part: str, *keys: str) -> Any:
    """What is stored under these keys. If it is missing, the error says why, and the claim is not measured."""
    if part not in measured:
        raise TooLittleData(f"The measurements have no part '{part}'. Run `helix measure` on the run.")
    found = measured[part]
    for key in keys:
        if "problem" not in found:
            found = found[key]
    if isinstance(found, dict) and "problem" in found:
        raise TooLittleData(found["problem"])
    return found
