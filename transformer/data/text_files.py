"""Read a user's text file, within the stated limits."""

from pathlib import Path

from transformer.data.files import File
from transformer.errors import HelixError

MAX_LINE = 100_000  # characters

_NOT_TEXT = {  # what to do with a file that has one of these endings
    **dict.fromkeys((".xlsx", ".xls", ".ods"), "It is a spreadsheet: save it as CSV, in UTF-8."),
    **dict.fromkeys((".xz", ".bz2", ".zst", ".7z", ".rar"), "It is packed: unpack it."),
}


def read_lines(file: File | Path) -> list[str]:
    file = file if isinstance(file, File) else File.at(file)
    return split_lines(file.content(), file.where)


def split_lines(content: bytes, name: Path | str) -> list[str]:
    """Only a newline ends a line, so that a stray separator inside a sentence can't shift the lines after it."""
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        number = error.object.count(b"\n", 0, error.start) + 1
        remedy = _NOT_TEXT.get(Path(name).suffix.lower(), "Save the file as UTF-8.")
        raise HelixError(f"{name}, line {number}: this is not UTF-8 text. {remedy}") from None
    end = "\n" if "\n" in text else "\r"  # a spreadsheet's "CSV (Macintosh)" has carriage returns only
    lines = text.replace("\r\n", "\n").removesuffix(end).split(end) if text else []
    for number, line in enumerate(lines, 1):
        if "\0" in line:
            raise HelixError(f"{name}, line {number}: a NUL character, so this is not UTF-8 text. Save it as UTF-8.")
        if len(line) > MAX_LINE:
            raise HelixError(
                f"{name}, line {number}: {len(line):,} characters, and the limit is {MAX_LINE:,}. "
                "Put one sentence on each line."
            )
    return lines
