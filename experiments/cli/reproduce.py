from pathlib import Path

import click

from experiments.cli import _options as options
from experiments.study.presets import preset_config, preset_corpus
from transformer import runtime
from transformer.data.corpus import CorpusSpec
from transformer.progress import say
from transformer.training.launch import train
from transformer.training.run import find_runs


@click.command("reproduce")
@click.option("--preset", help="Use this preset's runs only. toy trains its own if there is none.")
@click.option("--runs", type=options.FOLDER, help="Use your own runs, or one run. [default: the published ones]")
@options.corpus
@options.treebanks
@options.out
@click.option("--figure", multiple=True, help="Draw this figure alone, such as 7 or 5a. May be repeated.")
@options.device
def command(
    preset: str | None,
    runs: Path | None,
    corpus: CorpusSpec,
    treebanks: Path | None,
    out: Path,
    figure: tuple[str, ...],
    device: str,
) -> None:
    """Draw every figure, judge the paper's claims, and write the report.

    It draws from the published measurements. With --data it first measures the published weights afresh, and with
    --runs it measures your own run.
    """
    from experiments.claims import judge, write_claims
    from experiments.measure.gather import gather
    from experiments.study import selection
    from figures import catalogue
    from figures.report import write_report

    entries = catalogue.select(figure)
    runtime.choose(device)
    if preset == "toy":
        runs = runs or options.RUNS
        if not any(run.finished and run.config.preset == preset for run in find_runs(runs)):
            train(preset_config(preset), preset_corpus(preset, corpus), runs)
    all_runs = selection.finished_runs(runs, preset)
    measurements = None
    provenance = f"Drawn from the histories of {f'the runs in {runs}' if runs else 'the published runs'}."
    if any(entry.needs not in ((), catalogue.RUNS) for entry in entries):
        measurements, provenance = gather(runs, preset, corpus, treebanks, out)
    say(provenance)
    drawn = catalogue.draw(measurements, all_runs, out, figure)
    if figure:
        click.echo("\n".join(str(item.files[0]) for item in drawn))
        return
    claims = judge(measurements, all_runs)
    say(f"The verdicts on the paper's claims are in {write_claims(claims, out)}.")
    click.echo(write_report(drawn, out, provenance, claims, measurements))
