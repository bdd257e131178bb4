"""Small corpora for the readers' tests."""

import csv
import io
import random

from tests import DATA
from transformer.data.corpus import CorpusSpec

INPUTS = DATA / "inputs"
PAIRS = [(f'ação {n}, disse "não"; fim', f'"No," said action {n}') for n in range(40)]


def save(path, content):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return str(path)


def aligned(folder, source, target):
    return CorpusSpec(save(folder / "news.pt", source), target_data=save(folder / "news.en", target))


def side(pairs, index):
    return "".join(f"{pair[index]}\n" for pair in pairs)


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def ted_folder(folder, pairs=PAIRS):
    for suffix, part in (("train", pairs[:-4]), ("dev", pairs[-4:-2]), ("test", pairs[-2:])):
        for index, language in enumerate(("pt", "en")):
            save(folder / f"{language}.{suffix}", side(part, index))
    return str(folder)


def all_pairs(corpus):
    return sorted(pair for pairs in corpus.splits.values() for pair in pairs)


def natural(count, seed=0):
    """Pairs whose lengths vary and agree as those of real translations do."""
    chance = random.Random(seed)
    words = [chance.lognormvariate(2.4, 0.6) for _ in range(count)]
    return [
        (f"{'ola ' * round(size)}{n}", f"{'hello ' * round(size * chance.lognormvariate(0, 0.2))}{n}")
        for n, size in enumerate(words)
    ]
