"""A corpus as token ids: the folder that holds it, and the cache that all runs share."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import filelock
import numpy as np

from transformer import storage
from transformer.config import ModelConfig
from transformer.data.corpus import SPLITS, Corpus, CorpusSpec, input_files, read_corpus
from transformer.data.sentences import UNK, Pairs, Sentences
from transformer.data.tokenizer import TUTORIAL, Tokenizer, learn_vocabulary
from transformer.errors import HelixError
from transformer.progress import say
from transformer.storage import digest

_KIND, _VERSION = "prepared corpus", 1
_READING = 1  # raise it when a change to the readers gives other pairs for the same files
_RECORD = "prepared.json"
_SIDES = ("source", "target")
_FILES = ("ids.npz", "source_vocabulary.txt", "target_vocabulary.txt", "validation.tsv", "test.tsv")
_REMEDY = "Run `helix prepare` on the corpus again."


@dataclass(frozen=True, eq=False)
class Prepared:
    folder: Path
    fingerprint: str
    name: str  # a short label for figures
    languages: tuple[str, str]
    source_vocabulary: list[str]
    target_vocabulary: list[str]
    train: Pairs
    validation: Pairs
    test: Pairs
    tokenizer: str = TUTORIAL

    @classmethod
    def open(cls, folder: Path | str) -> "Prepared":
        folder = Path(folder)
        record = storage.read_record(folder / _RECORD, _KIND, _VERSION, _REMEDY)
        try:
            for name in _FILES:
                if not (folder / name).is_file() or _checksum(folder / name) != record["sha256"][name]:
                    raise HelixError(f"{folder / name} is missing or damaged. {_REMEDY}")
            fingerprint, name, (source, target) = record["fingerprint"], record["name"], record["languages"]
        except (KeyError, TypeError, ValueError) as error:
            raise HelixError(f"{folder / _RECORD} is damaged ({error!r}). {_REMEDY}") from None
        arrays = storage.read_arrays(folder / "ids.npz", _REMEDY)

        def pairs(split: str) -> Pairs:
            return Pairs(*(Sentences(arrays[f"{split}.{s}.ids"], arrays[f"{split}.{s}.offsets"]) for s in _SIDES))

        return cls(
            folder,
            fingerprint,
            name,
            (source, target),
            _read_lines(folder / "source_vocabulary.txt"),
            _read_lines(folder / "target_vocabulary.txt"),
            *map(pairs, SPLITS),
        )

    def texts(self, split: str) -> list[tuple[str, str]]:
        """The pairs of "validation" or "test" as text, in the order of their ids."""
        rows = (line.split("\t") for line in _read_lines(self.folder / f"{split}.tsv"))
        return [(source, target) for source, target in rows]


def prepare(spec: CorpusSpec) -> Prepared:
    """The corpus as token ids. TensorFlow and the network are used only if the cache doesn't have them yet."""
    try:
        if spec.data and (folder := Path(spec.data).expanduser()).joinpath(_RECORD).is_file():
            return _open_as_asked(folder, spec)
        if spec.data == "toy":
            return _cached(read_corpus(spec))
        # A note of what these inputs gave last time spares reading them, and keeps the text out of training's memory.
        inputs = [ascii(spec), *(f"{file.resolve()!a} {_checksum(file)}" for file in input_files(spec))]
        note = storage.cache_folder() / f"inputs-v{_READING}" / f"{digest(inputs)}.json"
        with suppress(HelixError, KeyError, TypeError):
            record = storage.read_record(note, "corpus inputs", _VERSION, _REMEDY)
            return replace(Prepared.open(cache_folder(record["fingerprint"])), name=record["name"])
        with _lock(note):
            prepared = _cached(read_corpus(spec))
            content = {"fingerprint": prepared.fingerprint, "name": prepared.name}
            storage.write_record(note, "corpus inputs", _VERSION, content)
        return prepared
    except OSError as error:
        raise HelixError(
            f"The corpus can't be prepared: {error}. Check that --data can be read, and that the cache "
            f"{storage.cache_folder()} can be written and has room. HELIX_CACHE moves the cache."
        ) from None


def _open_as_asked(folder: Path, spec: CorpusSpec) -> Prepared:
    prepared = Prepared.open(folder)
    if spec.columns or spec.target_data or tuple(spec.languages or prepared.languages) != prepared.languages:
        raise HelixError(
            f"{folder} is already prepared, {' to '.join(prepared.languages)}. Leave out --languages, --columns and "
            "--target-data, or give the corpus's text as --data."
        )
    return prepared


