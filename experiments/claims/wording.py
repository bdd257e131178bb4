"""From a judgement's numbers to a claim's sentences."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from experiments.analysis.errors import Unmeasured
from experiments.claims.claim import Claim, RunResult, ShownCheck, deciding_seeds
from experiments.claims.judging import Judgement
from experiments.claims.table import EXPLORED, Statement
from experiments.claims.verdicts import Check, Finding, Number, Reading, Verdict
from experiments.study.study import MeasuredRun

_VERBS: dict[Verdict, str] = {"supported": "holds", "not supported": "fails", "inconclusive": "is undecided"}
_STAND_IN = "Only the smaller preset {preset} has these runs, so they decide nothing. {reason}"
_SEEDS = "Of the {count} seeds, it {tally}. The rest is about seed {seed}. {reason}"
_DISAGREE = "The text allows several readings, and they disagree. {readings}"
_ROBUSTNESS = {
    "agree": "{agreeing} of {cells} variations agree with the verdict ({axes}).",
    "hold": "The statement holds in {agreeing} of {cells} variations ({axes}).",
    "trivial": "It holds {baseline} too. {grid}",
}
_EPOCHS = "By epoch ({label}), it {spans}."
_RECORDED = "{run} (the parts {parts} are recorded, not measured afresh)"


def worded(statement: Statement[Any], judged: Judgement) -> Claim:
    digits = statement.label.rstrip("abcdefgh")
    head = int(digits), statement.label.removeprefix(digits) or None, statement.text, statement.source
    claim = Claim(*head, statement.section, statement.figure, judged.verdict, "")
    results = tuple(_run_result(*each) for each in judged.runs)
    if isinstance(finding := judged.finding, Unmeasured):
        return replace(claim, reason=finding.problem, runs=results)
    checks, cells = _shown_checks(finding), sum(axis.cells for axis in judged.grid.values())
    return replace(
        claim,
        reason=_reason(finding, judged, results),
        robustness=judged.robustness,
        agreement=sum(axis.agreeing for axis in judged.grid.values()) / cells,
        grid=judged.grid,
        robustness_reason=_robustness(statement, judged),
        statistic=checks[0].statistic,
        value=checks[0].value,
        interval=checks[0].interval,
        interval_from=finding.interval_from,
        control=_control(finding),
        run=_source(judged),
        stand_in=judged.stand_in,
        checks=checks,
        runs=results,
    )


def shown(number: Number) -> str:
    """With up to two more digits, if the margin would otherwise read as zero."""
    if number.value is None:
        return "none"
    if not number.margin:
        return _signed(number.value, number.style)
    sign, rest = number.style.split(".")
    styles = [f".{int(rest[:-1]) + more}{rest[-1]}" for more in range(3)]
    fine = next((each for each in styles if f"{number.margin:{each}}".strip("0.%")), styles[0])
    return f"{_signed(number.value, sign + fine)} ± {number.margin:{fine}}"


def spans(numbers: Iterable[int]) -> str:
    """Such as "5 to 15, 18"."""
    groups = [[n for _, n in group] for _, group in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    return ", ".join(f"{group[0]} to {group[-1]}" if len(group) > 1 else str(group[0]) for group in groups)


def _signed(value: float, style: str) -> str:
    return f"{value:{style}}".replace("-", "−")


def _shown_checks(finding: Finding) -> tuple[ShownCheck, ...]:
    return tuple(_shown_check(check, reading) for reading in finding.readings for check in reading.checks)


def _shown_check(check: Check, reading: Reading) -> ShownCheck:
    number, text, needs = check.number, shown(check.number), check.wanted
    if check.answer:
        text, needs = f"{text}, “{check.answer}”", f"“{check.wanted}”"
    if check.threshold is not None:
        threshold = _signed(check.threshold, number.style.lstrip("+")) if check.threshold else "0"
        needs = f"{'above' if check.above else 'below'} {threshold}"
    interval = None
    if number.value is not None and number.margin:
        interval = number.value - number.margin, number.value + number.margin
    rest = check.verdict, check.threshold, reading.label, reading.decides
    return ShownCheck(number.label, number.value, interval, text, needs, *rest)


def _run_result(measured: MeasuredRun, finding: Finding | Unmeasured) -> RunResult:
    run, explored = measured.run, measured.measurements.weights_digest == EXPLORED
    head = run.name, measured.label, run.config.seed, explored
    if isinstance(finding, Unmeasured):
        return RunResult(*head, "not measured", ())
    return RunResult(*head, finding.verdict, _shown_checks(finding))


def _reason(finding: Finding, judged: Judgement, results: Sequence[RunResult]) -> str:
    deciding = [reading for reading in finding.readings if reading.decides]
    reason = " ".join(map(_reading, deciding))
    if {"supported", "not supported"} <= {reading.verdict for reading in deciding}:
        reason = _DISAGREE.format(readings=reason)
    if judged.family and judged.stand_in:
        return _STAND_IN.format(preset=judged.family.preset, reason=reason)
    seeds = deciding_seeds(results)
    if len(seeds) < 2:
        return reason
    verdicts = [each.verdict for each in seeds]
    tally = ", and ".join(f"{verb} on {verdicts.count(v)}" for v, verb in _VERBS.items() if v in verdicts)
    return _SEEDS.format(count=len(seeds), tally=tally, seed=seeds[0].seed, reason=reason)


def _reading(reading: Reading) -> str:
    checks = [_shown_check(check, reading) for check in reading.checks if check.verdict == reading.verdict]
    numbers = "; ".join(f"{check.statistic} {check.shown}, needs {check.needs}" for check in checks)
    where = f" for “{reading.label}”" if reading.label else ""
    return f"It {_VERBS[reading.verdict]}{where} ({numbers})."


def _robustness(statement: Statement[Any], judged: Judgement) -> str:
    grid = _ROBUSTNESS["hold" if judged.verdict == "inconclusive" else "agree"].format(
        agreeing=sum(axis.agreeing for axis in judged.grid.values()),
        cells=sum(axis.cells for axis in judged.grid.values()),
        axes=", ".join(f"{name} {axis.agreeing} of {axis.cells}" for name, axis in judged.grid.items()),
    )
    if judged.robustness == "trivial":
        return _ROBUSTNESS["trivial"].format(baseline=statement.baseline, grid=grid)
    return grid


def _control(finding: Finding) -> str:
    numbers = "; ".join(f"{number.label}: {shown(number)}" for number in finding.controls)
    sentences = [f"{numbers[0].upper()}{numbers[1:]}."] if numbers else []
    return " ".join([*sentences, *(_epochs(label, followed) for label, followed in finding.epochs.items())])


def _epochs(label: str, followed: Mapping[int, Verdict]) -> str:
    by_verdict = {verb: spans(e for e, found in followed.items() if found == v) for v, verb in _VERBS.items()}
    listed = ", and ".join(f"{verb} at {epochs}" for verb, epochs in by_verdict.items() if epochs)
    return _EPOCHS.format(label=label, spans=listed or "was not measured")


def _source(judged: Judgement) -> str:
    if judged.family:
        return judged.family.description
    measurements = next(each.measurements for each, finding in judged.runs if finding is judged.finding)
    if recorded := ", ".join(name for name, part in measurements.parts.items() if part.recorded):
        return _RECORDED.format(run=measurements.description, parts=recorded)
    return measurements.description
