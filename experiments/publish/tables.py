"""The tables of results in the README and the docs, made from the published runs so that no number is typed in."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from experiments.analysis.errors import Unmeasured
from experiments.analysis.resampling import Estimate
from experiments.claims import Claim, answers, glossary, short_table
from experiments.markdown import table
from experiments.measure.parts.interventions import INTERVENTIONS, Effect, Interventions
from experiments.publish import shipping
from experiments.study.presets import PRESETS, base_preset
from experiments.study.study import Study
from transformer import storage
from transformer.training.run import Run

PAGES = ("README.md", "docs/results.md", "docs/evidence.md", "docs/glossary.md")
_BLOCK = re.compile(r"(<!-- helix publish: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def tables(study: Study, claims: Sequence[Claim], published: Sequence[Run]) -> dict[str, str]:
    """By the name of their block in the pages. `published` also has the runs that are on other corpora."""
    return {
        "paper": _paper(),
        "answers": _answers(claims),
        "glossary": table(("Term", "Meaning"), [(term, meaning) for term, (_, meaning) in glossary.TERMS.items()]),
        "scores": _headline(study.lead),
        "model": _model(study.lead),
        "losses": _losses(study),
        "runs": _runs(published),
        "claims": f"{_measured_on(study)}\n\n{short_table(claims)}",
        "evidence": "\n".join(map(_evidence, claims)),
        "interventions": _interventions(INTERVENTIONS.of(study.measurements[study.lead.name])),
    }


def filled(page: str, blocks: dict[str, str]) -> str:
    return _BLOCK.sub(lambda match: f"{match[1]}{blocks[match[2]]}{match[3]}", page)


def update_pages(checkout: Path, blocks: dict[str, str]) -> None:
    for path in (checkout / page for page in PAGES):
        storage.write_text(path, filled(path.read_text("utf-8"), blocks))


def _measured_on(study: Study) -> str:
    others = [each.run for each in study.measured if each.run.name != study.lead.name]
    seeds = [str(run.config.seed) for run in others if study.decides(run)]
    named = f"seeds {', '.join(seeds[:-1])} and {seeds[-1]}" if len(seeds) > 1 else f"seed {''.join(seeds)}"
    also = f", and on its {named}" if seeds else ""
    return f"Geometry and words are measured on {study.lead.description}{also}."


def _paper() -> str:
    return (
        f"A reproduction of “The Double Helix inside the NLP Transformer” ([{answers.PAPER_CITATION}]"
        f"({answers.PAPER_ADDRESS})), in TensorFlow and Keras. {answers.PAPER_VERSION}\n\n{answers.PAPER_SAYS}\n"
    )


def _answers(claims: Sequence[Claim]) -> str:
    return "".join(f"- **{each.question} {each.answer}.** {each.detail}\n" for each in answers.answers(claims))


def _evidence(claim: Claim) -> str:
    """Every reading of a claim, its grid and its controls, and its verdict on each measured run."""
    heading = f"## {claim.label}. {claim.claim}\n\n"
    if not claim.checks:
        return f"{heading}{claim.reason}\n"
    head = ("Reading", "Statistic", "Value", "Needs", "Verdict")
    rows = [
        (c.reading if c.decides else f"{c.reading} (doesn't decide)", c.statistic, c.shown, c.needs, c.verdict)
        for c in claim.checks
    ]
    lines = [f"**{claim.verdict.capitalize()}, {claim.robustness}.** {claim.robustness_reason} {claim.control}".strip()]
    if not claim.runs:
        lines.append(f"From {claim.run}{', which is too small to decide' if claim.stand_in else ''}.")
    if len(claim.runs) > 1:
        marks = {True: " (the rules were made on it)", False: ""}
        each = (f"{run.method}, seed {run.seed}{marks[run.explored]}: {run.verdict}" for run in claim.runs)
        lines.append(f"By run: {'; '.join(each)}.")
    return f"{heading}{table(head, rows)}\n{' '.join(lines)}\n"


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


def _losses(study: Study) -> str:
    rows = []
    for family in study.families:
        for method in family.methods:
            against = ""
            if paired := family.against_add(method):
                against = f"{paired.mean[-1]:+.3f}" + ("" if paired.margin is None else f" ± {paired.margin[-1]:.3f}")
            loss = np.mean(list(method.finals("validation_loss").values()))
            command = f"`{_command(next(iter(method.runs.values())))}`"
            numbers = ", ".join(map(str, method.runs)), f"{loss:.3f}", against
            rows.append((family.preset, family.platform, family.label(method), *numbers, command))
    columns = "Preset", "Trained with", "Combiner", "Seeds", "Validation loss", "Against add"
    return table((*columns, "Command, for each `--seed`"), rows)


def _command(run: Run) -> str:
    """It trains this run again, given the seed and the corpus."""
    model, preset = run.config.model, base_preset(run.config.preset)
    words = [f"helix train --preset {preset} --combiner {model.combiner}"]
    if model.combiner == "weighted" or model.w != 1:
        words.append(f"--w {model.w:g}")
    usual = (
        asdict(PRESETS[preset].model) | asdict(PRESETS[preset].training) | {"combiner": model.combiner, "w": model.w}
    )
    if (model.d_model, model.heads) != (usual["d_model"], usual["heads"]):
        usual["key_dim"] = None  # it would follow them
    for name, value in (asdict(model) | asdict(run.config.training)).items():
        if value != usual[name]:
            words.append(
                f"--{name.replace('_', '-')} {','.join(map(str, value)) if isinstance(value, tuple) else value}"
            )
    return " ".join(words)


def _interventions(found: Interventions) -> str:
    def row(stage: str, change: str, effects: dict[str, Effect], of: Callable[[Effect], Estimate]) -> list[str]:
        own, equal = of(effects["position"]), of(effects["equal_variance"]).value
        random = [of(effect).value for name, effect in effects.items() if name.startswith("random")]
        numbers = f"{own.value:+.3f} ± {own.margin:.3f}", f"{equal:+.3f}", f"{min(random):+.3f} to {max(random):+.3f}"
        return [f"`{stage}`", change, *numbers]

    rows, move = [], f"move {found.steps} positions along the fitted helix"
    for stage, at in found.stages.items():
        if not isinstance(at, Unmeasured):
            remove = "remove ({position} dimensions, or {equal_variance} of equal variance)".format(**at.dimensions)
            rows.append(row(stage, f"{remove}: loss", at.remove, lambda effect: effect.loss))
            rows.append(row(stage, f"{move}: loss", at.move, lambda effect: effect.loss))
            rows.append(row(stage, f"{move}: cross-attention's centre", at.move, lambda effect: effect.centre))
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
