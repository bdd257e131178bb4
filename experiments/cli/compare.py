from functools import partial
from typing import Any

import click

from experiments.cli._sweeping import shared_options, train_and_draw
from experiments.study.sweeps import comparison_configs


@click.command("compare")
@click.option("--combiner", multiple=True, help="One more to compare: linear, or your own module:Class. Repeatable.")
@shared_options
def command(combiner: tuple[str, ...], **others: Any) -> None:
    """Train add, weighted and linear-add, and draw Figure 5b."""
    train_and_draw("5b", partial(comparison_configs, combiner), **others)
