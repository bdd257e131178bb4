"""Find a corpus's splits among the files of a folder or an archive, by their names."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from transformer.data import pair_records
from transformer.data.files import File, check_size, files_in
from transformer.data.pair_files import read_aligned
from transformer.data.pair_tables import read_table
from transformer.data.rows import Pair, Rows, Splits
from transformer.errors import HelixError

# What each split's files may be called. The first that is found counts.
SPLIT_NAMES = {"train": ("train",), "validation": ("dev", "valid", "validation", "val"), "test": ("test",)}
TED_LANGUAGES = ("pt", "en")
ANY_ENDING = ("",)

_TABLES = (".tsv", ".csv", *pair_records.FORMATS)
_LAYOUT = (
    "A corpus folder holds LANGUAGE.train or train.LANGUAGE for both of --languages, or else a table such as "
    "train.tsv. The dev (or valid) and test splits are named likewise, and may be left out."
)
Parts = dict[str, list[Rows]]  # each split's, since a split may come in shards


@dataclass(frozen=True)
class Request:
    languages: Pair | None
    columns: Pair | None
    trusted: bool  # the user vouches for the alignment
    endings: tuple[str, ...] = ANY_ENDING  # of the files that count


def read_one_table(file: File, columns: Pair | None, languages: Pair | None) -> tuple[Pair, Rows]:
    reader = pair_records.read_records if file.name.suffix.lower() in pair_records.FORMATS else read_table
    return reader(file, columns, languages)


def is_split_file(file: File) -> bool:
    return any(word in names for word in re.split(r"[-_.]", str(file.name)) for names in SPLIT_NAMES.values())


def read_layout(path: Path, request: Request) -> tuple[Pair, Parts]:
    """The languages, and each split's rows."""
    with files_in(path) as everything:
        files = [file for file in everything if file.path.name.endswith(request.endings)]
        sides = [(language, file) for file in files if (language := _language(file, "train"))]
        found = sorted({language for language, _ in sides})  # among them log, for a train.log
        if _shards(files, "train") and not set(request.languages or TED_LANGUAGES) <= set(found):
            return _read_tables(path, files, request)
        tables = [file for file in files if file.name.suffix.lower() in _TABLES or len(files) == 1]
        if not sides and len(tables) == 1 and not path.is_dir():
            languages, rows = read_one_table(tables[0], request.columns, request.languages)
            return languages, {"train": [rows]}
        if request.columns:
            raise HelixError(
                f"--columns is for tables, and {path} has no table such as train.tsv. Give the table's own file as "
                "--data, out of any archive, or leave --columns out."
            )
        if not request.languages and len(found) > 1 and not set(TED_LANGUAGES) <= set(found):
            raise HelixError(
                f"{path} holds {', '.join(found)}. Say which to translate from and to, as --languages "
                f"{found[0]},{found[1]}."
            )
        languages = request.languages or TED_LANGUAGES
        ending = [[file for file in files if file.name.suffix == f".{language}"] for language in languages]
        if not sides and len(ending[0]) == len(ending[1]) == 1 and not path.is_dir():  # such as news.pt and news.en
            return languages, {"train": [read_aligned(ending[0][0], ending[1][0], request.trusted)]}
        chosen = files if path.is_dir() else _archive_folder(path, files, languages)
        return languages, _read_sides(path, chosen, languages, request)


def joined(parts: Parts) -> Splits:
    return {split: [pair for rows in shards for pair in rows.pairs] for split, shards in parts.items()}


def _language(file: File, split: str) -> str | None:
    """pt, for the split train and the file pt.train or train.pt."""
    first, _, second = str(file.name).partition(".")
    if split not in (first, second) or not second or "." in second or file.name.suffix.lower() in _TABLES:
        return None
    return first if second == split else second


def _shards(files: list[File], split: str) -> list[File]:
    """Tables such as train.tsv, or train-00000-of-00002.parquet."""
    tables = (file for file in files if file.name.suffix.lower() in _TABLES)
    return [file for file in tables if re.fullmatch(rf"{split}(-\d+-of-\d+.*)?", file.name.stem)]


def _read_tables(path: Path, files: list[File], request: Request) -> tuple[Pair, Parts]:
    languages, parts = request.languages, defaultdict(list)
    for split, names in SPLIT_NAMES.items():
        shards, size = next(filter(None, (_shards(files, name) for name in names)), []), 0
        if len({(shard.path.parent, shard.name.suffix) for shard in shards}) > 1:
            raise HelixError(f"{path} has {split} twice, as {shards[0].path} and {shards[-1].path}. Keep one of them.")
        for shard in shards:
            # The first table's languages choose the others' columns, which may stand in another order.
            languages, rows = read_one_table(shard, request.columns, languages)
            parts[split].append(rows)
            size += sum(len(source) + len(target) for source, target in rows.pairs)
            check_size(f"The {split} split of {path}", size)
    return languages or TED_LANGUAGES, parts


def _archive_folder(path: Path, files: list[File], languages: Pair) -> list[File]:
    source, target = languages
    folders: dict[PurePosixPath, list[File]] = defaultdict(list)
    for file in files:
        folders[file.path.parent].append(file)
    whole = [folder for folder, own in folders.items() if {source, target} <= {_language(f, "train") for f in own}]
    whole = [folder for folder in whole if folder.name in (f"{source}_to_{target}", f"{target}_to_{source}")] or whole
    if len(whole) != 1:
        raise HelixError(
            f"{path} has {len(whole)} folders with {source}.train and {target}.train, and one is needed. An archive "
            f"may also hold one table, or two files that end in .{source} and .{target}. Name other --languages, or "
            "unpack it and give a part as --data."
        )
    return folders[whole[0]]


def _read_sides(path: Path, files: list[File], languages: Pair, request: Request) -> Parts:
    parts = {}
    files = sorted(files, key=lambda file: file.path.name.split(".")[0] not in languages)  # pt.train before train.pt
    for split, names in SPLIT_NAMES.items():
        for name in names:
            source, target = (next((f for f in files if _language(f, name) == each), None) for each in languages)
            if source and target:
                parts[split] = [read_aligned(source, target, request.trusted)]
                break
            if source or target or split == "train":
                missing = [f"{each}.{name}" for each, file in zip(languages, (source, target), strict=True) if not file]
                raise HelixError(f"{path} has no {' or '.join(missing)}. {_LAYOUT}")
    return parts
