"""Options that several commands share."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from experiments.study.presets import PRESETS
from transformer.config import PRECISIONS
from transformer.data.corpus import CorpusSpec
from transformer.runtime import DEVICES

Command = Callable[..., Any]
RUNS = Path("runs")


class _Path(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return super().convert(Path(value).expanduser(), param, ctx)  # a shell leaves the ~ of --runs=~/x alone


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
