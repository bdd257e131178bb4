"""Print the helix test's calibration: `python -m experiments.calibration`."""

import click
from scipy.stats import binomtest

from experiments.analysis.helix.calibration import MAX_CHANGED, MAX_MISTAKEN, MIN_FOUND, Row, calibrate, changed_share
from experiments.analysis.helix.families import FAMILIES, HELICES
from experiments.markdown import table
from transformer.progress import progress

_CURVES = 200
_SEED = 4000  # no bound was set on this seed: after changing the rule, take a new one
_COLUMNS = ("family", "helix", "inconclusive", "not a helix", "passed", "95% interval", "target", "changed")


def _cells(row: Row) -> tuple[str, ...]:
    low, high = binomtest(row.passed, row.curves).proportion_ci()
    target = f"at least {MIN_FOUND:.0%}" if row.family in HELICES else f"at most {MAX_MISTAKEN:.0%}"
    return (
        row.family,
        *map(str, (row.helix, row.inconclusive, row.not_a_helix)),
        f"{row.passed / row.curves:.1%}",
        f"{low:.1%} to {high:.1%}",
        {True: f"{target}: met", False: f"{target}: MISSED", None: "none"}[row.meets_target],
        f"{row.changed} of {row.shortened}",
    )


@click.command()
@click.option("--curves", type=click.IntRange(1), default=_CURVES, show_default=True, help="Curves in each family.")
@click.option("--seed", type=click.IntRange(0), default=_SEED, show_default=True, help="Chooses the curves.")
def main(curves: int, seed: int) -> None:
    """Print the helix test's calibration table. The exit status is 1 if a target is missed."""
    rows = [calibrate(family, curves, seed) for family in progress(FAMILIES, "Calibrating")]
    steady = changed_share(rows) <= MAX_CHANGED
    click.echo(table(_COLUMNS, [_cells(row) for row in rows]))
    click.echo(
        f"Dropping one or two positions at either end changed {changed_share(rows):.1%} of the verdicts "
        f"(at most {MAX_CHANGED:.0%}: {'met' if steady else 'MISSED'})."
    )
    if not steady or any(row.meets_target is False for row in rows):
        raise SystemExit(1)


if __name__ == "__main__":
    main()
