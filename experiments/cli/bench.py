import os

import click

from experiments.cli import _options as options
from experiments.study.presets import preset_config
from experiments.study.selection import preset_corpus
from transformer import runtime
from transformer.config import PRECISIONS
from transformer.data.corpus import CorpusSpec
from transformer.errors import HelixError
from transformer.progress import counted


@click.command("bench")
@options.preset
@options.corpus
@click.option("--only", type=click.Choice(["training", "host", "decoding"]))
@click.option(
    "--precision",
    "precisions",
    type=click.Choice(PRECISIONS),
    multiple=True,
    help="Of our training. Repeatable. [default: all that the device has instructions for]",
)
@click.option("--rounds", type=click.IntRange(1, 1000), default=6, help="Turns that each side takes at training.")
@click.option("--steps", type=click.IntRange(1, 1000), default=3, help="Training steps in a turn.")
@options.device
@options.threads
def command(
    preset: str,
    corpus: CorpusSpec,
    only: str | None,
    precisions: tuple[str, ...],
    rounds: int,
    steps: int,
    device: str,
    threads: int | None,
) -> None:
    """Time training and decoding beside the tutorial's way, and print a Markdown table."""
    from experiments.bench import tables
    from experiments.bench.decoding import time_decoding
    from experiments.bench.host import time_host
    from experiments.bench.training import time_training

    config = preset_config(preset, "add")
    runtime.choose(device, threads)
    prepared, where, parts = preset_corpus(preset, corpus), runtime.environment(), []
    if only == "decoding" and where["backend"] == "jax":
        raise HelixError("Decoding is compiled, and timed, on TensorFlow only. Unset KERAS_BACKEND.")
    if only in (None, "training"):
        chosen = list(dict.fromkeys(precisions)) or runtime.native_precisions()
        parts.append(tables.training(time_training(config, prepared, rounds, steps, chosen), where["device"]))
    if only in (None, "host"):
        parts.append(tables.host(time_host(config, prepared), where["device"]))
    if only in (None, "decoding") and where["backend"] != "jax":
        parts.append(tables.decoding(time_decoding(config, prepared), where["device"]))
    count, one_dnn = where["threads"], os.environ["TF_ENABLE_ONEDNN_OPTS"]
    how = f", {counted(count, 'thread')}, TF_ENABLE_ONEDNN_OPTS={one_dnn}" if count else ""
    click.echo(f"Preset {preset} on {prepared.name}, with {where['backend']}{how}.\n\n{tables.table(parts)}")
