from functools import partial
from typing import Any

import click

from experiments.cli._sweeping import shared_options, train_and_draw
from experiments.study.sweeps import COMPARED, comparison_configs


@click.command("compare")
@click.option("--method", multiple=True, help="Compare only those named: add, weighted,w=2, add,positions=alibi...")
@click.option("--combiner", multiple=True, help="One more to compare: linear, or your own module:Class. Repeatable.")
@click.option("--geometry", is_flag=True, help="Measure the runs too, and draw their curves side by side, by layer.")
@shared_options
def command(method: tuple[str, ...], combiner: tuple[str, ...], geometry: bool, **others: Any) -> None:
    """Train add, weighted and linear-add, or the methods named, and draw Figure 5b."""
    figures = ["5b", "geometry", "side_by_side"] if geometry else ["5b"]
    train_and_draw(figures, partial(comparison_configs, [*(method or COMPARED), *combiner]), **others)
