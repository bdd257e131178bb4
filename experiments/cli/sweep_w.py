from functools import partial
from typing import Any

import click

from experiments.cli._options import Numbers
from experiments.cli._sweeping import shared_options, train_and_draw
from experiments.study.sweeps import W_GRID, sweep_configs


@click.command("sweep-w")
@click.option(
    "--w", type=Numbers(float, "0.1,0.3,1"), default=",".join(f"{w:g}" for w in W_GRID), help="The semantic weights."
)
@shared_options
def command(w: list[float], **others: Any) -> None:
    """Train a model for each semantic weight, and draw Figure 5a."""
    train_and_draw(["5a"], partial(sweep_configs, w), **others)
