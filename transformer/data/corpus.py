"""Find the corpus that the user means, and put its pairs in a form that doesn't depend on where they came from."""

import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from transformer.data import layouts, moses, tfds_sets, toy
from transformer.data.files import ARCHIVES, File, check_size
from transformer.data.pair_files import aligned_languages, read_aligned
from transformer.data.rows import SPLITS, Pair, Splits
from transformer.data.splits import canonical, hold_out, same_pair, same_source
from transformer.data.tokenizer import TUTORIAL, UNICODE
from transformer.data.vocabularies import is_ted
from transformer.errors import HelixError
from transformer.progress import say
from transformer.storage import digest


@dataclass(frozen=True)
class Edition:
    """Rules that turn files into a corpus. Stored runs rest on them, so a change to the pairs needs a new edition."""

    number: int
    endings: tuple[str, ...]  # of the files that count in a folder or an archive
    same: Callable[[Pair], Hashable]  # which pairs stay in one split
    unescape: bool
    tokenizer: str  # for any corpus but TED and the toy grammar


EDITIONS = (  # the newest first
    Edition(2, layouts.ANY_ENDING, same_source, True, UNICODE),
    Edition(1, (".train", ".dev", ".test"), same_pair, False, TUTORIAL),
)


@dataclass(frozen=True)
class CorpusSpec:
    """Which corpus to read, as the command line gives it."""

    data: str | None = None  # None for TED, "toy", a path, or a TFDS name
    languages: tuple[str, str] | None = None  # source, target
    columns: tuple[str, str] | None = None  # a table's source and target columns
    target_data: str | None = None  # the translations of `data`, line by line
    trust_alignment: bool = field(default=False, compare=False)  # take pairs that look out of line, or like ids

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
    tokenizer: str

    @cached_property
    def fingerprint(self) -> str:
        """Identifies the languages, each split's pairs and the tokenizer. Runs record it, so it must never change."""
        lines = ["\t".join(self.languages)]
        for split in SPLITS:
            lines += [split, digest("\t".join(pair) for pair in self.splits[split])]
        return digest(lines if self.tokenizer == TUTORIAL else [*lines, self.tokenizer])


def input_files(spec: CorpusSpec) -> list[Path]:
    """The user's files that the corpus may be read from: none for the toy grammar or a TFDS set."""
    kind = _kind(spec)
    if kind in ("toy", "tfds"):
        return []
    files = [Path(name).expanduser() for name in (spec.data, spec.target_data) if name]
    if kind == "folder":
        return [file for file in sorted(files[0].iterdir()) if file.is_file() and layouts.is_split_file(File.at(file))]
    for file in files:
        check_size(file, file.stat().st_size)
    return files


def read_corpus(spec: CorpusSpec, edition: Edition = EDITIONS[0]) -> Corpus:
    name, (source, target), found = _read(spec, edition)
    if edition.unescape and any(moses.ESCAPE.search(side) for pairs in found.values() for p in pairs for side in p):
        say("The corpus has Moses escapes, such as &quot;, which are read as the marks that they stand for.")
        found = {split: [(moses.unescape(a), moses.unescape(b)) for a, b in pairs] for split, pairs in found.items()}
    splits = {split: canonical(found.get(split, ())) for split in SPLITS}
    if not splits["train"]:
        raise HelixError(f"The corpus {spec.data} is empty: no training pair has both its sides. Check --data.")
    if missing := [split for split in SPLITS if not splits[split]]:
        splits |= hold_out(splits["train"], missing, edition.same, spec.data)
    tokenizer = TUTORIAL if spec.data == "toy" or is_ted(splits["train"]) else edition.tokenizer
    return Corpus(name, (source, target), splits, tokenizer)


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
    elif path.name.lower().endswith(ARCHIVES) and not (spec.target_data and path.suffix.lower() == ".zip"):
        kind = "archive"
    else:
        kind = "table" if spec.target_data is None else "aligned"
    if spec.target_data is not None:
        if kind != "aligned":
            raise HelixError(f"--target-data needs the text file that it translates as --data, not {spec.data}.")
        if not Path(spec.target_data).expanduser().is_file():
            raise HelixError(f"--target-data {spec.target_data} is not a file. Check its spelling.")
        if path.samefile(Path(spec.target_data).expanduser()):
            raise HelixError(f"--data and --target-data are both {path}. Give the translations as --target-data.")
    if spec.columns and kind not in ("table", "folder", "archive"):
        raise HelixError("--columns is for a table given as --data, such as a TSV file. Give one, or leave it out.")
    return kind


def _read(spec: CorpusSpec, edition: Edition) -> tuple[str, Pair, Splits]:
    """A short name, the languages, and the pairs as they were found."""
    path, languages = Path(spec.data or "").expanduser(), spec.languages
    match kind := _kind(spec):
        case "toy":
            if languages and tuple(languages) != toy.LANGUAGES:
                raise HelixError(f"The toy corpus is {' to '.join(toy.LANGUAGES)}. Leave out --languages.")
            return "toy", toy.LANGUAGES, toy.toy_pairs()
        case "tfds":
            name = spec.data or tfds_sets.TED
            label = tfds_sets.TED_NAME if name == tfds_sets.TED else re.sub("[/:]", "_", name)
            return label, *tfds_sets.read_tfds(name, languages)
        case "folder" | "archive":
            name = path.resolve().name if kind == "folder" else path.name.split(".")[0]
            request = layouts.Request(languages, spec.columns, spec.trust_alignment, edition.endings)
            languages, parts = layouts.read_layout(path, request)
        case "aligned":
            source, target = File.at(path), File.at(Path(spec.target_data or "").expanduser())
            name, languages = source.name.stem, languages or aligned_languages(source, target)
            parts = {"train": [read_aligned(source, target, spec.trust_alignment)]}
        case _:
            languages, rows = layouts.read_one_table(File.at(path), spec.columns, languages)
            name, parts = File.at(path).name.stem, {"train": [rows]}
    if not spec.trust_alignment:
        for rows in (rows for shards in parts.values() for rows in shards):
            rows.check()
    return name, languages, layouts.joined(parts)
