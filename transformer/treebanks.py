"""Gold word classes from Universal Dependencies treebanks, which give the clusters their names."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import conllu

from transformer.errors import HelixError

WORD_CLASSES = ("noun", "verb", "adjective", "adjuvant")
_CLASS_OF_TAG = {"NOUN": "noun", "PROPN": "noun", "VERB": "verb", "AUX": "verb", "ADJ": "adjective"}


@dataclass(frozen=True)
class TaggedWord:
    form: str  # as it is written in the sentence
    tag: str  # universal part of speech, such as NOUN
    relation: str  # dependency relation to its head, such as nsubj


Treebank = list[list[TaggedWord]]


def normalise(form: str) -> str:
    """A word as the tokenizer spells it: lower case, accents stripped."""
    folded = unicodedata.normalize("NFKC", form).casefold()
    return "".join(c for c in unicodedata.normalize("NFD", folded) if unicodedata.category(c) != "Mn")


def word_class(tag: str) -> str:
    """The paper's class for a universal tag."""
    return _CLASS_OF_TAG.get(tag, "adjuvant")


def word_classes(sentences: Iterable[Sequence[TaggedWord]]) -> dict[str, str]:
    """Each normalised form's class, by its commonest tag. A tie goes to the first tag in the alphabet."""
    tags: dict[str, Counter[str]] = defaultdict(Counter)
    for sentence in sentences:
        for word in sentence:
            tags[normalise(word.form)][word.tag] += 1
    return {form: word_class(max(sorted(counts), key=counts.__getitem__)) for form, counts in tags.items()}


def load_treebanks(folder: Path | None, languages: Sequence[str]) -> dict[str, Treebank]:
    if folder is None:
        raise HelixError("Give a folder of *.conllu files as --treebanks.")
    return {
        language: [s for path in paths for s in _read(path)]
        for language in languages
        if (paths := sorted(Path(folder).glob(f"{language}_*.conllu")))
    }


def _read(path: Path) -> Iterator[list[TaggedWord]]:
    for tokens in conllu.parse(path.read_text("utf-8-sig")):
        parts = {t["id"]: t for t in tokens if isinstance(t["id"], int)}
        words, covered = [], 0
        for token in tokens:
            first, sign, last = (token["id"], "-", token["id"]) if isinstance(token["id"], int) else token["id"]
            if sign == "-" and first > covered:
                words.append(TaggedWord(token["form"], parts[first]["upos"], parts[first]["deprel"]))
                covered = last
        yield words
