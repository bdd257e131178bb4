"""The parts of a run's measurements. Each module asks one question, and has a dataclass for the answer."""

from collections.abc import Collection
from typing import Any

from experiments.measure.parts.averages import AVERAGES
from experiments.measure.parts.classes import CLASSES
from experiments.measure.parts.deltas import DELTAS
from experiments.measure.parts.density import DENSITY
from experiments.measure.parts.digrams import DIGRAMS
from experiments.measure.parts.epochs import EPOCH_SHAPES, EPOCHS
from experiments.measure.parts.geometry import GEOMETRY
from experiments.measure.parts.interventions import INTERVENTIONS
from experiments.measure.parts.positions import POSITIONS
from experiments.measure.parts.prefix import PREFIX
from experiments.measure.parts.ruler import RULER
from experiments.measure.parts.samples import SAMPLES
from experiments.measure.parts.separation import SEPARATION
from experiments.measure.parts.shapes import SHAPES
from experiments.measure.parts.shifts import SHIFTS
from experiments.measure.parts.stand_ins import STAND_INS
from experiments.measure.parts.syntax import SYNTAX
from experiments.measure.parts.tsne import TSNE
from experiments.measure.parts.words import WORDS
from experiments.measure.recipe import Recipe

# In the order of measuring. A part comes after the one that it reads.
PARTS: tuple[Recipe[Any], ...] = (
    *(POSITIONS, AVERAGES, SHAPES, GEOMETRY, SAMPLES, EPOCHS, EPOCH_SHAPES),
    *(SEPARATION, SHIFTS, PREFIX, DENSITY, INTERVENTIONS, RULER, STAND_INS),
    *(WORDS, DIGRAMS, TSNE, CLASSES, DELTAS, SYNTAX),
)


def needed(names: Collection[str] | None) -> list[Recipe[Any]]:
    """The parts with these names, and those that they read. None means all."""
    wanted = [part for part in PARTS if names is None or part.name in names]
    return [part for part in PARTS if any(part in (each, each.reads) for each in wanted)]
