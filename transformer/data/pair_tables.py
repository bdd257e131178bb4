"""Read sentence pairs from two columns of a TSV or CSV file."""

import csv
import re
import unicodedata
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from transformer.data.pair_files import Pair, complete_pairs
from transformer.data.text_files import read_lines
from transformer.errors import HelixError
from transformer.progress import say

_DELIMITERS = "\t;|,"  # the comma last, since sentences are full of them
_HEADER_LINES = 20  # the header is among these first lines, perhaps below a title
_SIDE_NAMES = (("source", "target"), ("src", "tgt"))
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')

_Row = tuple[int, list[str]]  # its first line's number, its cells


def read_table(path: Path, columns: Pair | None, languages: Pair | None) -> tuple[Pair, list[Pair]]:
    """The languages, which are the columns' names unless given, and the pairs."""
    lines = read_lines(path)
    if not any(map(str.strip, lines)):
        raise HelixError(f"{path} is empty. Give a table with one pair of sentences in each row.")
    if columns and all(re.fullmatch("[1-9][0-9]?", column) for column in columns):
        header, start, names = None, 0, _SIDE_NAMES[0]
        top = list(islice(filter(str.strip, lines), _HEADER_LINES))
        delimiter = max(_DELIMITERS, key=lambda mark: sum(len(_cells(line, mark)) > 1 for line in top))
        source, target = (int(column) - 1 for column in columns)
        width = max(len(_cells(top[0], delimiter)), source + 1, target + 1)
        say(f"{path}: with numbered columns, the first row is read as a pair. If it is a header, give its names.")
    else:
        start, delimiter, header, names = _find_header(path, lines, columns, languages)
        source, target, width = header.index(names[0]), header.index(names[1]), len(header)
    rows = []
    for number, cells in _rows(path, lines, start, delimiter, width):
        if not any(map(str.strip, cells)):
            rows.append((number, "", ""))
        elif len(cells) != width:
            raise HelixError(
                f"{path}, line {number}: {len(cells)} cells, where {width} are expected. Add what is missing, or put "
                f"double quotes around a sentence that holds {delimiter!r}."
            )
        elif header and (_name(cells[source]), _name(cells[target])) == names:
            say(f"{path}: dropped line {number}, which repeats the header.")
        else:
            rows.append((number, cells[source], cells[target]))
    labels = [re.sub(r"\W+", "-", name)[:32] for name in names]
    return languages or (labels[0], labels[1]), complete_pairs(rows, str(path))


def _find_header(
    path: Path, lines: list[str], columns: Pair | None, languages: Pair | None
) -> tuple[int, str, list[str], Pair]:
    """The header's line number, the delimiter, the header's names, and the two of them to read."""
    top = [(number, line) for number, line in enumerate(lines[:_HEADER_LINES], 1) if line.strip()]
    for index, (number, line) in enumerate(top):
        for delimiter in _DELIMITERS:
            header = [_name(cell) for cell in _cells(line, delimiter)]
            choices = [columns] if columns else [languages or _two_codes(header, top[:index], delimiter), *_SIDE_NAMES]
            for source, target in filter(None, choices):
                names = _name(source), _name(target)
                if not set(names) <= set(header):
                    continue
                if names[0] == names[1] or max(map(header.count, names)) > 1:
                    raise HelixError(f"{path}, line {number}: {source} and {target} must each name one column.")
                if index:
                    say(f"{path}: skipped what stands above the header, which is line {number}.")
                if not columns:
                    say(f"{path}: translating column {source} to column {target}. --columns chooses others.")
                return number, delimiter, header, names
    problem = f"has no header with the columns {' and '.join(columns)}" if columns else "needs its columns named"
    raise HelixError(
        f"{path} {problem}. It starts with {top[0][1][:80] if top else ''!r}. Give two names from the header as "
        "--columns SOURCE,TARGET, or --columns 1,2 if there is no header. If the file holds one language, give the "
        "other as --target-data."
    )


def _two_codes(header: list[str], above: list[tuple[int, str]], delimiter: str) -> Pair | None:
    """Names such as pt and en. Below another full row, they would be a pair of short words."""
    if any(sum(map(bool, _cells(line, delimiter))) > 1 for _, line in above):
        return None
    names = [name for name in header if name]
    return (names[0], names[1]) if re.fullmatch("[a-z]{2}\t[a-z]{2}", "\t".join(names)) else None


def _name(cell: str) -> str:
    return unicodedata.normalize("NFC", " ".join(cell.lstrip("\ufeff").split())).lower()


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line.replace("\r", " ")], delimiter=delimiter, skipinitialspace=True))


def _rows(path: Path, lines: list[str], start: int, delimiter: str, width: int) -> Iterator[_Row]:
    body = [line.replace("\r", " ") for line in lines[start:]]
    if delimiter == "\t" and _is_plain(body, width):
        yield from ((number, line.split("\t")) for number, line in enumerate(body, start + 1))
        return
    reader = csv.reader((f"{line}\n" for line in body), delimiter=delimiter, skipinitialspace=True, strict=True)
    number, spanning = start + 1, {}
    try:
        for cells in reader:
            yield number, cells
            if start + reader.line_num > number:
                spanning[number] = start + reader.line_num - number + 1
            number = start + reader.line_num + 1
    except csv.Error as error:
        uneven = [start + 1 + index for index in _uneven(body, width) if delimiter == "\t"]
        plain = f" If the quotes are text, mend line {uneven[0]}, which hasn't {width} cells." if uneven else ""
        raise HelixError(
            f"{path}, line {number}: a quoted cell doesn't end where it should ({error}). Put double quotes around "
            f"the whole cell, and double those inside it.{plain}"
        ) from None
    if spanning:
        say(
            f"{path}: quoted cells join {sum(spanning.values()):,} lines into {len(spanning):,} of the rows, "
            f"the first at line {min(spanning)}. Check that no stray quote has merged two pairs."
        )


def _is_plain(lines: list[str], width: int) -> bool:
    """Whether a TSV file's quotation marks belong to its sentences: a spreadsheet puts them around whole cells."""
    if _uneven(lines, width):
        return False
    return any('"' in cell and not _QUOTED.fullmatch(cell.strip()) for line in lines for cell in line.split("\t"))


def _uneven(lines: list[str], width: int) -> list[int]:
    return [index for index, line in enumerate(lines) if line.strip() and line.count("\t") != width - 1]
