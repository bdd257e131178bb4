from pathlib import Path
from typing import Any

import click

from experiments.cli import _options as options
from experiments.study.presets import PAPER_W, preset_config
from experiments.study.selection import preset_corpus
from transformer import runtime
from transformer.config import COMBINERS
from transformer.data.corpus import CorpusSpec
from transformer.progress import say
from transformer.training.launch import train
from transformer.training.run import stored_fingerprints


@click.command("train")
@options.preset
@click.option(
    "--combiner",
    help=f"{', '.join(COMBINERS)}, or your own module:Class. [default: linear-add, or weighted with --w]",
)
@click.option("--w", type=float, help=f"The semantic weight of the weighted combiner. [default: {PAPER_W}]")
@click.option("--seed", type=int, default=0)
@options.epochs
@options.max_steps
@options.precision
@options.settings
@options.corpus
@options.runs
@options.device
@options.threads
def command(corpus: CorpusSpec, runs: Path, device: str, threads: int | None, **settings: Any) -> None:
    """Train one model, or go on with it, and print its folder."""
    config = preset_config(**settings)
    if settings["w"] not in (None, config.model.w):
        say(f"The combiner {config.model.combiner} has no w, so --w is left out.")
    runtime.choose(device, threads)
    prepared = preset_corpus(config.preset, corpus, stored_fingerprints(runs, [config]))
    click.echo(train(config, prepared, runs).folder)
