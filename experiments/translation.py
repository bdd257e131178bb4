"""A run as a translator: text in, and text or hidden states out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from transformer.data import moses
from transformer.data.sentences import END, START, UNK, Sentences
from transformer.data.tokenizer import TUTORIAL, Tokenizer
from transformer.data.vocabularies import is_ted_vocabulary
from transformer.progress import say
from transformer.training.run import Run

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

    @property
    def empty(self) -> bool:
        """Whether the source has no tokens but its markers."""
        return len(self.source) == len(_EMPTY)


@dataclass(frozen=True, eq=False)
class States(Mapping[str, np.ndarray]):
    """A sentence's hidden states, each (tokens, d_model): `encoder.combiner`, `encoder.1`, … and then the decoder's."""

    source_tokens: list[str]  # the rows of the encoder's states
    target_tokens: list[str]  # the rows of the decoder's, from [START]
    next_tokens: list[str]  # what follows each target token, up to [END]
    cross_attention: np.ndarray = field(repr=False)  # (layers, heads, target tokens, source tokens)
    _states: dict[str, np.ndarray] = field(repr=False)

    def __getitem__(self, name: str) -> np.ndarray:
        return self._states[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._states)

    def __len__(self) -> int:
        return len(self._states)


class Translator:
    """A run's model and its two tokenizers. Making one loads TensorFlow."""

    def __init__(self, run: Run) -> None:
        self.model, self.max_length = run.load_model(), run.config.model.max_length
        self.source, self.target = (Tokenizer(tokens, run.tokenizer) for tokens in run.vocabularies())
        # A user's corpus with the tutorial's tokenizer kept any escapes, so its model may have learned to read them.
        self._unescapes = run.tokenizer != TUTORIAL or is_ted_vocabulary(self.source.vocabulary)

    def translate(self, lines: Sequence[str]) -> Iterator[Translation]:
        """One for each line, in order. A line without tokens has an empty translation."""
        from transformer.fast.decoding import greedy_decode

        for first in range(0, len(lines), _CHUNK):
            if first:
                say(f"Translated {first:,} of {len(lines):,} lines.")
            chunk = lines[first : first + _CHUNK]
            sources, unknown = self._read(self.source, chunk)
            worded = np.flatnonzero(sources.lengths > len(_EMPTY)).tolist()
            decoded = greedy_decode(self.model, Sentences.of([sources[index] for index in worded]))
            targets = dict(zip(worded, decoded, strict=True))
            for index, source in enumerate(sources):
                target = targets.get(index, _EMPTY)
                yield Translation(self.target.decode(target), source, target, unknown[index], _escape(chunk[index]))

    def given(self, sentence: str, translation: str) -> Translation:
        """A translation that is not the model's own."""
        (source,), (first,) = self._read(self.source, [sentence])
        (target,), (second,) = self._read(self.target, [translation])
        return Translation(translation, source, target, first + second, _escape(f"{sentence} {translation}"))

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
        if len(translation.target) > most + 1 or translation.target[-1] != END:
            notes.append(f"has a translation that doesn't end within the model's {most} tokens, and is cut there.")
        return notes

    def states(self, translation: Translation) -> States:
        """The decoder is fed the translation, as it is in training."""
        from keras import ops

        from transformer.model.decoding import one_key_allowed

        source, target = translation.source[: self.max_length], translation.target[: self.max_length + 1]
        seen: dict[str, np.ndarray] = {}

        def keep(name: str, tensor: object) -> object:
            if not name.endswith(("self_attention", "semantic", "positional")):
                seen[name] = ops.convert_to_numpy(tensor)[0]
            return tensor

        with one_key_allowed():
            self.model.last_states(source[None], target[None, :-1], hook=keep)
        attention = np.stack([seen.pop(name) for name in list(seen) if name.endswith("cross_attention")])
        tokens = [self.target.vocabulary[token] for token in target]
        return States([self.source.vocabulary[token] for token in source], tokens[:-1], tokens[1:], attention, seen)

    def _read(self, tokenizer: Tokenizer, lines: Sequence[str]) -> tuple[Sentences, list[tuple[str, ...]]]:
        """The ids, and each line's unknown words."""
        texts = [moses.unescape(line) for line in lines] if self._unescapes else lines
        sentences = tokenizer.encode(texts)
        unknown = tokenizer.unknown_words(
            [text if UNK in ids else "" for text, ids in zip(texts, sentences, strict=True)]
        )
        return sentences, [tuple(words) for words in unknown]


def _escape(text: str) -> str:
    found = moses.ESCAPE.search(text)
    return found[0] if found else ""
