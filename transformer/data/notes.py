"""A note of which corpus some files gave. It spares reading them again, and keeps the text out of training's memory."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from transformer import storage
from transformer.data.corpus import Corpus, CorpusSpec, Edition, input_files, read_corpus
from transformer.data.files import checksum
from transformer.data.locks import lock
from transformer.errors import HelixError

_KIND, _VERSION = "corpus inputs", 1


@dataclass(frozen=True)
class Known:
    fingerprint: str
    name: str


@dataclass(frozen=True)
class Note:
    spec: CorpusSpec
    edition: Edition
    path: Path

    @classmethod
    def of(cls, spec: CorpusSpec, edition: Edition) -> "Note":
        files = [f"{file.resolve()!a} {file.name!a} {checksum(file)}" for file in input_files(spec)]
        key = storage.digest([ascii(replace(spec, trust_alignment=False)), *files])
        return cls(spec, edition, storage.cache_folder() / f"inputs-v{edition.number}" / f"{key}.json")

    def recall(self) -> Known | None:
        """Files that were only trusted are read again by one who wants them checked."""
        with suppress(HelixError, KeyError, TypeError):
            record = storage.read_record(self.path, _KIND, _VERSION, "")
            if record["checked"] or self.spec.trust_alignment:
                return Known(record["fingerprint"], record["name"])
        return None

    def read_corpus(self) -> Corpus:
        with lock(self.path):
            corpus = read_corpus(self.spec, self.edition)
            content = {"fingerprint": corpus.fingerprint, "name": corpus.name, "checked": not self.spec.trust_alignment}
            storage.write_record(self.path, _KIND, _VERSION, content)
        return corpus
