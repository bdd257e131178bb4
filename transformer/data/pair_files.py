"""Read sentence pairs from files that translate each other line by line: two files, a folder, or an archive."""

import lzma
import re
import tarfile
import zlib
from collections.abc import Callable, Collection, Iterable
from itertools import zip_longest
from pathlib import Path, PurePosixPath

import numpy as np

from transformer.data.text_files import check_size, read_lines, split_lines
from transformer.errors import HelixError
from transformer.progress import say

Pair = tuple[str, str]
Splits = dict[str, list[Pair]]

SUFFIXES = {"train": "train", "validation": "dev", "test": "test"}
TED_LANGUAGES = ("pt", "en")
_VISIBLE = re.compile(r"[^\s\xad\u200b-\u200f\u2060\ufeff]")

_STRETCH = 100  # lines whose lengths are compared, to notice that two files have slipped


def read_aligned(source: Path, target: Path) -> list[Pair]:
    if source.samefile(target):
        raise HelixError(f"--data and --target-data are both {source}. Give the translations as --target-data.")
    return _align(str(source), read_lines(source), str(target), read_lines(target))


def aligned_languages(source: Path, target: Path) -> Pair:
    """The two-letter codes in names such as news.pt and news.en, if that is all that tells them apart."""
    first, second = (set(re.split(r"[._]", path.name.lower())) for path in (source, target))
    codes = [*(first - second), *(second - first)]
    if len(first) == len(second) and re.fullmatch("[a-z]{2} [a-z]{2}", " ".join(codes)):
        return codes[0], codes[1]
    return "source", "target"


def folder_languages(folder: Path) -> Pair:
    found = sorted(path.stem for path in folder.glob("[!.]*.train"))
    if len(found) > 1 and found != sorted(TED_LANGUAGES):
        raise HelixError(
            f"{folder} holds {', '.join(found)}. Say which to translate from and to, as --languages "
            f"{found[0]},{found[1]}."
        )
    return TED_LANGUAGES


def read_folder(folder: Path, languages: Pair) -> Splits:
    names = {path.name for path in folder.iterdir()}
    return _read_splits(str(folder), names, lambda name: read_lines(folder / name), languages)


def read_archive(path: Path, languages: Pair) -> Splits:
    """Read the folder of these languages from a tar archive, without unpacking it."""
    source, target = languages
    wanted = {f"{language}.{suffix}" for language in languages for suffix in SUFFIXES.values()}
    folders: dict[PurePosixPath, dict[str, bytes]] = {}
    try:
        with tarfile.open(path) as archive:
            for member in archive:
                name = PurePosixPath(member.name)
                if member.isfile() and name.name in wanted and (file := archive.extractfile(member)):
                    check_size(f"{path}/{name}", member.size)
                    folders.setdefault(name.parent, {})[name.name] = file.read()
            while archive.fileobj and archive.fileobj.read(2**20):  # the checksum comes last
                pass
    except (tarfile.TarError, EOFError, OSError, zlib.error, lzma.LZMAError):
        raise HelixError(f"{path} is not a whole tar archive. It may be a cut download: fetch it again.") from None
    whole = [folder for folder, files in folders.items() if {f"{source}.train", f"{target}.train"} <= set(files)]
    whole = [folder for folder in whole if folder.name in (f"{source}_to_{target}", f"{target}_to_{source}")] or whole
    if len(whole) != 1:
        raise HelixError(
            f"{path} has {len(whole)} folders with {source}.train and {target}.train, and one is needed. "
            "Name other --languages, or unpack it and give one folder as --data."
        )
    where, files = f"{path}/{whole[0]}", folders[whole[0]]
    return _read_splits(where, files, lambda name: split_lines(files[name], f"{where}/{name}"), languages)


def complete_pairs(rows: Iterable[tuple[int, str, str]], where: str, unit: str = "line") -> list[Pair]:
    """Keep the numbered rows that have both sides, and report the others."""
    pairs = []
    halves: list[int] = []
    blanks: list[int] = []
    for number, source, target in rows:
        worded = [bool(_VISIBLE.search(side)) for side in (source, target)]
        if all(worded):
            pairs.append((source, target))
        else:
            (halves if any(worded) else blanks).append(number)
    for numbers, reason in ((halves, "one side is empty"), (blanks, "both sides are empty")):
        if numbers:
            say(f"{where}: dropped {len(numbers):,} where {reason}, the first at {unit} {numbers[0]}.")
    return pairs


def _read_splits(where: str, names: Collection[str], lines: Callable[[str], list[str]], languages: Pair) -> Splits:
    splits = {}
    for split, suffix in SUFFIXES.items():
        source, target = (f"{language}.{suffix}" for language in languages)
        missing = [name for name in (source, target) if name not in names]
        if not missing:
            splits[split] = _align(f"{where}/{source}", lines(source), f"{where}/{target}", lines(target))
        elif split == "train" or len(missing) == 1:
            raise HelixError(
                f"{where} has no {' or '.join(missing)}. A corpus folder holds LANGUAGE.train, and if you like "
                "LANGUAGE.dev and LANGUAGE.test, for both of --languages."
            )
    return splits


def _align(source_name: str, source: list[str], target_name: str, target: list[str]) -> list[Pair]:
    where = f"{source_name} and {target_name}"
    filled = [[number for number, line in enumerate(lines, 1) if line.strip()] for lines in (source, target)]
    if len(filled[0]) == len(filled[1]) and filled[0] != filled[1]:
        first, second = next(numbers for numbers in zip(*filled, strict=True) if numbers[0] != numbers[1])
        raise HelixError(
            f"{source_name if first > second else target_name}, line {min(first, second)}: the line is empty, and the "
            f"same line of {target_name if first > second else source_name} is not, so the pairs after it may be out "
            "of line. Delete the empty line or, if a translation is missing, that line of both files."
        )
    ends = [numbers[-1] if numbers else 0 for numbers in filled]  # empty lines at the end don't count
    if len(source) != len(target) and ends[0] != ends[1]:
        raise HelixError(
            f"{source_name} has {ends[0]:,} lines and {target_name} has {ends[1]:,}. Each line must translate the "
            "same line of the other file: add or delete lines where they part."
        )
    rows = zip_longest(source[: max(ends)], target[: max(ends)], fillvalue="")
    pairs = complete_pairs(((number, *row) for number, row in enumerate(rows, 1)), where)
    if line := _first_slip(source[: min(ends)], target[: min(ends)]):
        say(f"Warning: by their lengths, {where} seem out of line near lines {line} to {line + _STRETCH - 1}.")
    return pairs


def _first_slip(source: list[str], target: list[str]) -> int | None:
    """The first line of a stretch where lengths correlate far better with a nearby line's than with their own."""
    count = len(source) // _STRETCH * _STRETCH
    if not count:
        return None

    def standard(lengths: np.ndarray) -> np.ndarray:
        stretches = lengths.reshape(-1, _STRETCH)
        return (stretches - stretches.mean(1, keepdims=True)) / (stretches.std(1, keepdims=True) + 1e-9)

    first, second = (np.fromiter(map(len, lines), float, count) for lines in (source, target))
    own, *nearby = ((standard(first) * standard(np.roll(second, shift))).mean(1) for shift in (0, -2, -1, 1, 2))
    slipped = np.flatnonzero(np.max(nearby, axis=0) > np.maximum(own, 0) + 0.5)
    return int(slipped[0]) * _STRETCH + 1 if len(slipped) else None
