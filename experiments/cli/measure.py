from pathlib import Path

import click

from experiments.cli import _options as options
from transformer import runtime
from transformer.data.corpus import CorpusSpec


@click.command("measure")
@click.argument("run", type=options.FOLDER, required=False)
@click.option("--preset", help="Choose among this preset's runs only.")
@click.option("--runs", type=options.FOLDER, help="Choose the run from this folder, as `reproduce` does.")
@options.corpus
@options.treebanks
@options.out
@options.device
def command(
    run: Path | None,
    preset: str | None,
    runs: Path | None,
    corpus: CorpusSpec,
    treebanks: Path | None,
    out: Path,
    device: str,
) -> None:
    """Measure a run, by default the published one, and print the measurements' folder."""
    from experiments.measure.gathering import Measurer
    from experiments.study import selection

    runtime.choose(device)
    chosen, prepared = selection.run_and_corpus(run or runs, preset, corpus)
    measurer = Measurer(prepared, treebanks, out)
    measurer.measure(chosen)
    click.echo(measurer.folder(chosen))
