"""The values in a harness's JSON, which another program may have saved again with its numbers as text."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sapkit.errors import InputError
from sapkit.readers.sheet import text_of
from sapkit.readers.values import is_missing, plain_number


class UnsoundError(Exception):
    """What is wrong with a harness's file, as a clause. `expecting` adds the file and the remedy."""


@contextmanager
def expecting(path: Path, harness: str) -> Iterator[None]:
    """Turn a file that starts like a harness's, and goes on otherwise, into one message."""
    try:
        yield
        return
    except InputError:
        raise
    except UnsoundError as error:
        problem = str(error)
    except KeyError as error:
        problem = f"it lacks {error}"
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, SyntaxError):
        problem = f"it has a list, an object or a single value where {harness} writes another of these"
    raise InputError(f"{path}: not sound {harness} output: {problem}. Use the file as it was written.")


def number_at(record: Mapping[str, Any], key: str) -> float | None:
    """None if it is absent or marked as missing. Anything else that is no number is refused."""
    value = record.get(key)
    if (number := plain_number(value)) is None and not is_missing(value):
        raise UnsoundError(f"{key!r} is {value!r:.40}, which is not a number")
    return number


def numbers_in(record: Mapping[str, Any]) -> dict[str, float]:
    """The values that are numbers."""
    return {name: number for name, value in record.items() if (number := plain_number(value)) is not None}


def text_at(record: Mapping[str, Any], key: str, default: str | None = None) -> str:
    """A name or an id, with 3.0 as 3. It must be there, unless it has a default."""
    value = record.get(key)
    if value in (None, ""):
        if default is None:
            raise KeyError(key)
        return default
    if isinstance(value, list | dict):
        raise UnsoundError(f"{key!r} is a list or an object, where a name is expected")
    return text_of(value)
