"""Two WordPiece tokenizers, from tensorflow-text. Both use lower case and split punctuation off.

The tutorial's also strips accents and every other combining mark. The Unicode one keeps them: see `words`.
"""

import sys
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from transformer import runtime
from transformer.data.sentences import END, PAD, RESERVED, START, UNK, Sentences
from transformer.data.words import SPACE, is_unspaced, join_words, spelt, split_words
from transformer.errors import HelixError
from transformer.progress import progress

TUTORIAL, UNICODE = "tutorial", "unicode"
FORMAT_VERSIONS = {TUTORIAL: 1, UNICODE: 2}  # of a record that names it: a release that lacks it must refuse the record

_VOCABULARY_SIZE = 8000  # at most
_LONGEST_WORD = 400  # bytes, for the Unicode tokenizer: 100 letters in any script. A longer word is [UNK].
_CHUNK = 4096  # sentences tokenized at once, which bounds the memory


def recorded_tokenizer(record: Mapping[str, Any]) -> str:
    """The tokenizer of a stored corpus or run. Format version 1 may name none, since it knew only the tutorial's."""
    name = record.get("tokenizer", TUTORIAL) if record["format_version"] == 1 else record["tokenizer"]
    if name not in FORMAT_VERSIONS:
        raise ValueError(f"there is no tokenizer {name!r}")
    return name


def require_tensorflow() -> None:
    """Load TensorFlow quietly, or explain how to do without it."""
    try:
        runtime.start()
        import tensorflow_text  # noqa: F401
    except ModuleNotFoundError as error:
        raise HelixError(
            f"Turning text into token ids needs TensorFlow and tensorflow-text, and {error.name} is not installed. "
            "Install them, or run `helix prepare` on a machine that has them and give its folder as --data."
        ) from None


def spelling(word: str, tokenizer: str) -> str:
    """A word as that tokenizer's vocabularies spell it."""
    if tokenizer == UNICODE:
        return spelt(word)
    folded = unicodedata.normalize("NFKC", word).casefold()
    return "".join(c for c in unicodedata.normalize("NFD", folded) if unicodedata.category(c) != "Mn")


def learn_vocabulary(sentences: Sequence[str], tokenizer: str = TUTORIAL) -> list[str]:
    """Learn word pieces, the reserved tokens first. The order of the sentences doesn't matter."""
    require_tensorflow()
    import tensorflow as tf
    from tensorflow_text.tools.wordpiece_vocab.bert_vocab_from_dataset import bert_vocab_from_dataset

    if tokenizer == UNICODE:
        return _learn_unicode(sentences)
    with tf.device("CPU"):
        dataset = tf.data.Dataset.from_tensor_slices(_utf8(sentences)).batch(_CHUNK)
        return bert_vocab_from_dataset(dataset, _VOCABULARY_SIZE, list(RESERVED), {"lower_case": True})


def _learn_unicode(sentences: Sequence[str]) -> list[str]:
    """Every character of the sentences gets an entry, though there be thousands."""
    from tensorflow_text.tools.wordpiece_vocab.wordpiece_tokenizer_learner_lib import learn

    counts = Counter(word for sentence in sentences for word in split_words(sentence) if word != SPACE)
    # These are never part of a longer word, so they are added afterwards, and leave the entries to words that are.
    singles = {word for word in counts if len(word) == 1 and is_unspaced(word)}
    words = sorted((word, count) for word, count in counts.items() if word not in singles)
    pieces = [*RESERVED, SPACE]
    if words:
        pieces = learn(words, _VOCABULARY_SIZE, pieces, max_token_length=100, max_unique_chars=sys.maxunicode)
    return [*pieces, *sorted(singles - set(pieces))]


class Tokenizer:
    """Text to token ids and back, for one language."""

    def __init__(self, vocabulary: Sequence[str], tokenizer: str = TUTORIAL) -> None:
        require_tensorflow()
        import tensorflow as tf
        import tensorflow_text

        self.vocabulary, self.name = list(vocabulary), tokenizer
        with tf.device("CPU"):
            entries = tf.lookup.KeyValueTensorInitializer(self.vocabulary, np.arange(len(vocabulary), dtype=np.int64))
            table = tf.lookup.StaticVocabularyTable(entries, num_oov_buckets=1)
            if tokenizer == UNICODE:
                self._wordpiece = tensorflow_text.WordpieceTokenizer(table, max_bytes_per_word=_LONGEST_WORD)
            else:
                self._wordpiece = tensorflow_text.BertTokenizer(table, lower_case=True)

    def encode(self, texts: Sequence[str]) -> Sentences:
        """Token ids between [START] and [END]. A marker's name in the text is ordinary text."""
        chunks = list(self._encode_chunks(texts))
        ids = np.concatenate([np.zeros(0, np.int32), *(ids for ids, _ in chunks)])
        lengths = np.concatenate([[0], *(lengths for _, lengths in chunks)])
        return Sentences(ids, np.cumsum(lengths, dtype=np.int64))

    def decode(self, ids: Iterable[int]) -> str:
        """Composed text, without padding or markers. An unknown word stays [UNK]."""
        pieces = (self.vocabulary[token] for token in ids if token not in (PAD, START, END))
        text = "".join(piece[2:] if piece.startswith("##") else f" {piece}" for piece in pieces).lstrip()
        return unicodedata.normalize("NFC", join_words(text.split()) if self.name == UNICODE else text)

    def unknown_words(self, texts: Sequence[str]) -> list[list[str]]:
        """Each text's words that become [UNK], once each."""
        words = [[word for word in dict.fromkeys(split_words(text)) if word != SPACE] for text in texts]
        distinct = list({word for each in words for word in each})
        unknown = {word for word, ids in zip(distinct, self.encode(distinct), strict=True) if UNK in ids}
        return [[word for word in each if word in unknown] for each in words]

    def _input(self, texts: Sequence[str]) -> Any:
        import tensorflow as tf

        if self.name == TUTORIAL:
            return _utf8(texts)
        return tf.strings.split(_utf8([" ".join(split_words(text)) for text in texts]))

    def _encode_chunks(self, texts: Sequence[str]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        import tensorflow as tf

        for first in progress(range(0, len(texts), _CHUNK), "Tokenizing", unit="chunk"):
            with tf.device("CPU"):
                pieces = self._wordpiece.tokenize(self._input(texts[first : first + _CHUNK])).merge_dims(1, 2)
                start, end = (tf.fill([pieces.nrows(), 1], np.int64(marker)) for marker in (START, END))
                marked = tf.concat([start, pieces, end], axis=1)
                ids, lengths = marked.flat_values.numpy().astype(np.int32), marked.row_lengths().numpy()
            yield ids, lengths


def _utf8(texts: Sequence[str]) -> np.ndarray:
    # tensorflow-text splits at ASCII white space only, and would glue two words across a line separator.
    return np.array([" ".join(text.split()).encode(errors="replace") for text in texts], dtype=object)
