"""Put pairs in an order that doesn't depend on where they came from, and make the splits that a corpus lacks."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable

from transformer.data.rows import Pair, Splits
from transformer.data.words import SPACE, split_words
from transformer.errors import HelixError
from transformer.progress import say
from transformer.storage import digest

_HELD_OUT_SHARE, _HELD_OUT_MOST = 0.05, 2000  # of the groups, for each split


def canonical(pairs: Iterable[Pair]) -> list[Pair]:
    return sorted(((_tidy(source), _tidy(target)) for source, target in pairs), key=_place)


def same_source(pair: Pair) -> Hashable:
    """As the model sees it, so that letter case and spacing don't hide a copy."""
    return " ".join(word for word in split_words(pair[0]) if word != SPACE)


def same_pair(pair: Pair) -> Hashable:
    return frozenset(pair)


def hold_out(train: list[Pair], missing: list[str], same: Callable[[Pair], Hashable], data: str | None) -> Splits:
    """Take the missing splits from the training pairs. Pairs that are the `same` stay in one split."""
    found = defaultdict(list)
    for pair in train:
        found[same(pair)].append(pair)
    groups = sorted(found.values(), key=lambda group: _place(min(group)))  # a large group is no likelier to be first
    if len(groups) <= len(missing):
        raise HelixError(
            f"The corpus {data} has too few different source sentences ({len(groups)}) to set some aside for "
            f"{' and '.join(missing)}. Give it more: a model needs thousands."
        )
    size = min(max(1, int(len(groups) * _HELD_OUT_SHARE)), _HELD_OUT_MOST)
    parts = {split: groups[index * size : (index + 1) * size] for index, split in enumerate(missing)}
    parts["train"] = groups[len(missing) * size :]
    splits = {split: sorted((pair for group in part for pair in group), key=_place) for split, part in parts.items()}
    for split in missing:
        say(f"The corpus has no {split} split. Training pairs set aside for it: {len(splits[split]):,}.")
    return splits


def _place(pair: Pair) -> tuple[str, Pair]:
    """By a hash, so that any stretch is a fair sample, and both directions of translation agree."""
    return digest(sorted(pair)), pair


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split()))
