import codecs
import itertools
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

import click

from experiments.cli import _options as options
from experiments.study.presets import is_toy
from transformer import runtime
from transformer.data import text_files
from transformer.errors import HelixError
from transformer.progress import say

MAX_BYTES, MAX_LINES = 100 * 2**20, 1_000_000
MAX_DRAWN = 6  # sentences in the attention figure
_FIGURES = (".png", ".pdf", ".svg")


@click.command("translate")
@click.argument("sentences", metavar="[SENTENCE]...", nargs=-1)
@click.option("--file", type=options.FILE, help="A UTF-8 file with one sentence on each line.")
@click.option("--run", type=options.FOLDER, help="A run's folder. [default: the published model]")
@click.option(
    "--attention",
    type=options.FILE,
    help=f"Draw the first {MAX_DRAWN} sentences' cross-attention in this file: {', '.join(_FIGURES)}.",
)
@options.device
def command(
    sentences: tuple[str, ...], file: Path | None, run: Path | None, attention: Path | None, device: str
) -> None:
    """Translate sentences, a file, or else standard input. One line is printed for each line."""
    from experiments.study import selection
    from experiments.translation import Translator

    if sentences and file:
        raise click.UsageError("Give sentences or --file, not both.")
    if attention and attention.suffix.lower() not in _FIGURES:
        raise click.UsageError(f"The name of the --attention file must end in one of {', '.join(_FIGURES)}.")
    chosen = selection.choose_run(run)
    parts = _input(sentences, file)
    runtime.choose(device)
    translator = Translator(chosen)
    drawn, worded = {}, 0
    for number, translation in enumerate(itertools.chain.from_iterable(map(translator.translate, parts)), 1):
        for note in translator.notes(translation):
            say(f"Warning: line {number} {note}")
        click.echo(translation.text.encode())  # bytes, so that the locale has no say
        worded += not translation.empty
        if attention and not translation.empty and worded <= MAX_DRAWN:
            drawn[number] = translator.states(translation)
    if attention:
        from figures.extra.attention import save_attention

        if not drawn:
            raise HelixError(f"The input has no words, so {attention} is not drawn. Give a sentence.")
        if worded > MAX_DRAWN:
            say(f"{attention} shows the first {MAX_DRAWN} of the {worded:,} sentences.")
        save_attention(drawn, chosen.description, is_toy(chosen.config.preset), attention)


def _input(sentences: tuple[str, ...], file: Path | None) -> Iterable[list[str]]:
    """The lines, in the parts that are answered together. Unless they are typed, all are checked before any work."""
    if sentences:
        content = b"".join(text.encode(errors="surrogateescape").removesuffix(b"\n") + b"\n" for text in sentences)
        return [_lines(content, "The arguments")]
    if file and str(file) != "-":
        try:
            with file.open("rb") as stream:
                return [_lines(stream.read(MAX_BYTES + 1), file)]
        except OSError as error:
            raise HelixError(f"{file} can't be read ({error.strerror}). Check its name and permissions.") from None
    if sys.stdin.isatty():
        return _typed(sys.stdin.buffer)
    return [_lines(sys.stdin.buffer.read(MAX_BYTES + 1), "Standard input")]


def _typed(terminal: BinaryIO) -> Iterator[list[str]]:
    say("Type a sentence and press Enter. Ctrl-D ends.")
    for line in terminal:
        yield _lines(line, "What was typed")


def _lines(content: bytes, name: Path | str) -> list[str]:
    if len(content) > MAX_BYTES:
        raise HelixError(f"{name}: more than the limit of {MAX_BYTES // 2**20} MiB. Translate it in parts.")
    if content.removeprefix(codecs.BOM_UTF8) and not content.endswith(b"\n"):
        content += b"\n"  # without any newline, `split_lines` would end lines at carriage returns
    if content.count(b"\n") > MAX_LINES:
        raise HelixError(f"{name}: more than the limit of {MAX_LINES:,} lines. Translate it in parts.")
    lines = text_files.split_lines(content, name)
    if len(lines) == 1 and "\r" in lines[0].strip():
        say(f"Warning: {name} has carriage returns but no newlines, so it is translated as one line.")
    return lines
