from pathlib import Path

import click

from experiments.cli import _options as options
from transformer import storage
from transformer.data.corpus import CorpusSpec
from transformer.training.run import Run


@click.command("publish")
@click.argument("runs", metavar="RUN...", type=options.FOLDER, nargs=-1, required=True)
@click.option("--weights", is_flag=True, help="Ship this run's weights and measurements, in place of those that ship.")
@click.option("--checkout", type=options.FOLDER, default=".", help="The project's folder.")
@options.corpus
@options.treebanks
@options.out
def command(
    runs: tuple[Path, ...], weights: bool, checkout: Path, corpus: CorpusSpec, treebanks: Path | None, out: Path
) -> None:
    """Copy finished runs into the project, and update its docs."""
    from experiments.measure.evaluation import evaluate
    from experiments.measure.gather import measure_run
    from experiments.publish import shipping, tables
    from experiments.study import selection
    from figures.catalogue import draw

    if weights and len(runs) > 1:
        raise click.UsageError("Only one run ships its weights. Give --weights a single run.")
    to, opened = checkout / "experiments/published", [Run.open(folder) for folder in runs]
    if weights and treebanks is None and opened[0].corpus_name != "toy":
        raise click.UsageError("Published measurements need gold tags. Give --treebanks.")
    for run in opened:
        shipping.check_publishable(run, to)
    for run in opened:
        if weights:
            prepared = selection.corpus_of(run, corpus)
            measurements = measure_run(run, prepared, treebanks, out)
            shipping.publish_weights(run, to, measurements, evaluate(run, prepared))
            with storage.replacing(checkout / "docs/first_helix.png") as file:
                file.write(draw(measurements, [], out, "7")[0].files[0].read_bytes())
        click.echo(shipping.publish(run, to))
    tables.update_pages(checkout, to)
