"""Find the corpus that the user means, and put its pairs in a form that doesn't depend on where they came from."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path

from transformer.data import pair_files, text_files, tfds_sets, toy
from transformer.data.pair_files import Pair, Splits
from transformer.data.pair_tables import read_table
from transformer.errors import HelixError
from transformer.progress import say
from transformer.storage import digest

SPLITS = tuple(pair_files.SUFFIXES)

_ARCHIVES = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
_HELD_OUT_SHARE, _HELD_OUT_MOST = 0.05, 2000  # of the distinct pairs, for a split that the corpus lacks


@dataclass(frozen=True)
class CorpusSpec:
    """Which corpus to read, as the command line gives it."""

    data: str | None = None  # None for TED, "toy", a path, or a TFDS name
    languages: tuple[str, str] | None = None  # source, target
    columns: tuple[str, str] | None = None  # a table's source and target columns
    target_data: str | None = None  # the translations of `data`, line by line

    def __post_init__(self) -> None:
        for flag, names in (("--languages", self.languages), ("--columns", self.columns)):
            if names is not None and (isinstance(names, str) or len(names) != 2 or names[0] == names[1]):
                raise HelixError(f"{flag} takes two different names, the source's first, such as pt,en.")
        for language in self.languages or ():
            if not re.fullmatch(r"[\w-]{1,32}", language):
                raise HelixError(f"--languages takes short names such as pt or pt-BR, and {language!r} is not one.")


@dataclass(frozen=True)
class Corpus:
    """Sentence pairs in canonical form and order."""

    name: str
    languages: tuple[str, str]
    splits: Splits

    @cached_property
    def fingerprint(self) -> str:
        """Identifies the languages and each split's pairs. Runs record it, so it must never change."""
        lines = ["\t".join(self.languages)]
        for split in SPLITS:
            lines += [split, digest("\t".join(pair) for pair in self.splits[split])]
        return digest(lines)


def input_files(spec: CorpusSpec) -> list[Path]:
    """The user's files that the corpus may be read from: none for the toy grammar or a TFDS set."""
    kind = _kind(spec)
    if kind in ("toy", "tfds"):
        return []
    files = [Path(name).expanduser() for name in (spec.data, spec.target_data) if name]
    if kind == "folder":
        names = [f"{a}.{b}" for a in spec.languages or ("*",) for b in pair_files.SUFFIXES.values()]
        files = [file for name in names for file in sorted(files[0].glob(name)) if file.is_file()]
    for file in files:
        text_files.check_size(file, file.stat().st_size)
    return files


def read_corpus(spec: CorpusSpec) -> Corpus:
    name, (source, target), found = _read(spec)
    splits = {split: _canonical(found.get(split, ())) for split in SPLITS}
    if not splits["train"]:
        raise HelixError(f"The corpus {spec.data} is empty: no training pair has both its sides. Check --data.")
    if missing := [split for split in SPLITS if not splits[split]]:
        splits |= _hold_out(splits["train"], missing, spec.data)
    return Corpus(name, (source, target), splits)


def _kind(spec: CorpusSpec) -> str:
    path = Path(spec.data or "").expanduser()
    if spec.data == "toy":
        kind = "toy"
    elif spec.data is None or tfds_sets.is_tfds_name(spec.data):
        kind = "tfds"
    elif spec.data and path.is_dir():
        kind = "folder"
    elif not path.is_file():
        raise HelixError(f"--data {spec.data} is not a file or a folder. Check its spelling.")
    elif path.name.lower().endswith(_ARCHIVES):
        kind = "archive"
    else:
        kind = "table" if spec.target_data is None else "aligned"
    if spec.target_data is not None:
        if kind != "aligned":
            raise HelixError(f"--target-data needs the text file that it translates as --data, not {spec.data}.")
        if not Path(spec.target_data).expanduser().is_file():
            raise HelixError(f"--target-data {spec.target_data} is not a file. Check its spelling.")
    if spec.columns and kind != "table":
        raise HelixError("--columns is for one TSV or CSV file given as --data. Give such a file, or leave it out.")
    return kind


def _read(spec: CorpusSpec) -> tuple[str, Pair, Splits]:
    """A short name, the languages, and the pairs as they were found."""
    path, languages = Path(spec.data or "").expanduser(), spec.languages
    match _kind(spec):
        case "toy":
            if languages and tuple(languages) != toy.LANGUAGES:
                raise HelixError(f"The toy corpus is {' to '.join(toy.LANGUAGES)}. Leave out --languages.")
            return "toy", toy.LANGUAGES, toy.toy_pairs()
        case "tfds":
            name = spec.data or tfds_sets.TED
            label = tfds_sets.TED_NAME if name == tfds_sets.TED else re.sub("[/:]", "_", name)
            return label, *tfds_sets.read_tfds(name, languages)
        case "folder":
            languages = languages or pair_files.folder_languages(path)
            return path.resolve().name, languages, pair_files.read_folder(path, languages)
        case "archive":
            languages = languages or pair_files.TED_LANGUAGES
            return path.name.split(".")[0], languages, pair_files.read_archive(path, languages)
        case "aligned":
            target = Path(spec.target_data or "").expanduser()
            languages = languages or pair_files.aligned_languages(path, target)
            return path.stem, languages, {"train": pair_files.read_aligned(path, target)}
        case _:
            languages, pairs = read_table(path, spec.columns, languages)
            return path.stem, languages, {"train": pairs}


def _canonical(pairs: Iterable[Pair]) -> list[Pair]:
    """Ordered by a hash, so that any stretch is a fair sample, and both directions of translation agree."""
    tidy = ((_tidy(source), _tidy(target)) for source, target in pairs)
    return sorted(tidy, key=lambda pair: (digest(sorted(pair)), pair))


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split()))


def _hold_out(train: list[Pair], missing: list[str], data: str | None) -> Splits:
    """Take the missing splits from the start of the canonical order. A pair's copies stay in one split."""
    groups = [list(copies) for _, copies in groupby(train, key=sorted)]
    if len(groups) <= len(missing):
        raise HelixError(
            f"The corpus {data} has too few different pairs ({len(groups)}) to set some aside for "
            f"{' and '.join(missing)}. Give it more: a model needs thousands."
        )
    size = min(max(1, int(len(groups) * _HELD_OUT_SHARE)), _HELD_OUT_MOST)
    parts = {split: groups[index * size : (index + 1) * size] for index, split in enumerate(missing)}
    parts["train"] = groups[len(missing) * size :]
    splits = {split: [pair for copies in part for pair in copies] for split, part in parts.items()}
    for split in missing:
        say(f"The corpus has no {split} split. Training pairs set aside for it: {len(splits[split]):,}.")
    return splits
