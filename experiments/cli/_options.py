"""Options that several commands share."""

import functools
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from experiments.study.presets import PRESETS
from experiments.study.settings_file import SIZES, read_settings
from transformer.config import POSITIONS, PRECISIONS
from transformer.data.corpus import CorpusSpec
from transformer.errors import HelixError
from transformer.runtime import DEVICES

Command = Callable[..., Any]
RUNS = Path("runs")


class _Path(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return super().convert(Path(value).expanduser(), param, ctx)  # a shell leaves the ~ of --runs=~/x alone


class Numbers(click.ParamType):
    """A list, with commas or spaces."""

    name = "list"

    def __init__(self, kind: Callable[[str], Any], example: str) -> None:
        self.kind, self.example = kind, example

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> list[Any]:
        if isinstance(value, list):  # from a file of settings
            return value
        with suppress(ValueError):
            if numbers := [self.kind(part) for part in value.replace(",", " ").split()]:
                return numbers
        raise click.BadParameter(f"{value!r} is not a list such as {self.example}.", ctx, param)


FOLDER, FILE = _Path(file_okay=False, path_type=Path), _Path(dir_okay=False, path_type=Path)

preset = click.option("--preset", default="paper", help=f"The size of the experiment: {', '.join(PRESETS)}.")
runs = click.option("--runs", type=FOLDER, default=RUNS, help="The folder that holds the runs' folders.")
out = click.option("--out", type=FOLDER, default="build", help="Where figures, measurements and the report go.")
treebanks = click.option(
    "--treebanks", type=FOLDER, help="A folder of *.conllu files, whose tags name the clusters. [default: download]"
)
device = click.option("--device", type=click.Choice(DEVICES), default="auto", help="auto takes a GPU if there is one.")
threads = click.option("--threads", type=click.IntRange(1, 4096), help="[default: one for each core]")
epochs = click.option("--epochs", type=int, help="[default: the preset's]")
max_steps = click.option("--max-steps", type=int, help="End a run after this many steps.")
precision = click.option("--precision", type=click.Choice(PRECISIONS), default="float32")


_SIZE_HELP = {
    "d_model": "The width of the hidden states.",
    "layers": "In the encoder, and again in the decoder.",
    "heads": "In each attention.",
    "key_dim": "The width of a head, which otherwise follows d_model and heads.",
    "dff": "The width of the feed-forward networks.",
    "max_length": "Sentences are cut at this many tokens.",
    "dropout": "The rate.",
    "batch_size": "Pairs in a step.",
    "warmup_steps": "Steps until the learning rate's peak.",
    "peak_rate": "The highest learning rate.",
}


def settings(command: Command) -> Command:
    """Adds the options that change a preset's model or schedule, and --config, whose file gives the defaults."""
    options = [
        click.option("--positions", type=click.Choice(POSITIONS), default="sines", help="How position is given."),
        click.option(
            "--without-periods",
            type=Numbers(float, "25,100"),
            metavar="SHORTEST,LONGEST",
            help="Leave out the sines whose periods are in this band, such as 25,100.",
        ),
        *(
            click.option(f"--{name.replace('_', '-')}", type=kind, help=f"{_SIZE_HELP[name]} [default: the preset's]")
            for name, kind in SIZES.items()
        ),
        click.option(
            "--config",
            type=FILE,
            is_eager=True,
            expose_value=False,
            callback=_defaults_from,
            help="A TOML file of settings, such as d_model = 64. Flags win over it.",
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def _defaults_from(ctx: click.Context, _: click.Parameter, path: Path | None) -> None:
    if path is None:
        return
    ctx.default_map = read_settings(path)
    if ctx.command.name != "train" and (own := sorted(ctx.default_map.keys() & {"combiner", "w", "seed"})):
        raise HelixError(f"`helix {ctx.command.name}` sets {own[0]} for each of its runs. Remove it from {path}.")


def corpus(command: Command) -> Command:
    """Adds the options that describe a corpus, and passes them on as one CorpusSpec, `corpus`."""

    @click.option(
        "--data",
        help="The corpus: a folder, a tar or zip archive, a table (TSV, CSV, JSON Lines, Parquet, TMX), a text file, a "
        "prepared folder, a TFDS name, or toy. [default: the run's corpus; for a new run, TED or the toy preset's]",
    )
    @click.option("--target-data", help="The translations of the text file in --data, line by line.")
    @click.option("--languages", metavar="SOURCE,TARGET", help="Such as en,pt.")
    @click.option("--columns", metavar="SOURCE,TARGET", help="A table's two columns, by name or number.")
    @click.option(
        "--trust-alignment",
        is_flag=True,
        help="Take pairs that look out of line, or like ids, once you have read them.",
    )
    @functools.wraps(command)
    def with_spec(
        data: str | None, target_data: str | None, languages: str, columns: str, trust_alignment: bool, **others: Any
    ) -> Any:
        spec = CorpusSpec(data, _pair(languages), _pair(columns), target_data, trust_alignment)
        return command(corpus=spec, **others)

    return with_spec


def _pair(text: str | None) -> Any:
    return None if text is None else tuple(part.strip() for part in text.split(","))
