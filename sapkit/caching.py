"""Within one build, a slow step runs once for the same plan and frames, whichever chapter asks first."""

import hashlib
import os
import pickle
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import ParamSpec, TypeVar

import pandas as pd

from sapkit.plan import Plan

PREPARED = "SAPKIT_PREPARED"
"""A build sets this variable for its kernels. It names the saved study, and the results are kept beside that."""

P = ParamSpec("P")
R = TypeVar("R")


def once_in_a_build(step: Callable[P, R]) -> Callable[P, R]:
    """Outside a build the step simply runs. Inside one, its result is found by the content of its arguments."""

    @wraps(step)
    def remembered(*arguments: P.args, **options: P.kwargs) -> R:
        if not (prepared := os.environ.get(PREPARED)):
            return step(*arguments, **options)
        from filelock import FileLock

        digest = digest_of(*arguments, *sorted(options.items()))
        path = Path(prepared).with_name(f"{step.__name__}-{digest[:32]}.pickle")
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                draft = path.with_suffix(".draft")  # a kernel may be killed as it writes, and a preview builds again
                draft.write_bytes(pickle.dumps(step(*arguments, **options), pickle.HIGHEST_PROTOCOL))
                draft.replace(path)
            return pickle.loads(path.read_bytes())

    return remembered


def digest_of(*arguments: object) -> str:
    """A hash of the content of some plans, frames and other values."""
    return hashlib.sha256(b"".join(hashlib.sha256(_content(argument)).digest() for argument in arguments)).hexdigest()


def _content(argument: object) -> bytes:
    if isinstance(argument, Plan):
        rules = argument.model_dump_json(exclude={"title", "description", "notes"}, warnings=False)
        return f"{rules} {argument.has_tasks} {argument.rehearsed}".encode()
    if isinstance(argument, pd.DataFrame):
        return repr(list(argument)).encode() + pd.util.hash_pandas_object(argument, index=False).to_numpy().tobytes()
    return pickle.dumps(argument)
