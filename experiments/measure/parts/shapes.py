"""The shape of every average sentence, and of the paper's three in other windows (claims 5 to 7 and 17)."""

from dataclasses import dataclass

from experiments.analysis.errors import Unmeasured, attempt, known
from experiments.analysis.shape import Shape, shape
from experiments.measure.averaging import PAPER_WAYS, Way
from experiments.measure.parts.averages import AVERAGES, Average, Averages
from experiments.measure.recipe import Recipe
from experiments.measure.subject import Subject

ShapeByStage = dict[str, Shape | Unmeasured]


@dataclass(frozen=True)
class Shapes:
    whole: dict[Way, ShapeByStage]  # from position 1 to the last
    windows: dict[Way, dict[str, dict[str, Shape | Unmeasured]]]  # by way, stage, and positions, such as "3 to 79"


def shape_of(average: Average | Unmeasured, window: slice = slice(1, None)) -> Shape | Unmeasured:
    return attempt(lambda: shape(known(average).curve[window]))


def _windows(average: Average | Unmeasured) -> dict[str, Shape | Unmeasured]:
    """With [START], without two more positions, and without the last eighth and the last quarter."""
    if isinstance(average, Unmeasured):
        return {}
    count = len(average.curve)
    ends = (0, count), (3, count), (1, 7 * count // 8), (1, 3 * count // 4)
    return {f"{first} to {stop - 1}": shape_of(average, slice(first, stop)) for first, stop in ends}


def _measure(subject: Subject, averages: Averages) -> Shapes:
    return Shapes(
        {way: {stage: shape_of(average) for stage, average in stages.items()} for way, stages in averages.items()},
        {way: {stage: _windows(averages[way][stage]) for stage in subject.stages.claimed} for way in PAPER_WAYS},
    )


SHAPES = Recipe("shapes", Shapes, _measure, version=1, reads=AVERAGES)
