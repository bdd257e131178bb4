"""Split text in any script into words, and join them again, without losing a letter or a mark.

Stored vocabularies rest on these rules, so a change to them needs a new tokenizer's name.
"""

import unicodedata
from collections.abc import Iterable

import regex

SPACE = "[SPACE]"  # the word for a space, where the script doesn't imply one

# Scripts that put no spaces between words. Blocks are listed since they stay the same in every version of Unicode.
_UNSPACED = (
    r"\u0e00-\u109f"  # Thai, Lao, Tibetan, Myanmar
    r"\u1780-\u17ff\u1950-\u19ff\u1a20-\u1aaf\u1b00-\u1b7f\ua980-\ua9df"  # Khmer, the Tai scripts, Balinese, Javanese
    r"\u2e80-\u312f\u3190-\ua4cf\uf900-\ufaff\U00020000-\U0003ffff"  # Han, kana, Bopomofo, Yi
    r"\ufe30-\ufe4f\uff00-\uff9f"  # their punctuation, and full-width forms
)
_ATTACHED = r"\p{M}\u200c\u200d"  # marks, and the joiners that Persian and Indic spelling need
_IS_UNSPACED = regex.compile(f"[{_UNSPACED}]")
_INVISIBLE = regex.compile(r"(?V1)[[\p{Cc}\p{Cf}\p{Cs}]--[\u200c\u200d]]")
_ALONE = rf"{_UNSPACED}\p{{P}}\p{{S}}"
_WORD = regex.compile(rf"[{_ALONE}][{_ATTACHED}]*|[^{_ALONE}{_ATTACHED} ](?:[^{_ALONE} ]|[{_ATTACHED}])*")


def spelt(text: str) -> str:
    """In lower case and composed, with plain spaces and without invisible characters."""
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", " ".join(text.split())).lower())


def split_words(text: str) -> list[str]:
    """A punctuation mark is a word. So is each character, with its marks, of a script that has no spaces."""
    words: list[str] = []
    for chunk in spelt(text).split():
        more = _WORD.findall(chunk)
        if words and more and (is_unspaced(words[-1]) or is_unspaced(more[0])):
            words.append(SPACE)
        words += more
    return words


def join_words(words: Iterable[str]) -> str:
    parts, tight = [], True
    for word in words:
        touches = word == SPACE or is_unspaced(word)
        parts += ["" if tight or touches else " ", " " if word == SPACE else word]
        tight = touches
    return " ".join("".join(parts).split())


def is_unspaced(word: str) -> bool:
    return bool(_IS_UNSPACED.match(word))
