from dataclasses import replace
from pathlib import Path

import click

from experiments.cli import _options as options
from experiments.publish import shipping
from experiments.study import selection
from experiments.study.presets import preset_config
from experiments.study.study import Study
from transformer import runtime
from transformer.data.corpus import CorpusSpec
from transformer.progress import say
from transformer.training.launch import train
from transformer.training.run import Run, find_runs, stored_fingerprints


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
    --runs it measures your own runs.
    """
    from experiments.claims import judge, write_claims
    from figures import catalogue
    from figures.entry import OfVariants
    from figures.report import write_report

    entries = catalogue.select(figure)
    runtime.choose(device)
    if preset == "toy":
        runs = runs or options.RUNS
    found = find_runs(runs or shipping.PUBLISHED)
    if runs and preset == "toy" and not any(run.finished and run.config.preset == preset for run in found):
        config = preset_config(preset)
        found.append(train(config, selection.preset_corpus(preset, corpus, stored_fingerprints(runs, [config])), runs))
    study = selection.study_of(found, runs, preset, corpus)

    parts = {part for entry in entries for part in entry.parts} if figure else None
    provenance = f"Drawn from the histories of {f'the runs in {runs}' if runs else 'the published runs'}."
    if parts != set():
        wanted = study.examined if any(entry.every_run for entry in entries) else [study.lead]
        study, provenance = _with_measurements(study, wanted if runs else None, parts, corpus, treebanks, out)
        of_variants = {part for entry in entries if isinstance(entry, OfVariants) for part in entry.parts}
        if runs and study.variants and of_variants:
            study = _with_variants(study, study.variants.runs, of_variants, corpus, out)
    say(provenance)
    claims = judge(study)
    drawn = catalogue.draw(study, claims, out, figure)
    if figure:
        click.echo("\n".join(str(item.files[0]) for item in drawn))
        return
    say(f"The verdicts on the paper's claims are in {write_claims(claims, out)}.")
    click.echo(write_report(study, claims, drawn, out, provenance))


def _with_variants(study: Study, runs: list[Run], parts: set[str], corpus: CorpusSpec, out: Path) -> Study:
    from experiments.measure.gathering import Measurer

    measurer = Measurer(selection.corpus_of(study.lead, corpus), None, out)
    curves = {run.name: measurer.measure(run, parts) for run in runs if run.name not in study.measurements}
    return replace(study, measurements={**study.measurements, **curves})


def _with_measurements(
    study: Study, own: list[Run] | None, parts: set[str] | None, corpus: CorpusSpec, treebanks: Path | None, out: Path
) -> tuple[Study, str]:
    """`own` has the runs to measure, unless the study is the published one."""
    from experiments.measure import gathering

    if own is None:
        selection.check_published_model(study.lead)
        if corpus == CorpusSpec():
            if treebanks:
                say("The treebanks are not used: they count only with --data.")
            return gathering.with_published(study), "Drawn from the published measurements, not measured afresh."
    for run in own or [study.lead]:
        run.weights()  # a missing or damaged file is named before the corpus's minutes of preparation
    measurer = gathering.Measurer(selection.corpus_of(study.lead, corpus), treebanks, out)
    return gathering.measured(study, own, measurer, parts) if own else gathering.measured_afresh(study, measurer, parts)
