"""Claim 16: Linear & Add against the linear layer alone."""

from typing import Any

from matplotlib.figure import FigureBase

from experiments.analysis.errors import TooLittleData
from experiments.study.families import Family
from experiments.study.study import Study
from figures.entry import Claims
from figures.panels import histories
from figures.style import Plate


def adding_back(study: Study, _: Claims) -> Plate:
    def gaps(family: Family) -> list[histories.Difference]:
        ours = family.find("linear-add")
        return histories.differences(
            family, [(ours, family.find("linear"), histories.look(study, ours))] if ours else []
        )

    def draw(part: FigureBase, family: Family) -> tuple[dict[str, Any], str]:
        return histories.difference_row(part, gaps(family)), histories.last_differences(gaps(family))

    if not (family := next(filter(gaps, study.families), None)):
        raise TooLittleData("It needs finished runs of linear-add and linear on the same seeds. Use `helix train`.")
    [gap] = gaps(family)
    shown = [(family, [gap.method, gap.control], histories.row_height(3))]
    return histories.plate("Does adding position back help? (claim 16)", histories.NOTE, shown, draw)