def cache_folder(fingerprint: str) -> Path:
    return storage.cache_folder() / f"prepared-v{_VERSION}" / fingerprint


def _cached(corpus: Corpus) -> Prepared:
    folder = cache_folder(corpus.fingerprint)
    with _lock(folder):
        if (folder / _RECORD).exists():
            try:
                return replace(Prepared.open(folder), name=corpus.name)
            except HelixError:
                say(f"The prepared corpus in {folder} is damaged, so it is made again.")
                (folder / _RECORD).unlink()
        _write(corpus, folder)
        prepared = Prepared.open(folder)
    _report(prepared)
    return prepared


@contextmanager
def _lock(path: Path) -> Iterator[None]:
    """One process at a time makes `path`. The system releases a killed process's lock."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(f"{path}.lock")
    try:
        lock.acquire(timeout=2)
    except filelock.Timeout:
        say(f"Waiting for another process, which is making {path}.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _write(corpus: Corpus, folder: Path) -> None:
    say(f"Preparing {corpus.name}, {' to '.join(corpus.languages)}.")
    arrays: dict[str, np.ndarray] = {}
    for index, side in enumerate(_SIDES):
        texts = {split: [pair[index] for pair in corpus.splits[split]] for split in SPLITS}
        vocabulary = _vocabulary(texts["train"], corpus.languages[index])
        _write_lines(folder / f"{side}_vocabulary.txt", vocabulary)
        tokenizer = Tokenizer(vocabulary)
        for split in SPLITS:
            sentences = tokenizer.encode(texts[split])
            arrays |= {f"{split}.{side}.ids": sentences.ids, f"{split}.{side}.offsets": sentences.offsets}
    storage.write_arrays(folder / "ids.npz", arrays)
    for split in ("validation", "test"):
        _write_lines(folder / f"{split}.tsv", ["\t".join(pair) for pair in corpus.splits[split]])
    record = {
        "fingerprint": corpus.fingerprint,
        "name": corpus.name,
        "languages": corpus.languages,
        "pairs": {split: len(corpus.splits[split]) for split in SPLITS},
        "sha256": {name: _checksum(folder / name) for name in _FILES},
    }
    storage.write_record(folder / _RECORD, _KIND, _VERSION, record)  # last: it marks the folder as whole


def _vocabulary(sentences: list[str], language: str) -> list[str]:
    """Cached by the sentences alone, so that the reverse direction learns nothing again."""
    path = storage.cache_folder() / f"vocabularies-v{_VERSION}" / f"{digest(sorted(sentences))}.json"
    with _lock(path):
        with suppress(HelixError, KeyError, TypeError):
            record = storage.read_record(path, "vocabulary", _VERSION, _REMEDY)
            if digest(record["tokens"]) == record["digest"]:
                return record["tokens"]
        wait = "This takes minutes, once." if len(sentences) > 10_000 else ""
        say(f"Learning the {language} vocabulary from {len(sentences):,} sentences. {wait}".rstrip())
        tokens = learn_vocabulary(sentences)
        storage.write_record(path, "vocabulary", _VERSION, {"digest": digest(tokens), "tokens": tokens})
        return tokens


def _report(prepared: Prepared) -> None:
    train = prepared.train
    say(
        f"Prepared {len(train):,} training, {len(prepared.validation):,} validation and {len(prepared.test):,} test "
        f"pairs in {prepared.folder}."
    )
    cut = ModelConfig.max_length
    if long := np.count_nonzero(np.maximum(train.source.lengths, train.target.lengths) > cut):
        say(f"Training pairs with a side of more than {cut} tokens, which training cuts there: {long:,}.")
    for language, sentences in zip(prepared.languages, (train.source, train.target), strict=True):
        if (share := np.mean(sentences.ids == UNK)) > 0.01:
            say(f"Warning: {share:.0%} of the {language} tokens are [UNK]. Check that spaces separate its words.")


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _read_lines(path: Path) -> list[str]:
    return path.read_bytes().decode().split("\n")[:-1]


def _write_lines(path: Path, lines: list[str]) -> None:
    storage.write_text(path, "".join(f"{line}\n" for line in lines))
