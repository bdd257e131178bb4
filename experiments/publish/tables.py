"""The tables of results in the README and the docs, made from the published runs so that no number is typed in."""

import json
import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from experiments.claims import judge, short_table
from experiments.markdown import table
from experiments.measurements import Measurements
from experiments.publish import shipping
from experiments.study.families import families
from experiments.study.presets import PRESETS
from transformer import storage
from transformer.training.run import Run, find_runs

PAGES = ("README.md", "docs/results.md")
_BLOCK = re.compile(r"(<!-- helix publish: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def tables(published: Path) -> dict[str, str]:
    runs, shipped = find_runs(published), shipping.published_run(published)
    measurements = Measurements.open(shipped.folder / shipping.MEASUREMENTS)
    claims = judge(measurements, runs)
    return {
        "model": _model(shipped),
        "scores": _headline(shipped),
        "losses": _losses(runs, shipped),
        "runs": _runs(runs),
        "claims": f"Measured on {shipped.description}.\n\n{short_table(claims)}",
        "controls": table(("", "Reason", "Control"), ((str(c.number), c.reason, c.control or "") for c in claims)),
        "interventions": _interventions(measurements["interventions"]),
    }


def filled(page: str, blocks: dict[str, str]) -> str:
    return _BLOCK.sub(lambda match: f"{match[1]}{blocks[match[2]]}{match[3]}", page)


def update_pages(checkout: Path, published: Path) -> None:
    blocks = tables(published)
    for path in (checkout / page for page in PAGES):
        storage.write_text(path, filled(path.read_text("utf-8"), blocks))


def _scores(run: Run) -> dict[str, Any]:
    return json.loads((run.folder / shipping.SCORES).read_bytes())


def _headline(run: Run) -> str:
    scores = _scores(run)
    return (
        f"The [published model](docs/results.md#model-card) has a validation accuracy of "
        f"{scores['validation_accuracy']:.3f} and a test BLEU of {scores['test_bleu']:.1f}, by `helix evaluate`.\n"
    )


def _model(run: Run) -> str:
    scores = _scores(run)
    rows = [
        ("run", f"`{run.name}`: {run.description}"),
        ("parameters", f"{sum(array.size for array in run.weights().values()):,}"),
        ("trained on", "; then ".join(dict.fromkeys(map(_environment, run.environments)))),
        ("validation loss, accuracy", f"{scores['validation_loss']:.3f}, {scores['validation_accuracy']:.3f}"),
    ]
    for key, name in (("test_bleu", "BLEU"), ("test_bleu_13a", "BLEU, stricter on spacing"), ("test_chrf", "chrF")):
        rows.append((f"test {name}", f"{scores[key]:.1f} (`{scores[f'{key}_signature']}`)"))
    if "stepwise_validation_loss" in scores:
        rows.append(("validation loss, fed one token at a time", f"{scores['stepwise_validation_loss']:.3f}"))
    if "unseen_validation_loss" in scores:
        pairs = f"{scores['unseen_validation_pairs']:,} of {scores['validation_pairs']:,} pairs"
        rows.append(
            (
                "validation loss, without the sentences that training has",
                f"{scores['unseen_validation_loss']:.3f} ({pairs})",
            )
        )
    if "float16_loss_change" in scores:
        rows.append(("what float16 adds to the validation loss", f"{scores['float16_loss_change']:+.6f}"))
    return table(("The published model", ""), rows)


def _losses(runs: Sequence[Run], shipped: Run) -> str:
    rows = []
    for family in families(runs):
        for method in family.methods:
            against = ""
            if paired := family.against_add(method):
                against = f"{paired.mean[-1]:+.3f}" + ("" if paired.margin is None else f" ± {paired.margin[-1]:.3f}")
            loss = np.mean(list(method.finals("validation_loss").values()))
            command = f"`{_command(next(iter(method.runs.values())), shipped)}`"
            rows.append((family.preset, family.label(method), str(len(method.runs)), f"{loss:.3f}", against, command))
    return table(("Preset", "Combiner", "Seeds", "Validation loss", "Against add", "Command, for each `--seed`"), rows)


def _command(run: Run, shipped: Run) -> str:
    """It trains this run again, given the seed. It names a corpus only if the shipped run's is another."""
    model, training, preset = run.config.model, run.config.training, run.config.preset
    command = f"helix train --preset {preset} --combiner {model.combiner}"
    command += f" --w {model.w:g}" * (model.combiner == "weighted" or model.w != 1)
    for name in ("epochs", "max_steps", "precision"):
        if getattr(training, name) != getattr(PRESETS[preset].training, name):
            command += f" --{name.replace('_', '-')} {getattr(training, name)}"
    if run.fingerprint != shipped.fingerprint:
        command += f" --data {shlex.quote(run.corpus_name)} --languages {','.join(run.languages)}"
    return command


def _interventions(found: dict[str, Any]) -> str:
    def shown(effects: dict[str, Any], key: str) -> list[str]:
        own = f"{effects['position'][key]['value']:+.3f} ± {effects['position'][key]['margin']:.3f}"
        random = [effect[key]["value"] for name, effect in effects.items() if name.startswith("random")]
        return [own, f"{effects['equal_variance'][key]['value']:+.3f}", f"{min(random):+.3f} to {max(random):+.3f}"]

    move = f"move {found['steps']} positions along the fitted helix"
    changes = (
        ("remove", "loss", "remove ({position} dimensions, or {equal_variance} of equal variance): loss"),
        ("move", "loss", f"{move}: loss"),
        ("move", "centre", f"{move}: cross-attention's centre"),
    )
    rows = (
        (f"`{stage}`", name.format(**values["dimensions"]), *shown(values[experiment], key))
        for stage, values in found["stages"].items()
        if "problem" not in values
        for experiment, key, name in changes
    )
    return table(("After", "Change", "The curve's dimensions", "Equal variance", "Random"), rows)


def _runs(runs: Sequence[Run]) -> str:
    rows = []
    for run in runs:
        last = run.history()[-1]
        numbers = [f"{last[name]:.3f}" for name in ("train_loss", "validation_loss", "validation_accuracy")]
        rows.append((f"`{run.name}`", str(last["epoch"]), *numbers, _environment(run.environments[-1])))
    return table(("Run", "Epochs", "Training loss", "Validation loss", "Accuracy", "Trained on"), rows)


def _environment(environment: dict) -> str:
    backend, versions = environment["backend"], environment["versions"]
    return f"{environment['device']}, {backend} {versions.get(backend, '')}, keras {versions['keras']}"
