"""Gold word classes from Universal Dependencies treebanks, which give the clusters their names."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import conllu
from conllu.exceptions import ParseException
from conllu.parser import parse_line

from transformer.data.download import Download
from transformer.data.files import File
from transformer.data.text_files import read_lines
from transformer.data.tokenizer import TUTORIAL, spelling
from transformer.errors import HelixError
from transformer.progress import say

WORD_CLASSES = ("noun", "verb", "adjective", "adjuvant")
NO_TAG = "_"  # CoNLL-U's mark for a word that nobody has tagged
_CLASS_OF_TAG = {"NOUN": "noun", "PROPN": "noun", "VERB": "verb", "AUX": "verb", "ADJ": "adjective"}
_TAGS = {*_CLASS_OF_TAG, "ADP", "ADV", "CCONJ", "DET", "INTJ", "NUM", "PART", "PRON", "PUNCT", "SCONJ", "SYM", "X"}
_FIELDS = ("id", "form", "lemma", "upos", "_xpos", "_feats", "_head", "deprel")  # conllu leaves unknown names unparsed
_DOWNLOADS = [
    Download(name, sha256, [f"https://raw.githubusercontent.com/UniversalDependencies/{commit}/{name}"])
    for name, commit, sha256 in (
        (
            "en_ewt-ud-dev.conllu",
            "UD_English-EWT/15d613d8447b3478787d4c278730a1e48a945efb",
            "531a54ff90d6ab12201c5a50c3e78e6ddac4de69abc4bce5d275d3cd29efe2b6",
        ),
        (
            "en_pud-ud-test.conllu",
            "UD_English-PUD/f16eba4ae7f3d161870ed320676c5088b8fa476c",
            "c80584f2bc2b31d5bada78a1136f9feec7ac49e5e18898db02dea434b5b8f0aa",
        ),
        (
            "pt_bosque-ud-dev.conllu",
            "UD_Portuguese-Bosque/5de7ac34028ff6d1718031a4b0ae895717ed8dbe",
            "f8a67abae12fbab85a3995204a6459d1958c11065062d4ea5349d6b914e78f81",
        ),
        (
            "pt_pud-ud-test.conllu",
            "UD_Portuguese-PUD/be08a756d76bd79bf5d4a492dfdc28b46b33e76e",
            "6fb673563b068c0693144aba16c9406f8672ef9d6a7703d8ccf71a44a07df937",
        ),
    )
]


@dataclass(frozen=True)
class TaggedWord:
    form: str  # as it is written in the sentence
    tag: str  # universal part of speech, such as NOUN, or NO_TAG
    relation: str  # dependency relation to its head, such as nsubj


Treebank = list[list[TaggedWord]]


def word_class(tag: str) -> str:
    """The paper's class for a universal tag."""
    return _CLASS_OF_TAG.get(tag, "adjuvant")


def word_classes(sentences: Iterable[Sequence[TaggedWord]], tokenizer: str = TUTORIAL) -> dict[str, str]:
    """Each word's class by its commonest tag, spelt as the tokenizer spells it. A tie goes by the alphabet."""
    tags: dict[str, Counter[str]] = defaultdict(Counter)
    for sentence in sentences:
        for word in sentence:
            if word.tag != NO_TAG:
                tags[spelling(word.form, tokenizer)][word.tag] += 1
    return {form: word_class(max(sorted(counts), key=counts.__getitem__)) for form, counts in tags.items()}


def load_treebanks(folder: Path | None, languages: Sequence[str]) -> dict[str, Treebank]:
    """Each language's sentences, from the folder's LANGUAGE_*.conllu or else downloaded. One with none is left out."""
    files = _downloaded(languages) if folder is None else _listed(Path(folder).expanduser())
    treebanks = {}
    for language in languages:
        if paths := [path for path in files if _language(path.name) == _language(language)]:
            treebanks[language] = [sentence for path in paths for sentence in _read(path)]
        else:
            say(
                f"No treebank for {language}, so its clusters get numbers. To name them, put a file "
                f"{_language(language)}_NAME.conllu in the folder given as --treebanks."
            )
    return treebanks


def _language(name: str) -> str:
    """pt, for pt_pud-ud-test.conllu and pt-BR alike."""
    return re.split("[-_.]", name)[0].lower()


def _downloaded(languages: Sequence[str]) -> list[Path]:
    wanted = [download for download in _DOWNLOADS if _language(download.name) in map(_language, languages)]
    return [download.fetch("give a folder of *.conllu files as --treebanks") for download in wanted]


def _listed(folder: Path) -> list[Path]:
    if files := sorted(path for path in folder.glob("[!.]*") if File.at(path).name.suffix.lower() == ".conllu"):
        return files
    raise HelixError(f"--treebanks {folder} is not a folder with *.conllu files, such as {_DOWNLOADS[0].name}.")


def _read(path: Path) -> Treebank:
    sentences: Treebank = [[]]
    surface, last = None, 0  # a contraction's form, and the number of its last part
    for number, line in enumerate(read_lines(path), 1):
        if not line.strip():
            sentences.append([])
            surface, last = None, 0
        elif not line.startswith("#"):
            token = _token(line, f"{path}, line {number}")
            if isinstance(token["id"], tuple):  # a range such as 4-5, or an elided word such as 8.1
                if token["id"][1] == "-":
                    surface, last = token["form"], token["id"][2]
            elif surface or token["id"] > last:  # a contraction takes its first part's tag and relation
                sentences[-1].append(TaggedWord(surface or token["form"], token["upos"], token["deprel"]))
                surface = None
    if not any(sentences):
        raise HelixError(f"{path} holds no sentence. Replace it, or take it out of the folder.")
    if all(word.tag == NO_TAG for sentence in sentences for word in sentence):
        raise HelixError(f"{path} has no word with a universal tag such as NOUN. Use a tagged treebank.")
    return [sentence for sentence in sentences if sentence]


def _token(line: str, where: str) -> conllu.Token:
    try:
        token = parse_line(line, _FIELDS)
    except ParseException as error:
        raise HelixError(f"{where}: this is not CoNLL-U ({error}). Mend the line, or get the file again.") from None
    if len(token) < len(_FIELDS) or token["id"] is None:
        raise HelixError(f"{where}: a word needs a number and ten cells with tabs between. Mend the line.")
    if isinstance(token["id"], int) and token["upos"] not in (*_TAGS, NO_TAG):
        raise HelixError(f"{where}: {token['upos']!r} is not a universal tag such as NOUN. Use a tagged treebank.")
    return token
