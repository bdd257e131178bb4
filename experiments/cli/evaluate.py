import json
from pathlib import Path

import click

from experiments.cli import _options as options
from transformer import runtime
from transformer.data.corpus import CorpusSpec


@click.command("evaluate")
@click.argument("run", type=options.FOLDER, required=False)
@click.option("--preset", help="Choose among this preset's runs only.")
@click.option("--runs", type=options.FOLDER, help="Choose the run from this folder, as `reproduce` does.")
@options.corpus
@options.device
@click.option("--json", "as_json", is_flag=True, help="Print one flat JSON object.")
def command(
    run: Path | None, preset: str | None, runs: Path | None, corpus: CorpusSpec, device: str, as_json: bool
) -> None:
    """Score a run, by default the published one: loss, accuracy, BLEU and chrF.

    BLEU and chrF compare what `helix translate` writes for the test split with the corpus's own translations, in lower
    case. Those keep their accents and their rare words.
    """
    from experiments.measure.evaluation import evaluate
    from experiments.study import selection

    runtime.choose(device)
    scores = evaluate(*selection.run_and_corpus(run or runs, preset, corpus))
    if as_json:
        click.echo(json.dumps(scores, indent=1))
        return
    for name, value in scores.items():
        click.echo(f"{name:<26}{value:{'.5g' if isinstance(value, float) else ''}}")
