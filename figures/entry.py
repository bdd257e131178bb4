"""The kinds of line in the table of figures. They differ in what the figure's function is given."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from experiments.claims import Claim
from experiments.measure.recipe import Recipe
from experiments.measurements import Measurements
from experiments.study.study import Study
from figures.style import Plate

Claims = Mapping[str, Claim]  # by label
_Function = TypeVar("_Function")


@dataclass(frozen=True)
class _Entry(Generic[_Function]):
    stem: str  # of its files
    section: str
    title: str
    function: _Function
    recipes: tuple[Recipe[Any], ...]  # the parts of the measurements that it reads, itself or through its claims
    paper_says: str
    optional: bool = False  # without its data it is left out, unless it is asked for by name

    @property
    def parts(self) -> tuple[str, ...]:
        return tuple(recipe.name for recipe in self.recipes)

    @property
    def every_run(self) -> bool:
        """Whether it shows the measurements of the other examined runs too."""
        return isinstance(self, OfStudy) and bool(self.recipes)


class Schematic(_Entry[Callable[[], Plate]]):
    """A drawing that holds no measurement."""


class OfRun(_Entry[Callable[[Measurements], Plate]]):
    """Drawn from the measurements of the study's leading run."""


class OfStudy(_Entry[Callable[[Study, Claims], Plate]]):
    """Drawn from the histories or the measurements of many runs."""


class OfVariants(OfStudy):
    """Drawn from the runs that give position in other ways, and from their control."""


Entry = Schematic | OfRun | OfStudy
