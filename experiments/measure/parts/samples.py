"""How the paper's three curves change with the random sample, and without training (claims 5 to 7 and 17)."""

from dataclasses import dataclass

from experiments.analysis.decomposition import average_sentence
from experiments.analysis.errors import Unmeasured, attempt
from experiments.analysis.geometry import arch_score
from experiments.analysis.pca import curve_pca
from experiments.analysis.resampling import Estimate, estimate
from experiments.analysis.shape import shape
from experiments.measure.averaging import PAPER_WAYS, Way
from experiments.measure.parts.shapes import ShapeByStage
from experiments.measure.recipe import Recipe
from experiments.measure.subject import Subject
from transformer.progress import progress


@dataclass(frozen=True)
class Intervals:
    top_three: Estimate
    arch: Estimate


@dataclass(frozen=True)
class Samples:
    intervals: dict[Way, dict[str, Intervals | Unmeasured]]  # by way and stage
    others: dict[str, ShapeByStage]  # the real tokens of further samples, by their number from 1
    untrained: dict[Way, ShapeByStage]


def _intervals(subject: Subject, way: Way, stage: str) -> Intervals:
    found = [curve_pca(curve[1:]) for curve in subject.curves(stage, way)]
    return Intervals(estimate([f.top_three for f in found]), estimate([arch_score(f.scores[:, :2]) for f in found]))


def _other(subject: Subject, number: int) -> ShapeByStage:
    size = subject.settings.sentences
    return {
        stage: attempt(shape, average_sentence(states, tokens.positions, tokens.sentences).curve[1:])
        for tokens in subject.read(subject.model, subject.shuffled[number * size : (number + 1) * size]).values()
        for stage, states in tokens.states.items()
        if stage in subject.stages.claimed
    }


def _untrained(subject: Subject, way: Way) -> ShapeByStage:
    return {
        stage: attempt(shape, subject.untrained.averaged(way, stage.partition(".")[0])[stage].sentence.curve[1:])
        for stage in subject.stages.claimed
    }


def _measure(subject: Subject) -> Samples:
    others = min(subject.settings.samples, len(subject.shuffled) // subject.settings.sentences - 1)
    return Samples(
        {way: {at: attempt(_intervals, subject, way, at) for at in subject.stages.claimed} for way in PAPER_WAYS},
        {str(number): _other(subject, number) for number in progress(range(1, others + 1), "Further samples")},
        {way: _untrained(subject, way) for way in PAPER_WAYS},
    )


SAMPLES = Recipe("samples", Samples, _measure, version=1, settings=("resamples", "samples"))
