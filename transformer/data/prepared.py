"""A corpus as token ids: the folder that holds it, and the cache that all runs share."""

import io
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from transformer import storage
from transformer.config import ModelConfig
from transformer.data.corpus import EDITIONS, Corpus, CorpusSpec, Edition, input_files, read_corpus
from transformer.data.files import checksum
from transformer.data.locks import lock
from transformer.data.notes import Note
from transformer.data.rows import SPLITS
from transformer.data.sentences import UNK, Pairs, Sentences
from transformer.data.tokenizer import FORMAT_VERSIONS, TUTORIAL, Tokenizer, recorded_tokenizer
from transformer.data.vocabularies import vocabulary
from transformer.errors import HelixError
from transformer.progress import say

_KIND, _VERSION = "prepared corpus", 2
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
                if not (folder / name).is_file() or checksum(folder / name) != record["sha256"][name]:
                    raise HelixError(f"{folder / name} is missing or damaged. {_REMEDY}")
            fingerprint, name, (source, target) = record["fingerprint"], record["name"], record["languages"]
            tokenizer = recorded_tokenizer(record)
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
            pairs("train"),
            pairs("validation"),
            pairs("test"),
            tokenizer,
        )

    def texts(self, split: str) -> list[tuple[str, str]]:
        """The pairs of "validation" or "test" as text, in the order of their ids."""
        rows = (line.split("\t") for line in _read_lines(self.folder / f"{split}.tsv"))
        return [(source, target) for source, target in rows]


def prepare(spec: CorpusSpec, fingerprints: Collection[str] = (), shipped: Path | None = None) -> Prepared:
    """The corpus as token ids. TensorFlow and the network are used only if the cache doesn't have them yet.

    `fingerprints` are those of stored runs. If any edition of the rules makes one of them from these files, that
    corpus is given. `shipped` is a folder of runs whose vocabularies spare learning TED's.
    """
    with _explained():
        if folder := _prepared_folder(spec):
            return _open_as_asked(folder, spec)
        if spec.data == "toy":
            return _cached(read_corpus(spec), shipped)
        edition, _ = _stored_edition(spec, fingerprints)
        if edition not in (None, EDITIONS[0]):
            say("The stored run keeps this corpus's older split and tokenizer. For the newer, train in another --runs.")
        note = Note.of(replace(spec, trust_alignment=True), edition) if edition else Note.of(spec, EDITIONS[0])
        if known := note.recall():
            with suppress(HelixError):
                return replace(Prepared.open(cache_folder(known.fingerprint)), name=known.name)
        return _cached(note.read_corpus(), shipped)


def matching_fingerprint(spec: CorpusSpec, fingerprints: Collection[str]) -> str | None:
    """The one of these that `prepare` would give, found without learning a vocabulary."""
    with _explained():
        if folder := _prepared_folder(spec):
            found = _open_as_asked(folder, spec).fingerprint
        else:
            found = read_corpus(spec).fingerprint if spec.data == "toy" else _stored_edition(spec, fingerprints)[1]
    return found if found in fingerprints else None


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise HelixError(
            f"The corpus can't be prepared: {error}. Check that --data can be read, and that the cache "
            f"{storage.cache_folder()} can be written and has room. HELIX_CACHE moves the cache."
        ) from None


def _stored_edition(spec: CorpusSpec, fingerprints: Collection[str]) -> tuple[Edition | None, str]:
    """The edition that gives one of the fingerprints. A run's corpus opens even if a check would now refuse it."""
    for edition in EDITIONS if fingerprints else ():
        note = Note.of(replace(spec, trust_alignment=True), edition)
        with ExitStack() as trial:
            if input_files(spec):  # what is wrong with files is said when they are read in earnest
                trial.enter_context(suppress(HelixError))
                trial.enter_context(redirect_stderr(io.StringIO()))
            if (found := (note.recall() or note.read_corpus()).fingerprint) in fingerprints:
                return edition, found
    return None, ""


def _prepared_folder(spec: CorpusSpec) -> Path | None:
    folder = Path(spec.data or "").expanduser()
    return folder if spec.data and (folder / _RECORD).is_file() else None


def _open_as_asked(folder: Path, spec: CorpusSpec) -> Prepared:
    prepared = Prepared.open(folder)
    if spec.columns or spec.target_data or tuple(spec.languages or prepared.languages) != prepared.languages:
        raise HelixError(
            f"{folder} is already prepared, {' to '.join(prepared.languages)}. Leave out --languages, --columns and "
            "--target-data, or give the corpus's text as --data."
        )
    return prepared


def cache_folder(fingerprint: str) -> Path:
    return storage.cache_folder() / "prepared-v1" / fingerprint


def _cached(corpus: Corpus, shipped: Path | None) -> Prepared:
    folder = cache_folder(corpus.fingerprint)
    with lock(folder):
        if (folder / _RECORD).exists():
            try:
                return replace(Prepared.open(folder), name=corpus.name)
            except HelixError:
                say(f"The prepared corpus in {folder} is damaged, so it is made again.")
                (folder / _RECORD).unlink()
        _write(corpus, folder, shipped)
        prepared = Prepared.open(folder)
    _report(prepared)
    return prepared


def _write(corpus: Corpus, folder: Path, shipped: Path | None) -> None:
    say(f"Preparing {corpus.name}, {' to '.join(corpus.languages)}.")
    arrays: dict[str, np.ndarray] = {}
    for index, side in enumerate(_SIDES):
        texts = {split: [pair[index] for pair in corpus.splits[split]] for split in SPLITS}
        tokens = vocabulary(texts["train"], corpus.languages[index], corpus.tokenizer, shipped)
        _write_lines(folder / f"{side}_vocabulary.txt", tokens)
        tokenizer = Tokenizer(tokens, corpus.tokenizer)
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
        "tokenizer": corpus.tokenizer,
        "pairs": {split: len(corpus.splits[split]) for split in SPLITS},
        "sha256": {name: checksum(folder / name) for name in _FILES},
    }
    storage.write_record(folder / _RECORD, _KIND, FORMAT_VERSIONS[corpus.tokenizer], record)  # last: all is whole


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


def _read_lines(path: Path) -> list[str]:
    return path.read_bytes().decode().split("\n")[:-1]


def _write_lines(path: Path, lines: list[str]) -> None:
    storage.write_text(path, "".join(f"{line}\n" for line in lines))
