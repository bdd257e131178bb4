"""Read sentence pairs from two files that translate each other line by line."""

import re
from dataclasses import replace

from transformer.data.alignment import better_pairing
from transformer.data.files import File
from transformer.data.pair_records import FORMATS
from transformer.data.rows import TRUST, Pair, Rows, complete_rows
from transformer.data.text_files import read_lines
from transformer.errors import HelixError
from transformer.progress import say


def read_aligned(source: File, target: File, trusted: bool) -> Rows:
    """Line n goes with line n, unless the lengths show that one file has empty lines to spare."""
    for file in () if trusted else (source, target):
        if file.name.suffix.lower() in FORMATS:
            raise HelixError(
                f"{file.where} holds records, whose markup would be read as words. Give one such file with both "
                "languages as --data, or two plain text files with one sentence on each line."
            )
    names, sides = (source.where, target.where), (read_lines(source), read_lines(target))
    filled = [[index for index, line in enumerate(lines) if line.strip()] for lines in sides]
    ends = [indices[-1] + 1 if indices else 0 for indices in filled]  # empty lines at the end don't count
    equally_long = len(sides[0]) == len(sides[1]) or ends[0] == ends[1]

    def rows(numbered: list[tuple[int, str, str]]) -> Rows:
        return replace(complete_rows(numbered, " and ".join(names)), sides=(source.path.name, target.path.name))

    if len(filled[0]) == len(filled[1]) and filled[0] != filled[1]:
        in_order = set(zip(*filled, strict=True))
        by_line = {(index, index) for index in set(filled[0]) & set(filled[1])}
        first = min(in_order - by_line)
        blank = f"{names[first[0] < first[1]]}, line {min(first) + 1}"
        better = better_pairing(*sides, by_line, in_order)
        if better is in_order:
            say(f"{blank}: skipped this empty line and any others, since the sentences match without them.")
            return rows([(a + 1, sides[0][a], sides[1][b]) for a, b in sorted(in_order)])
        if not (equally_long and (better is by_line or by_line <= in_order or trusted)):
            message = (
                f"{blank}: the line is empty, and that of the other file is not. The lengths don't show whether the "
                "pairs after it are in line, so compare the files there. If a translation is missing, delete that line "
                "of both files. Delete it from one only if that brings the next pairs into line."
            )
            raise HelixError(f"{message} {TRUST}" if equally_long else message)
    numbered = list(zip(range(1, min(ends) + 1), *sides, strict=False))
    if not equally_long:
        raise HelixError(
            f"{names[0]} has {ends[0]:,} lines and {names[1]} has {ends[1]:,}, and each line must translate the same "
            f"line of the other file: {rows(numbered).fault() or 'compare them to find where they part.'}"
        )
    return rows(list(zip(range(1, max(ends) + 1), *(lines + [""] * max(ends) for lines in sides), strict=False)))


def aligned_languages(source: File, target: File) -> Pair:
    """The two-letter codes in names such as news.pt and news.en, if that is all that tells them apart."""
    first, second = (set(re.split(r"[._]", str(file.name).lower())) for file in (source, target))
    codes = [*(first - second), *(second - first)]
    if len(first) == len(second) and re.fullmatch("[a-z]{2} [a-z]{2}", " ".join(codes)):
        return codes[0], codes[1]
    return "source", "target"
