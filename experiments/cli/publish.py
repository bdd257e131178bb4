from pathlib import Path

import click

from experiments.cli import _options as options
from transformer.corpus import CorpusSpec
from transformer.run import Run


@click.command("publish")
@click.argument("runs", metavar="RUN...", type=options.FOLDER, nargs=-1, required=True)
@click.option("--weights", is_flag=True, help="Ship this run's weights and measurements, in place of those that ship.")
@click.option("--to", type=options.FOLDER, default="experiments/published", help="The published folder of a checkout.")
@options.corpus
@options.treebanks
@options.out
def command(
    runs: tuple[Path, ...], weights: bool, to: Path, corpus: CorpusSpec, treebanks: Path | None, out: Path
) -> None:
    """Copy finished runs into the project, for those who maintain it."""
    from experiments import selection
    from experiments.measuring import measure_run
    from experiments.publishing import check_publishable, publish

    if weights and len(runs) > 1:
        raise click.UsageError("Only one run ships its weights. Give --weights a single run.")
    opened = [Run.open(folder) for folder in runs]
    for run in opened:
        check_publishable(run, to)
    for run in opened:
        measurements = measure_run(run, selection.corpus_of(run, corpus), treebanks, out) if weights else None
        click.echo(publish(run, to, measurements))
