"""What `sweep-w` and `compare` share: their options, and the way from configs to a figure and a table."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from experiments.cli import _options as options
from experiments.jobs import Outcome, Pool, train_all
from experiments.study.study import Study
from experiments.study.summary import summary
from experiments.study.sweeps import check_and_prepare
from transformer import runtime
from transformer.config import RunConfig
from transformer.data.corpus import CorpusSpec
from transformer.data.prepared import Prepared
from transformer.errors import HelixError
from transformer.progress import say

_SHARED = (
    options.preset,
    click.option(
        "--seeds", type=options.Numbers(int, "0,1,2"), default="0", help="Such as 0,1,2. Each trains every method."
    ),
    options.epochs,
    options.max_steps,
    options.precision,
    options.settings,
    options.corpus,
    options.runs,
    options.out,
    options.device,
    click.option("--jobs", type=click.IntRange(1), help="Runs at a time. [default: one a GPU, or one; toy: up to 4]"),
    click.option("--slurm", is_flag=True, help="Submit each run to Slurm, and wait for them."),
    click.option("--slurm-option", "sbatch", metavar="NAME=VALUE", multiple=True, help="An sbatch option. Repeatable."),
)


def shared_options(command: options.Command) -> options.Command:
    for option in reversed(_SHARED):
        command = option(command)
    return command


def train_and_draw(
    figures: Sequence[str],
    make_configs: Callable[..., list[RunConfig]],
    corpus: CorpusSpec,
    runs: Path,
    out: Path,
    device: str,
    jobs: int | None,
    slurm: bool,
    sbatch: Sequence[str],
    **settings: Any,
) -> None:
    configs, pool = make_configs(**settings), _pool(device, jobs, slurm, sbatch)
    prepared = check_and_prepare(configs, corpus, runs, pool)
    outcomes, stopped_by = train_all(configs, prepared, runs, pool, out / "jobs")
    finished = [outcome.run for outcome in outcomes if outcome.run]
    click.echo(_table(outcomes))
    if finished and not stopped_by:
        study = replace(Study.of(finished), compares_all=True)
        for family in study.families:
            click.echo(f"\n{summary(family)}")
        runtime.choose(device)
        _draw(study, figures, prepared, out)
    if stopped_by:
        say("Stopped. The same command goes on from here.")
        raise SystemExit(128 + stopped_by)
    if failed := len(outcomes) - len(finished):
        raise HelixError(f"{failed} of {len(outcomes)} runs failed. The same command tries them again.")


def _draw(study: Study, figures: Sequence[str], prepared: Prepared, out: Path) -> None:
    from experiments.measure.gathering import Measurer
    from figures import catalogue

    if parts := {part for entry in catalogue.select(figures) for part in entry.parts}:
        measurer = Measurer(prepared, None, out)
        study = replace(study, measurements={run.name: measurer.measure(run, parts) for run in study.examined})
    for drawn in catalogue.draw(study, [], out, figures):
        say(f"\n{drawn.title}: {drawn.files[0]}\n{drawn.finding}")


def _pool(device: str, jobs: int | None, slurm: bool, sbatch: Sequence[str]) -> Pool:
    if slurm and jobs:
        raise HelixError("With --slurm, Slurm decides how many jobs run at a time. Leave out --jobs.")
    if sbatch and not slurm:
        raise HelixError("--slurm-option is for jobs on Slurm. Add --slurm.")
    if slurm:
        from experiments.jobs.slurm import Slurm

        return Slurm(device, sbatch)
    from experiments.jobs.processes import Processes

    return Processes(device, jobs)


def _table(outcomes: Sequence[Outcome]) -> str:
    width = max(len(outcome.name) for outcome in outcomes)
    lines = [f"{'run':{width}}  {'state':8}  validation loss  accuracy  minutes"]
    for outcome in outcomes:
        result = f"{'failed' if outcome.error else 'stopped':8}  {outcome.error}"
        if outcome.run:
            history = outcome.run.history()
            loss, accuracy = history[-1]["validation_loss"], history[-1]["validation_accuracy"]
            result = f"finished  {loss:15.4f}  {accuracy:8.4f}  {sum(row['seconds'] for row in history) / 60:7.1f}"
        lines.append(f"{outcome.name:{width}}  {result}".rstrip())
    return "\n".join(lines)
