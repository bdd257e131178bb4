"""A generated pair of languages whose word classes are known, so that the whole pipeline runs in seconds, offline.

Alpha puts the verb before its object, the adjective after its noun, and has prepositions. Beta does the reverse.
In each, a few words are a noun or a verb according to their context.
"""

import functools
import itertools
import random

from transformer.data.treebanks import TaggedWord, Treebank

LANGUAGES = ("alpha", "beta")

_WORDS = {"NOUN": 48, "VERB": 28, "ADJ": 20, "DET": 4, "ADP": 5, "ADV": 5, "CCONJ": 2}  # how many of each tag
_AMBIGUOUS = (range(0, 5), range(5, 10))  # in each language, these verbs are spelt like the noun of the same number
_CONSONANTS = ("bdglmnr", "fkpstvz")
_SIZES = {"train": (1940, 60), "validation": (124, 4), "test": (124, 4)}  # short and long pairs
_TREEBANK_WORDS = [0] * 600 + [15] * 20  # each sentence's least length. The longer ones show the conjunctions.
_LONG = 80  # words at least. A last clause, the full stop and the markers keep a long sentence within 100 tokens.

_Meaning = tuple[str, int, str]  # tag, number of the word, relation
_Phrase = tuple[list[_Meaning], list[_Meaning]]  # in alpha's order and in beta's


def toy_pairs() -> dict[str, list[tuple[str, str]]]:
    """Each split's pairs of sentences, always the same."""
    splits = {}
    for split, (short, long) in _SIZES.items():
        chance = random.Random(split)
        pairs = [_sentence(chance, words) for words in [0] * short + [_LONG] * long]
        splits[split] = [(_text(alpha), _text(beta)) for alpha, beta in pairs]
    return splits


def toy_treebanks() -> dict[str, Treebank]:
    """Fresh sentences of both languages with their gold tags, in the shape that `load_treebanks` gives."""
    chance = random.Random("treebank")
    pairs = [_sentence(chance, words) for words in _TREEBANK_WORDS]
    return {language: [pair[side] for pair in pairs] for side, language in enumerate(LANGUAGES)}


def _text(words: list[TaggedWord]) -> str:
    return " ".join(word.form for word in words)


def _sentence(chance: random.Random, words: int) -> tuple[list[TaggedWord], list[TaggedWord]]:
    """One clause, and then more until there are `words` words."""
    alpha, beta = _clause(chance, "root")
    while len(alpha) < words:
        conjunction, more = _word(chance, "CCONJ", "cc"), _clause(chance, "conj")
        alpha, beta = alpha + conjunction + more[0], beta + conjunction + more[1]
    return _spell(alpha, 0), _spell(beta, 1)


def _clause(chance: random.Random, relation: str) -> _Phrase:
    subject, verb = _noun_phrase(chance, "nsubj"), _word(chance, "VERB", relation)
    thing = _noun_phrase(chance, "obj") if chance.random() < 0.7 else ([], [])
    adverb = _word(chance, "ADV", "advmod") if chance.random() < 0.3 else []
    place: _Phrase = ([], [])
    if chance.random() < 0.35:
        case, noun = _word(chance, "ADP", "case"), _noun_phrase(chance, "obl")
        place = (case + noun[0], noun[1] + case)
    return subject[0] + verb + adverb + thing[0] + place[0], subject[1] + place[1] + thing[1] + adverb + verb


def _noun_phrase(chance: random.Random, relation: str) -> _Phrase:
    determiner, noun = _word(chance, "DET", "det"), _word(chance, "NOUN", relation)
    adjective = _word(chance, "ADJ", "amod") if chance.random() < 0.4 else []
    return determiner + noun + adjective, determiner + adjective + noun


def _word(chance: random.Random, tag: str, relation: str) -> list[_Meaning]:
    return [(tag, int(chance.random() * _WORDS[tag]), relation)]


def _spell(meanings: list[_Meaning], side: int) -> list[TaggedWord]:
    words = [TaggedWord(_lexicon(side)[tag, number], tag, relation) for tag, number, relation in meanings]
    return [*words, TaggedWord(".", "PUNCT", "punct")]


@functools.cache
def _lexicon(side: int) -> dict[tuple[str, int], str]:
    """Words of five letters, whose spelling says nothing of their class."""
    consonants, chance = _CONSONANTS[side], random.Random(side)
    spellings = itertools.product(consonants, "aeiou", consonants, "aeiou", consonants)
    # Only `random()` is promised to give the same numbers in every version of Python.
    forms = iter(sorted(map("".join, spellings), key=lambda _: chance.random()))
    lexicon = {(tag, number): next(forms) for tag, count in _WORDS.items() for number in range(count)}
    return lexicon | {("VERB", number): lexicon["NOUN", number] for number in _AMBIGUOUS[side]}
