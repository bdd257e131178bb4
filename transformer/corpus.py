"""Find the corpus that the user means, and put its pairs in a form that doesn't depend on where they came from."""

import hashlib
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from transformer import toy
from transformer.pair_files import Pair, read_folder

SPLITS = ("train", "validation", "test")


@dataclass(frozen=True)
class CorpusSpec:
    """Which corpus to read, as the command line gives it."""

    data: str | None = None  # None for TED, "toy", a path, or a TFDS name
    languages: tuple[str, str] | None = None  # source, target
    columns: tuple[str, str] | None = None  # a table's source and target columns
    target_data: str | None = None  # the translations of `data`, line by line


@dataclass(frozen=True)
class Corpus:
    """Sentence pairs in canonical form and order."""

    name: str
    languages: tuple[str, str]
    splits: dict[str, list[Pair]]

    @cached_property
    def fingerprint(self) -> str:
        """Identifies the languages and each split's pairs. Runs record it, so it must never change."""
        lines = ["\t".join(self.languages)]
        for split in SPLITS:
            lines += [split, digest("\t".join(pair) for pair in self.splits[split])]
        return digest(lines)


def digest(lines: Iterable[str]) -> str:
    """The first 64 bits of the lines' SHA-256, in hexadecimal."""
    total = hashlib.sha256()
    for line in lines:
        total.update(f"{line}\n".encode())
    return total.hexdigest()[:16]


def read_corpus(spec: CorpusSpec) -> Corpus:
    if spec.data == "toy":
        return Corpus("toy", toy.LANGUAGES, {split: _canonical(pairs) for split, pairs in toy.toy_pairs().items()})
    path, languages = Path(spec.data or ""), spec.languages or ("pt", "en")
    splits = read_folder(path, languages)
    return Corpus(path.name, languages, {split: _canonical(pairs) for split, pairs in splits.items()})


def _canonical(pairs: Iterable[Pair]) -> list[Pair]:
    """Ordered by a hash, so that any stretch is a fair sample, and both directions of translation agree."""
    tidy = ((_tidy(source), _tidy(target)) for source, target in pairs)
    return sorted(tidy, key=lambda pair: (digest(sorted(pair)), pair))


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split()))
