"""The tutorial's WordPiece tokenizer, from tensorflow-text: lower case, accents stripped, punctuation split off."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from transformer import runtime
from transformer.data.sentences import END, PAD, RESERVED, START, Sentences
from transformer.errors import HelixError
from transformer.progress import progress

TUTORIAL, UNICODE = "tutorial", "unicode"
FORMAT_VERSIONS = {TUTORIAL: 1, UNICODE: 2}  # of a record that names it: a release that lacks it must refuse the record

_VOCABULARY_SIZE = 8000  # at most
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


def learn_vocabulary(sentences: Sequence[str]) -> list[str]:
    """Learn word pieces, the reserved tokens first. The order of the sentences doesn't matter."""
    require_tensorflow()
    import tensorflow as tf
    from tensorflow_text.tools.wordpiece_vocab.bert_vocab_from_dataset import bert_vocab_from_dataset

    with tf.device("CPU"):
        dataset = tf.data.Dataset.from_tensor_slices(_utf8(sentences)).batch(_CHUNK)
        return bert_vocab_from_dataset(dataset, _VOCABULARY_SIZE, list(RESERVED), {"lower_case": True})


class Tokenizer:
    """Text to token ids and back, for one language."""

    def __init__(self, vocabulary: Sequence[str]) -> None:
        require_tensorflow()
        import tensorflow as tf
        import tensorflow_text

        self.vocabulary = list(vocabulary)
        with tf.device("CPU"):
            entries = tf.lookup.KeyValueTensorInitializer(self.vocabulary, np.arange(len(vocabulary), dtype=np.int64))
            table = tf.lookup.StaticVocabularyTable(entries, num_oov_buckets=1)
            self._wordpiece = tensorflow_text.BertTokenizer(table, lower_case=True)

    def encode(self, texts: Sequence[str]) -> Sentences:
        """Token ids between [START] and [END]. A marker's name in the text is ordinary text."""
        chunks = list(self._encode_chunks(texts))
        ids = np.concatenate([np.zeros(0, np.int32), *(ids for ids, _ in chunks)])
        lengths = np.concatenate([[0], *(lengths for _, lengths in chunks)])
        return Sentences(ids, np.cumsum(lengths, dtype=np.int64))

    def decode(self, ids: Iterable[int]) -> str:
        """Words separated by spaces, without padding or markers. An unknown word stays [UNK]."""
        pieces = (self.vocabulary[token] for token in ids if token not in (PAD, START, END))
        return "".join(piece[2:] if piece.startswith("##") else f" {piece}" for piece in pieces).lstrip()

    def _encode_chunks(self, texts: Sequence[str]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        import tensorflow as tf

        for first in progress(range(0, len(texts), _CHUNK), "Tokenizing", unit="chunk"):
            with tf.device("CPU"):
                pieces = self._wordpiece.tokenize(_utf8(texts[first : first + _CHUNK])).merge_dims(1, 2)
                start, end = (tf.fill([pieces.nrows(), 1], np.int64(marker)) for marker in (START, END))
                marked = tf.concat([start, pieces, end], axis=1)
                ids, lengths = marked.flat_values.numpy().astype(np.int32), marked.row_lengths().numpy()
            yield ids, lengths


def _utf8(texts: Sequence[str]) -> np.ndarray:
    # tensorflow-text splits at ASCII white space only, and would glue two words across a line separator.
    return np.array([" ".join(text.split()).encode(errors="replace") for text in texts], dtype=object)
