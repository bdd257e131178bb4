"""A family's methods in a table: each one's last validation loss over the seeds, and its difference from a control."""

from experiments.study.families import Family, Method
from experiments.study.paired import Paired, paired_difference

_HEAD = "method", "seeds", "mean validation loss"
_NOTE = "± is Student's 95% interval, which needs two seeds. A difference is between runs of the same seed."


def summary(family: Family) -> str:
    """The control is add, or else the first method."""
    control = family.add or family.methods[0]
    rows = [(*_HEAD, f"difference from {family.label(control)}")]
    for method in family.methods:
        mean = paired_difference(_finals(method), dict.fromkeys(method.runs, 0.0))
        difference = None if method is control else paired_difference(_finals(method), _finals(control))
        rows.append((family.label(method), str(len(method.runs)), _cell(mean, ".4f"), _cell(difference, "+.4f")))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    return "\n".join([family.description, *lines, _NOTE])


def _finals(method: Method) -> dict[int, float]:
    return method.finals("validation_loss")


def _cell(found: Paired | None, style: str) -> str:
    if found is None:
        return ""
    return f"{found.mean:{style}}" if found.margin is None else f"{found.mean:{style}} ± {found.margin:.4f}"
