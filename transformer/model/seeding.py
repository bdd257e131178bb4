"""How a run's seed reaches the first weights and the dropout masks."""

import random
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def seeded(key: str) -> Iterator[None]:
    """Keras seeds each initialiser and each dropout layer from Python's generator, in the order that they are made."""
    state = random.getstate()
    random.seed(key)
    try:
        yield
    finally:
        random.setstate(state)
