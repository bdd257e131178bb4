"""Read sentence pairs from two columns of a TSV or CSV file."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count, islice, zip_longest

from transformer.data.files import File
from transformer.data.rows import SAMPLE, SIDE_NAMES, Pair, Rows, column_advice, complete_rows, language_labels
from transformer.data.text_files import read_lines
from transformer.errors import HelixError
from transformer.progress import say

_DELIMITERS = "\t;|,"  # the comma last, since sentences are full of them
_HEADER_LINES = 20  # the header is among these first lines, perhaps below a title
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')

_Row = tuple[int, list[str]]  # its first line's number, its cells


def read_table(file: File, columns: Pair | None, languages: Pair | None) -> tuple[Pair, Rows]:
    """The languages, which are the columns' names unless given, and the pairs."""
    where, lines = file.where, read_lines(file)
    if not any(map(str.strip, lines)):
        raise HelixError(f"{where} is empty. Give a table with one pair of sentences in each row.")
    if columns and all(re.fullmatch("[1-9][0-9]?", column) for column in columns):
        header, start, names = None, 0, SIDE_NAMES[0]
        delimiter, top = _top_rows(lines)
        source, target = (int(column) - 1 for column in columns)
        first = top[0] + [""] * (max(source, target) + 1 - len(top[0]))
        labels = [str(number) for number in range(1, len(first) + 1)]
        say(f"{where}: with numbered columns, the first row is read as a pair. If it is a header, give its names.")
    else:
        start, delimiter, header, names = _find_header(where, lines, columns, languages)
        source, target, first, labels = header.index(names[0]), header.index(names[1]), header, header
    width = len(first)
    least = max(source + 1, target + 1, _filled(first))
    widths = range(least, width + 1) if delimiter == "\t" else range(width, width + 1)
    rows = []
    sample: list[list[str]] = []
    for number, cells in _rows(where, lines, start, delimiter, widths):
        if not any(map(str.strip, cells)):
            rows.append((number, "", ""))
        elif not _fits(cells, delimiter, widths):
            raise HelixError(
                f"{where}, line {number}: {len(cells)} cells, where {width} are expected. Add what is missing, or put "
                f"double quotes around a sentence that holds {delimiter!r}."
            )
        elif header and (_name(cells[source]), _name(cells[target])) == names:
            say(f"{where}: dropped line {number}, which repeats the header.")
        else:
            rows.append((number, cells[source], cells[target]))
            if len(sample) < SAMPLE:
                sample.append(cells)
    sides, advice = (f"column {labels[source]}", f"column {labels[target]}"), _advice(labels, sample)
    return languages or language_labels(names), replace(complete_rows(rows, where), sides=sides, advice=advice)


def _top_rows(lines: list[str]) -> tuple[str, list[list[str]]]:
    """The delimiter that splits most of the first lines, and their cells."""
    top = list(islice(filter(str.strip, lines), _HEADER_LINES))
    delimiter = max(_DELIMITERS, key=lambda mark: sum(len(_cells(line, mark)) > 1 for line in top))
    return delimiter, [_cells(line, delimiter) for line in top]


def _advice(labels: Iterable[str], rows: list[list[str]]) -> str:
    return column_advice(dict(zip(labels, zip_longest(*rows, fillvalue=""), strict=False)))


def _filled(cells: list[str]) -> int:
    """How many cells there are without the empty ones at the end."""
    return max((number for number, cell in enumerate(cells, 1) if cell.strip()), default=0)


def _fits(cells: list[str], delimiter: str, widths: range) -> bool:
    """Tabs at a line's end can't be seen, and don't count. A comma too many may be one inside a sentence."""
    return len(cells) in widths or (delimiter == "\t" and len(cells) > widths[-1] >= _filled(cells))


def _find_header(
    where: str, lines: list[str], columns: Pair | None, languages: Pair | None
) -> tuple[int, str, list[str], Pair]:
    """The header's line number, the delimiter, the header's names, and the two of them to read."""
    top = [(number, line) for number, line in enumerate(lines[:_HEADER_LINES], 1) if line.strip()]
    for index, (number, line) in enumerate(top):
        for delimiter in _DELIMITERS:
            header = [_name(cell) for cell in _cells(line, delimiter)]
            choices = [columns] if columns else [languages or _two_codes(header, top[:index], delimiter), *SIDE_NAMES]
            for source, target in filter(None, choices):
                names = _name(source), _name(target)
                if not set(names) <= set(header):
                    continue
                if names[0] == names[1] or max(map(header.count, names)) > 1:
                    raise HelixError(f"{where}, line {number}: {source} and {target} must each name one column.")
                if index:
                    say(f"{where}: skipped what stands above the header, which is line {number}.")
                if not columns:
                    say(f"{where}: translating column {source} to column {target}. --columns chooses others.")
                return number, delimiter, header, names
    problem = f"has no header with the columns {' and '.join(columns)}" if columns else "needs its columns named"
    _, rows = _top_rows(lines)
    raise HelixError(
        f"{where} {problem}. It starts with {top[0][1][:80] if top else ''!r}. If that is a header, give two of its "
        f"names as --columns SOURCE,TARGET. If not: {_advice(map(str, count(1)), rows[1:] or rows)}"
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


def _rows(where: str, lines: list[str], start: int, delimiter: str, widths: range) -> Iterator[_Row]:
    body = [line.replace("\r", " ") for line in lines[start:]]
    if delimiter == "\t" and _is_plain(body, widths):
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
        uneven = [start + 1 + index for index in _uneven(body, widths) if delimiter == "\t"]
        plain = f" If the quotes are text, mend line {uneven[0]}, which hasn't {widths[0]} cells." if uneven else ""
        raise HelixError(
            f"{where}, line {number}: a quoted cell doesn't end where it should ({error}). Put double quotes around "
            f"the whole cell, and double those inside it.{plain}"
        ) from None
    if spanning:
        say(
            f"{where}: quoted cells join {sum(spanning.values()):,} lines into {len(spanning):,} of the rows, "
            f"the first at line {min(spanning)}. Check that no stray quote has merged two pairs."
        )


def _is_plain(lines: list[str], widths: range) -> bool:
    """Whether a TSV file's quotation marks belong to its sentences: a spreadsheet puts them around whole cells."""
    if _uneven(lines, widths) or _only_quotes_make_it_even(lines, widths[-1]):
        return False
    return any('"' in cell and not _QUOTED.fullmatch(cell.strip()) for line in lines for cell in line.split("\t"))


def _only_quotes_make_it_even(lines: list[str], width: int) -> bool:
    """Before an empty last column, each line of a quoted cell could pass for a row that lacks its trailing tab."""
    if all(line.count("\t") == width - 1 for line in lines if line.strip()):
        return False
    rows = csv.reader((f"{line}\n" for line in lines), delimiter="\t", skipinitialspace=True, strict=True)
    try:
        return all(len(cells) == width for cells in rows if any(map(str.strip, cells)))
    except csv.Error:
        return False


def _uneven(lines: list[str], widths: range) -> list[int]:
    return [index for index, line in enumerate(lines) if line.strip() and not _fits(line.split("\t"), "\t", widths)]
