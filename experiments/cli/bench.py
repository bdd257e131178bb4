import os

import click

from experiments.cli import _options as options
from experiments.study.presets import preset_config
from experiments.study.selection import preset_corpus
from transformer import runtime
from transformer.data.corpus import CorpusSpec


@click.command("bench")
@options.preset
@options.corpus
@click.option("--only", type=click.Choice(["training", "decoding"]))
@click.option("--rounds", type=click.IntRange(1, 1000), default=6, help="Turns that each side takes at training.")
@click.option("--steps", type=click.IntRange(1, 1000), default=3, help="Training steps in a turn.")
@options.device
@options.threads
def command(
    preset: str, corpus: CorpusSpec, only: str | None, rounds: int, steps: int, device: str, threads: int | None
) -> None:
    """Time training and decoding beside the tutorial's way."""
    from experiments.bench import tables
    from experiments.bench.decoding import time_decoding
    from experiments.bench.training import time_training

    config = preset_config(preset, "add")
    runtime.choose(device, threads)
    prepared = preset_corpus(preset, corpus)
    click.echo(
        f"Preset {preset} on {prepared.name}, float32, {threads or runtime.cores()} threads, "
        f"TF_ENABLE_ONEDNN_OPTS={os.environ.get('TF_ENABLE_ONEDNN_OPTS', '1')} on both sides."
    )
    if only != "decoding":
        click.echo(tables.training(time_training(config, prepared, rounds, steps)))
    if only != "training":
        click.echo(tables.decoding(time_decoding(config, prepared)))
