"""Apply a claim's rule to a study, and answer two questions: does it reproduce, and is that robust?"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from experiments.analysis.errors import Unmeasured, attempt
from experiments.claims.table import EXPLORED, OfModel, OfTraining, Statement
from experiments.claims.verdicts import Finding, Verdict
from experiments.study.families import Family
from experiments.study.presets import size_rank
from experiments.study.study import MeasuredRun, Study

Robustness = Literal["robust", "frail", "trivial"]
ROBUST = 0.8  # of the cells must agree, along each axis of the grid


@dataclass(frozen=True)
class Axis:
    cells: int
    agreeing: int  # with the verdict; if that is inconclusive, with the statement


@dataclass(frozen=True)
class Judgement:
    finding: Finding | Unmeasured  # the family's, or the leading run's
    verdict: Verdict = "not measured"
    robustness: Robustness | None = None
    grid: Mapping[str, Axis] = field(default_factory=dict)
    family: Family | None = None  # for a claim about training, or the control of variants
    stand_in: bool = False  # the family is of a smaller preset than the study's
    runs: Sequence[tuple[MeasuredRun, Finding | Unmeasured]] = ()  # for a claim about a model


def judgement(statement: Statement[Any], study: Study) -> Judgement:
    if isinstance(statement, OfTraining):
        return _of_training(statement, study)
    return _of_model(statement, study) if isinstance(statement, OfModel) else _of_variants(statement, study)


def _of_variants(statement: Statement[Study], study: Study) -> Judgement:
    if isinstance(finding := attempt(statement.rule, study), Unmeasured):
        return Judgement(finding)
    assert study.variants
    grid = _grid([finding], finding.verdict)
    robustness = _robustness([finding], finding.verdict, grid)
    return Judgement(finding, finding.verdict, robustness, grid, study.variants.family)


def _of_training(statement: OfTraining, study: Study) -> Judgement:
    """On the first family that has the runs. A smaller model than the study's is shown, and decides nothing."""
    findings = [attempt(statement.rule, family) for family in study.families]
    for family, finding in zip(study.families, findings, strict=True):
        if isinstance(finding, Finding):
            stand_in = size_rank(family.preset) > size_rank(study.lead.config.preset)
            verdict = "inconclusive" if stand_in else finding.verdict
            grid = _grid([finding], verdict)
            return Judgement(finding, verdict, _robustness([finding], verdict, grid), grid, family, stand_in)
    return Judgement(findings[0])


def _of_model(statement: OfModel, study: Study) -> Judgement:
    """The seeds of the leading run's combiner decide, by majority. The other combiners are shown beside them.

    The rules were made on the explored run, so if there are other seeds, a majority of those has to agree too.
    """
    runs = [(each, attempt(statement.rule, each.measurements)) for each in study.measured]
    own = [(each.measurements, found) for each, found in runs if study.decides(each.run)]
    if not (findings := [found for _, found in own if isinstance(found, Finding)]):
        return Judgement(own[0][1] if own else Unmeasured("No run was measured. Run `helix measure`."), runs=runs)
    verdicts = [finding.verdict for finding in findings]
    fresh = [found.verdict for each, found in own if isinstance(found, Finding) and each.weights_digest != EXPLORED]
    verdict = _majority(verdicts) if _majority(verdicts) == _majority(fresh or verdicts) else "inconclusive"
    grid = _grid(findings, verdict, verdicts)
    return Judgement(findings[0], verdict, _robustness(findings, verdict, grid), grid, runs=runs)


def _majority(verdicts: Sequence[Verdict]) -> Verdict:
    [(verdict, count)] = Counter(verdicts).most_common(1)
    return verdict if count > len(verdicts) / 2 else "inconclusive"


def _grid(findings: Iterable[Finding], verdict: Verdict, seeds: Sequence[Verdict] = ()) -> dict[str, Axis]:
    """The seeds' cells together. Of the epochs, the second half of training counts."""
    cells: dict[str, list[Verdict]] = defaultdict(list, seeds=list(seeds))
    for finding in findings:
        for axis, found in finding.grid.items():
            cells[axis] += found
        for followed in finding.epochs.values():
            cells["epochs"] += (cell for epoch, cell in followed.items() if epoch > max(followed) / 2)
    wanted = "supported" if verdict == "inconclusive" else verdict
    counts = {axis: (len(found) - found.count("not measured"), found.count(wanted)) for axis, found in cells.items()}
    return {axis: Axis(*numbers) for axis, numbers in counts.items() if numbers[0]}


def _robustness(findings: Sequence[Finding], verdict: Verdict, grid: Mapping[str, Axis]) -> Robustness:
    if verdict == _majority([finding.baseline for finding in findings]) == "supported":
        return "trivial"
    steady = all(axis.agreeing >= ROBUST * axis.cells for axis in grid.values())
    return "robust" if steady and verdict != "inconclusive" else "frail"
