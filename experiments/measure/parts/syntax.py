"""Probe the double deltas after the encoder for the tags and relations of treebank sentences (claim 15)."""

from dataclasses import dataclass

import numpy as np

from experiments.analysis.decomposition import single_deltas
from experiments.analysis.errors import TooLittleData, Unmeasured, attempt
from experiments.analysis.recovery import ambiguous, probe
from experiments.analysis.resampling import Estimate, estimate, means
from experiments.measure.recipe import Recipe
from experiments.measure.states import Tokens, read_states
from experiments.measure.subject import Subject
from transformer.data.sentences import END, START, UNK, Pairs, Sentences
from transformer.data.tokenizer import Tokenizer
from transformer.data.treebanks import NO_TAG, TaggedWord
from transformer.errors import HelixError

_FEWEST_WORDS = 30  # held out
_HELD_OUT = 3  # one in this many sentences


@dataclass(frozen=True)
class Probed:
    """Accuracies on the held-out words."""

    type: Estimate  # from the word type alone
    trained: Estimate  # from the type and the double delta
    untrained: Estimate
    gain: Estimate  # trained, less type
    words: int


@dataclass(frozen=True)
class Syntax:
    tag: Probed | Unmeasured  # of words that have several
    relation: Probed | Unmeasured


@dataclass(frozen=True, eq=False)
class _Table:
    """A row for each treebank word that is one token, punctuation apart."""

    words: list[TaggedWord]
    ids: np.ndarray
    sentences: np.ndarray
    deltas: dict[str, np.ndarray]  # of the trained model and of the untrained one


def _table(subject: Subject) -> _Table:
    treebank, window = subject.treebank("encoder"), subject.windows["encoder"]
    order = np.random.default_rng(subject.settings.seed).permutation(len(treebank))
    chosen = [treebank[index] for index in order[: 2 * subject.settings.sentences]]
    try:
        tokenizer = Tokenizer(subject.prepared.source_vocabulary, subject.prepared.tokenizer)
    except HelixError as error:
        raise TooLittleData(f"The treebank can't be tokenized. {error}") from None
    pieces = iter(tokenizer.encode([word.form for sentence in chosen for word in sentence]))
    sources, found = [], {}
    for number, sentence in enumerate(chosen):
        ids = [START]
        for word in sentence:
            own = next(pieces)[1:-1]
            if len(own) == 1 and own[0] != UNK and word.tag != "PUNCT":
                found[number, len(ids)] = word
            ids.extend(own)
        sources.append([*ids, END])
    pairs = Pairs(Sentences.of(sources), Sentences.of([[START, UNK, END]] * len(sources)))  # no target is read

    def read(of: Subject) -> tuple[Tokens, np.ndarray]:
        limit = subject.run.config.model.max_length
        tokens = read_states(of.model, pairs, np.arange(len(pairs)), limit, {"encoder": window})["encoder"]
        deltas = single_deltas(tokens.states[subject.stages.encoder_output], tokens.positions)
        tokens.states.clear()
        return tokens, deltas

    (tokens, trained), (_, untrained) = read(subject), read(subject.untrained)
    places = list(zip(tokens.sentences.tolist(), tokens.positions.tolist(), strict=True))
    rows = np.flatnonzero([place in found for place in places])
    deltas = {"trained": trained[rows], "untrained": untrained[rows]}
    return _Table([found[places[row]] for row in rows], tokens.ids[rows], tokens.sentences[rows], deltas)


def _probed(subject: Subject, table: _Table, field: str) -> Probed:
    names = [word.tag if field == "tag" else word.relation.partition(":")[0] for word in table.words]  # no subtypes
    labels, training = np.unique(names, return_inverse=True)[1], table.sentences % _HELD_OUT > 0
    labelled = np.array([name != NO_TAG for name in names], bool)
    taught = training & labelled
    types = ambiguous(table.ids[taught], labels[taught]) if field == "tag" else table.ids[taught]
    asked = np.isin(table.ids, types) & labelled
    ids, labels, training = table.ids[asked], labels[asked], training[asked]
    if (count := np.count_nonzero(~training)) < _FEWEST_WORDS:
        raise TooLittleData(f"The {field} probe needs {_FEWEST_WORDS} held-out words, and the treebank gives {count}.")
    held_out, sentences = np.unique(table.sentences[asked][~training], return_inverse=True)
    draws, right = subject.draws(len(held_out)), {}
    for name, deltas in table.deltas.items():
        guesses = probe(deltas[asked], ids, labels, training)
        right["type"], right[name] = (means((guess == labels)[~training], sentences, draws) for guess in guesses)
    by_type, trained, untrained = (estimate(right[name]) for name in ("type", "trained", "untrained"))
    return Probed(by_type, trained, untrained, trained - by_type, int(count))


def _measure(subject: Subject) -> Syntax:
    table = _table(subject)
    return Syntax(attempt(_probed, subject, table, "tag"), attempt(_probed, subject, table, "relation"))


SYNTAX = Recipe("syntax", Syntax, _measure, version=2, settings=("resamples",), needs_tags=True)
