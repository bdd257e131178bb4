import click

from experiments.cli import _options as options
from experiments.study.presets import preset_config
from experiments.study.selection import preset_corpus
from transformer.data.corpus import CorpusSpec


@click.command("prepare")
@options.preset
@options.corpus
def command(preset: str, corpus: CorpusSpec) -> None:
    """Turn a corpus into token ids, and print their folder."""
    preset_config(preset)
    click.echo(preset_corpus(preset, corpus).folder)
