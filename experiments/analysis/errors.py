"""How an analysis says that it has no result: by an error while it runs, and by a type once it is stored."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ParamSpec, TypeVar

from transformer.errors import HelixError

_P = ParamSpec("_P")
_T = TypeVar("_T")


class TooLittleData(HelixError):
    """An analysis has too little to work on. Measuring keeps the message, and the figure shows it."""


@dataclass(frozen=True)
class Unmeasured:
    """Stands in place of a result that couldn't be measured."""

    problem: str


def attempt(analyse: Callable[_P, _T], *arguments: _P.args, **options: _P.kwargs) -> _T | Unmeasured:
    try:
        return analyse(*arguments, **options)
    except TooLittleData as error:
        return Unmeasured(str(error))


def known(result: _T | Unmeasured) -> _T:
    """The reverse of `attempt`."""
    if isinstance(result, Unmeasured):
        raise TooLittleData(result.problem)
    return result
