"""Read a user's text file, within the stated limits."""

from pathlib import Path

from transformer.errors import HelixError

MAX_BYTES = 2**30  # of one file
MAX_LINE = 100_000  # characters


def check_size(name: Path | str, size: int) -> None:
    if size > MAX_BYTES:
        raise HelixError(f"{name} has {size:,} bytes, and the limit is {MAX_BYTES:,}. Use a part of it.")


def read_lines(path: Path) -> list[str]:
    try:
        check_size(path, path.stat().st_size)
        return split_lines(path.read_bytes(), path)
    except OSError as error:
        raise HelixError(f"{path} can't be read ({error.strerror}). Check its name and permissions.") from None


def split_lines(content: bytes, name: Path | str) -> list[str]:
    """Only a newline ends a line, so that a stray separator inside a sentence can't shift the lines after it."""
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        number = error.object.count(b"\n", 0, error.start) + 1
        raise HelixError(f"{name}, line {number}: this is not UTF-8 text. Save the file as UTF-8.") from None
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
