from pathlib import Path

import click

from experiments.cli import _options as options
from experiments.study.study import Study
from transformer import storage
from transformer.data.corpus import CorpusSpec
from transformer.training.run import WEIGHTS, Run, find_runs


@click.command("publish")
@click.argument("runs", metavar="RUN...", type=options.FOLDER, nargs=-1, required=True)
@click.option("--measurements", "size", type=click.Choice(["all", "brief"]), help="Ship their measurements too.")
@click.option("--weights", is_flag=True, help="Ship their weights, scores and whole measurements too.")
@click.option("--checkout", type=options.FOLDER, default=".", help="The project's folder.")
@options.corpus
@options.treebanks
@options.out
def command(
    runs: tuple[Path, ...],
    size: str | None,
    weights: bool,
    checkout: Path,
    corpus: CorpusSpec,
    treebanks: Path | None,
    out: Path,
) -> None:
    """Copy finished runs into the project, and update its docs."""
    from experiments.claims import judge
    from experiments.measure.evaluation import evaluate
    from experiments.measure.gathering import Measurer, with_published
    from experiments.publish import shipping, slimming, tables
    from experiments.study import selection
    from figures.catalogue import draw

    to, opened = checkout / "experiments/published", [Run.open(folder) for folder in runs]
    if (weights or size) and treebanks is None and any(run.corpus_name != "toy" for run in opened):
        raise click.UsageError("Published measurements need gold tags. Give --treebanks.")
    for run in opened:
        shipping.check_publishable(run, to)
    for run in opened:
        if weights or size:
            measurer = Measurer(selection.corpus_of(run, corpus), treebanks, out)
            whole = weights or (to / run.name / WEIGHTS).exists()
            measured = measurer.measure(run, None if whole else slimming.SIZES[size or "all"])
            if weights:
                shipping.publish_weights(run, to, evaluate(run, measurer.prepared))
            (measured if whole else slimming.slimmed(measured)).write(to / run.name / shipping.MEASUREMENTS)
        click.echo(shipping.publish(run, to))

    published = find_runs(to)
    study = with_published(Study.of(published, shipping.model_among(published)))
    claims = judge(study)
    tables.update_pages(checkout, tables.tables(study, claims, published))
    with storage.replacing(checkout / "docs/answers.png") as file:
        file.write(draw(study, claims, out, ["answers"])[0].files[0].read_bytes())
