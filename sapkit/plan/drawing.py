"""The drawn order of tasks, which no one can choose by their results."""

import hashlib
from collections.abc import Iterable


def drawn_order(tasks: Iterable[str], seed: int) -> list[str]:
    """The tasks, sorted by the SHA-256, in hex, of `SEED:TASK`.

    >>> drawn_order(["a", "b", "c"], seed=0) == drawn_order(["c", "a", "b"], seed=0)
    True
    """
    return sorted(tasks, key=lambda task: hashlib.sha256(f"{seed}:{task}".encode()).hexdigest())
