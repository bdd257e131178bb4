"""A language's vocabulary: from the cache, from the files that ship for TED, or else learned."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from transformer import storage
from transformer.data.locks import lock
from transformer.data.rows import Pair
from transformer.data.tokenizer import TUTORIAL, learn_vocabulary
from transformer.errors import HelixError
from transformer.progress import say
from transformer.storage import digest

_KIND, _VERSION = "vocabulary", 1
_TED = {  # the digest of TED's sorted training sentences, and that of the tutorial's vocabulary for them
    "1269d95b9d9da9f5": "675c8ee59d16db7e",  # Portuguese
    "1f7b56508dbcdb87": "55c458462e8243cc",  # English
}


def is_ted(train: Sequence[Pair]) -> bool:
    """By its training sentences, whatever its files and its languages are called."""
    return all(digest(sorted(pair[side] for pair in train)) in _TED for side in (0, 1))


def is_ted_vocabulary(tokens: Sequence[str]) -> bool:
    return digest(tokens) in _TED.values()


def vocabulary(sentences: list[str], language: str, tokenizer: str, shipped: Path | None) -> list[str]:
    """Cached by the sentences alone, so that the reverse direction learns nothing again.

    `shipped` is a folder of runs, whose vocabularies are used if they are the tutorial's for these sentences.
    """
    key = digest(sorted(sentences))
    expected = _TED.get(key) if tokenizer == TUTORIAL else None
    for file in sorted(shipped.glob("*/*_vocabulary.txt")) if shipped and expected else ():
        if digest(tokens := file.read_text("utf-8", errors="replace").split()) == expected:
            return tokens
    name = key if tokenizer == TUTORIAL else f"{key}-{tokenizer}"
    path = storage.cache_folder() / f"vocabularies-v{_VERSION}" / f"{name}.json"
    with lock(path):
        with suppress(HelixError, KeyError, TypeError):
            record = storage.read_record(path, _KIND, _VERSION, "")
            if digest(record["tokens"]) == record["digest"]:
                return record["tokens"]
        wait = "This takes minutes, once." if len(sentences) > 10_000 else ""
        say(f"Learning the {language} vocabulary from {len(sentences):,} sentences. {wait}".rstrip())
        tokens = learn_vocabulary(sentences, tokenizer)
        if expected not in (None, digest(tokens)):
            raise HelixError(
                f"The {language} vocabulary that was learned from TED is not the tutorial's. Install the version of "
                "tensorflow-text that requirements.txt names."
            )
        storage.write_record(path, _KIND, _VERSION, {"digest": digest(tokens), "tokens": tokens})
        return tokens
