"""Numbered pairs, as any reader finds them, and the checks that they are sentences beside their translations."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from transformer.data.alignment import first_fault
from transformer.errors import HelixError
from transformer.progress import say

Pair = tuple[str, str]
Splits = dict[str, list[Pair]]

SPLITS = ("train", "validation", "test")
SIDE_NAMES = (("source", "target"), ("src", "tgt"))
SAMPLE = 1000  # rows that show what a column holds
TRUST = "If the pairs are right as they stand, add --trust-alignment."

_ON_PURPOSE = "To translate such text on purpose, add --trust-alignment."
_VISIBLE = re.compile(r"[^\s\xad\u200b-\u200f\u2060\ufeff]")


@dataclass(frozen=True)
class Rows:
    where: str
    numbers: list[int]
    pairs: list[Pair]
    sides: Pair = ("its source", "its target")  # what messages call them
    unit: str = "line"
    advice: str = "Give the files or the columns that hold the sentences."  # for a side that holds something else

    def check(self) -> None:
        for name, cells in zip(self.sides, zip(*self.pairs[:SAMPLE], strict=True), strict=False):
            if _are_ids(cells):
                raise HelixError(
                    f"{self.where}: {name} holds ids or labels, such as {cells[0][:40]!r}, and not sentences. "
                    f"{self.advice} {_ON_PURPOSE}"
                )
            if _are_ids([cell.strip().partition("\t")[0] for cell in cells]):
                raise HelixError(
                    f"{self.where}: {name} has an id or a label before each sentence, as in {cells[0][:40]!r}. Keep "
                    f"only the sentences, and every line in its place. {_ON_PURPOSE}"
                )
        if fault := self.fault():
            raise HelixError(f"{self.where}: {fault} {TRUST}")

    def fault(self) -> str | None:
        """Where the two sides part, and what to do about it."""
        fault = first_fault([source for source, _ in self.pairs], [target for _, target in self.pairs])
        if fault is None:
            return None
        start, stop = self.numbers[fault.start], self.numbers[fault.stop - 1]
        stretch = f"from about {self.unit} {start:,} to {stop:,}"
        if fault.shift is None:
            return (
                f"{stretch}, the lengths of {' and '.join(self.sides)} are unrelated, so they don't translate each "
                "other. Check that they belong together, in the same order."
            )
        late, count = self.sides[fault.shift > 0], abs(fault.shift)
        return (
            f"{stretch}, the pairs are out of line: by their lengths, the sentences of {late} come {count} late. "
            f"Compare the two sides around {self.unit} {start:,}, and restore the sentence that one side lacks, or "
            "delete the one that has no translation."
        )


def complete_rows(rows: Iterable[tuple[int, str, str]], where: str, unit: str = "line") -> Rows:
    """Keep the numbered rows that have both sides, and report the others."""
    kept = Rows(where, [], [], unit=unit)
    halves: list[int] = []
    blanks: list[int] = []
    for number, source, target in rows:
        worded = [has_text(source), has_text(target)]
        if all(worded):
            kept.numbers.append(number)
            kept.pairs.append((source, target))
        else:
            (halves if any(worded) else blanks).append(number)
    for numbers, reason in ((halves, "one side is empty"), (blanks, "both sides are empty")):
        if numbers:
            say(f"{where}: dropped {len(numbers):,} where {reason}, the first at {unit} {numbers[0]}.")
    return kept


def has_text(cell: str) -> bool:
    return bool(_VISIBLE.search(cell))


def column_advice(columns: Mapping[str, Sequence[str]]) -> str:
    """Names the columns that hold sentences, given some cells of each."""
    filled = {name: list(filter(has_text, cells)) for name, cells in columns.items()}
    worded = {name: cells[0] for name, cells in filled.items() if cells and not _are_ids(cells)}
    if len(worded) == 2:
        return f"The sentences are in columns {' and '.join(worded)}: give --columns {','.join(worded)}."
    listed = ", ".join(f"{name} ({cell[:30]!r})" for name, cell in list(worded.items())[:8])
    if len(worded) > 2:
        return f"Give two of these columns as --columns SOURCE,TARGET: {listed}."
    return (
        "It has no two columns of sentences. For a file in each language, give plain text, with one sentence on each "
        "line and nothing else, as --data and --target-data."
    )


def language_labels(names: Pair) -> Pair:
    source, target = (re.sub(r"\W+", "-", name)[:32] for name in names)
    return source, target


def _are_ids(cells: Sequence[str]) -> bool:
    """Or else labels that repeat: one, such as a language's code, or a few single words, such as genres."""
    ids = sum(cell.isascii() and _is_id(cell.strip()) for cell in cells)
    labels = set(cells)
    words = all(label.isascii() and " " not in label.strip() for label in labels)
    return ids >= 0.9 * len(cells) or (len(cells) >= 20 * len(labels) and (words or len(labels) == 1))


def _is_id(cell: str) -> bool:
    """A number, a date, or one word with a digit, such as s17."""
    return not any(map(str.isalpha, cell)) or (" " not in cell and any(map(str.isdigit, cell)))
