import json
from pathlib import Path
from typing import Any

import click

from experiments.cli import _options as options
from transformer.progress import progress, say

_COLUMNS = {"period": ".1f", "turns": ".2f", "top_three": ".0%", "noise_share": ".0%", "sentences": ","}


@click.command("probe")
@click.argument("states", type=options.FILE, required=False)
@click.option("--model", metavar="NAME", help="A Hugging Face model, by its hub name or folder, in place of STATES.")
@click.option("--text", type=options.FILE, help="For --model: one long sentence or passage on each line.")
@click.option("--sentences", type=click.IntRange(1), help="For --model: the most lines to average. [default: 1000]")
@options.device
@click.option("--first", type=click.IntRange(0), default=1, help="The first position that counts; 0 is the start.")
@click.option(
    "--last",
    type=click.IntRange(0),
    help="The last position that counts. Shorter sentences are left out. [default: one that enough sentences reach]",
)
@click.option("--json", "as_json", is_flag=True, help="Print the results as JSON, in place of the table.")
@click.option("--out", type=options.FOLDER, help="Where the figures and probe.json go. [default: build/probe/NAME]")
@click.option("--figures/--no-figures", default=True, help="Draw each layer's average sentence.")
def command(
    states: Path | None,
    model: str | None,
    text: Path | None,
    sentences: int | None,
    device: str,
    first: int,
    last: int | None,
    as_json: bool,
    out: Path | None,
    figures: bool,
) -> None:
    """Look for a helix in each layer of your own model.

    STATES is an .npz file of named (sentences, positions, width) arrays, with `mask` or `lengths` if they are padded.
    """
    from experiments.probe.archive import probe_archive
    from experiments.probe.huggingface import probe_model
    from experiments.probe.layers import Window
    from figures.extra import probe as drawing
    from transformer import storage

    if states and not (model or text or sentences or device == "gpu"):
        source, stem, layers = states.name, states.stem, probe_archive(states, Window(first, last))
    elif model and text and not states:
        source, stem = f"{model}, on {text.name}", Path(model).name
        layers = probe_model(model, text, Window(first, last), sentences or 1000, device)
    else:
        raise click.UsageError(
            "Give either an .npz file, or --model and --text. --sentences and a GPU go with --model."
        )

    if any(layer.judged_positions[-1] == layer.positions[-1] for layer in layers.values()):
        say(
            "Warning: with so few positions, none can be spared at the end. A marker there, or at the first position, "
            "can change the verdict. Use longer sentences."
        )
    out = out or Path("build", "probe", drawing.file_stem(stem))
    results = {name: layer.to_json() | {"figure": None} for name, layer in layers.items()}
    if figures:
        for number, (name, layer) in enumerate(progress(layers.items(), "Drawing", unit="figure")):
            results[name]["figure"] = file = f"{number:03}-{drawing.file_stem(name)}.png"
            drawing.save(name, layer, source, out / file)
    record = json.dumps(results, indent=1, allow_nan=False)
    storage.write_text(out / "probe.json", record + "\n")
    click.echo(record if as_json else _table([(drawing.shown(name), result) for name, result in results.items()]))
    say(f"Wrote probe.json{' and the figures' if figures else ''} to {out}")


def _table(results: list[tuple[str, dict[str, Any]]]) -> str:
    rows = [["name", "verdict", *(key.replace("_", " ") for key in _COLUMNS), "positions", "reason"]]
    for name, result in results:
        numbers = ["-" if result[key] is None else format(result[key], form) for key, form in _COLUMNS.items()]
        span = f"{result['first_position']}-{result['last_position']}"
        rows.append([name, result["verdict"], *numbers, span, result["reason"]])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
