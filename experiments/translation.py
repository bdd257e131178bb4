"""A run as a translator: text in, and text or hidden states out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from experiments.lab import running
from experiments.lab.hooks import Hooks
from experiments.lab.states import States
from transformer.data import moses
from transformer.data.sentences import END, PAD, START, UNK, Sentences
from transformer.data.tokenizer import TUTORIAL, Tokenizer
from transformer.data.vocabularies import is_ted_vocabulary
from transformer.errors import HelixError
from transformer.progress import say
from transformer.training.run import Run

Sentence = str | np.ndarray  # text, or token ids from [START] on

_CHUNK = 4096  # lines decoded at once: enough to fill batches of like length, and few enough to answer soon
_EMPTY = np.array([START, END], np.int32)
_MOST_NAMED = 10  # unknown words in one note


@dataclass(frozen=True, eq=False)
class Translation:
    text: str
    source: np.ndarray  # ids from [START] to [END], uncut
    target: np.ndarray  # the same, but the model's own lacks [END] if it reached the model's length
    unknown: tuple[str, ...] = ()  # the words of the input that the vocabulary can't spell
    escape: str = ""  # the input's first Moses escape
    unfinished: bool = False  # whether the model's own reached its length

    @property
    def empty(self) -> bool:
        """Whether the source has no tokens but its markers."""
        return len(self.source) == len(_EMPTY)


class Translator:
    """A run's model, or the one given, and its two tokenizers. Making one loads TensorFlow."""

    def __init__(self, run: Run, model: Any = None) -> None:
        self.model = run.load_model() if model is None else model
        self.vocabularies, self.max_length, self._run = run.vocabularies(), run.config.model.max_length, run

    @cached_property
    def source(self) -> Tokenizer:
        return Tokenizer(self.vocabularies[0], self._run.tokenizer)

    @cached_property
    def target(self) -> Tokenizer:
        return Tokenizer(self.vocabularies[1], self._run.tokenizer)

    @cached_property
    def _unescapes(self) -> bool:
        """A user's corpus with the tutorial's tokenizer kept any escapes, so its model may read them."""
        return self._run.tokenizer != TUTORIAL or is_ted_vocabulary(self.vocabularies[0])

    def translate(self, lines: Sequence[Sentence], hooks: Hooks | None = None) -> Iterator[Translation]:
        """One for each line, in order. A line without tokens has an empty translation."""
        for first in range(0, len(lines), _CHUNK):
            if first:
                say(f"Translated {first:,} of {len(lines):,} lines.")
            chunk = lines[first : first + _CHUNK]
            sources, unknown = self._ids(chunk, 0)
            worded = [index for index, source in enumerate(sources) if not np.array_equal(source, _EMPTY)]
            targets = dict(zip(worded, self._decode([sources[index] for index in worded], hooks), strict=True))
            for index, source in enumerate(sources):
                target = targets.get(index, _EMPTY)
                text, escape = self.target.decode(target), _escape(chunk[index])
                yield Translation(text, source, target, unknown[index], escape, target[-1] != END)

    def given(self, sentences: Sequence[Sentence], translations: Sequence[Sentence]) -> list[Translation]:
        """Translations that are not the model's own."""
        rows = zip(sentences, translations, *self._ids(sentences, 0), *self._ids(translations, 1), strict=True)
        return [
            Translation("", source, target, first + second, _escape(sentence) or _escape(translation))
            for sentence, translation, source, first, target, second in rows
        ]

    def notes(self, translation: Translation) -> list[str]:
        """What the model didn't get as it was written, each worded to follow the sentence's name."""
        notes, most = [], self.max_length
        if translation.escape:
            fate = "read as the marks that they stand for" if self._unescapes else "read as they are spelt"
            notes.append(f"has Moses escapes, such as {translation.escape}, which are {fate}.")
        if unknown := translation.unknown:
            named = ", ".join(repr(word[:40]) for word in unknown[:_MOST_NAMED])
            more = f" and {len(unknown) - _MOST_NAMED:,} more" if len(unknown) > _MOST_NAMED else ""
            notes.append(f"has input that the vocabulary lacks, which the model reads as [UNK]: {named}{more}.")
        if len(translation.source) > most:
            notes.append(f"has {len(translation.source):,} tokens, and is cut at the model's {most}.")
        if len(translation.target) > most + 1 or translation.unfinished:
            notes.append(f"has a translation that doesn't end within the model's {most} tokens, and is cut there.")
        return notes

    def read(self, translations: Sequence[Translation], hooks: Hooks) -> Iterator[tuple[int, States]]:
        """Each one's index and its states, shortest first."""
        sources = [each.source[: self.max_length] for each in translations]
        targets = [each.target[: self.max_length + 1] for each in translations]
        return running.read(self.model, self.vocabularies, sources, targets, hooks)

    def states(self, translation: Translation) -> States:
        return next(self.read([translation], {}))[1]

    def _decode(self, sources: list[np.ndarray], hooks: Hooks | None) -> list[np.ndarray]:
        from transformer.fast.decoding import greedy_decode

        if hooks:
            return running.decode(self.model, [source[: self.max_length] for source in sources], hooks)
        return greedy_decode(self.model, Sentences.of(sources))

    def _ids(self, sentences: Sequence[Sentence], side: int) -> tuple[list[np.ndarray], list[tuple[str, ...]]]:
        """Each sentence's ids and its unknown words. Side 0 is the source."""
        texts = [each for each in sentences if isinstance(each, str)]
        read = iter(self._read(self.target if side else self.source, texts) if texts else ())
        size = len(self.vocabularies[side])
        both = [next(read) if isinstance(each, str) else (_checked_ids(each, size), ()) for each in sentences]
        return [ids for ids, _ in both], [unknown for _, unknown in both]

    def _read(self, tokenizer: Tokenizer, lines: Sequence[str]) -> Iterator[tuple[np.ndarray, tuple[str, ...]]]:
        texts = [moses.unescape(line) for line in lines] if self._unescapes else lines
        sentences = tokenizer.encode(texts)
        unknown = tokenizer.unknown_words(
            [text if UNK in ids else "" for text, ids in zip(texts, sentences, strict=True)]
        )
        return zip(sentences, map(tuple, unknown), strict=True)


def _checked_ids(ids: np.ndarray, size: int) -> np.ndarray:
    if len(ids) < len(_EMPTY) or ids[0] != START or ids.min() <= PAD or ids.max() >= size:
        raise HelixError(
            f"A sentence's ids are [START], which is {START}, and then one or more from 1 to {size - 1:,}, without "
            f"padding. One is {ids.tolist()!s:.60}."
        )
    return ids.astype(np.int32)


def _escape(sentence: Sentence) -> str:
    found = moses.ESCAPE.search(sentence) if isinstance(sentence, str) else None
    return found[0] if found else ""
