"""Progress for anything that takes long, shown on the terminal once it has taken a second or two."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event, Thread
from typing import Any, TypeVar

T = TypeVar("T")

_PATIENCE = 2
"""Seconds."""

_enabled: ContextVar[bool] = ContextVar("progress is shown", default=False)
_bar: ContextVar[Any] = ContextVar("progress bar", default=None)


@contextmanager
def shown() -> Iterator[None]:
    """Show the progress of the jobs run inside. The commands do this, and a program or notebook stays quiet."""
    token = _enabled.set(True)
    try:
        yield
    finally:
        _enabled.reset(token)


@contextmanager
def job(title: str, unit: str, total: int | None = None) -> Iterator[None]:
    """A job whose work is counted by `advance`. A job inside another adds to the outer one's count."""
    if not _enabled.get() or _bar.get() is not None:
        yield
        return
    from tqdm import tqdm

    with tqdm(desc=title, unit=f" {unit}", total=total, leave=False, delay=1, mininterval=0.5) as bar:
        token = _bar.set(bar)
        try:
            yield
        finally:
            _bar.reset(token)


@contextmanager
def waiting(title: str) -> Iterator[None]:
    """A job with nothing to count, which shows the time that it has taken. It must print nothing itself."""
    if not _enabled.get() or _bar.get() is not None:
        yield
        return
    ended = Event()

    def tick() -> None:
        if not ended.wait(_PATIENCE):
            from tqdm import tqdm

            with tqdm(desc=title, bar_format="{desc}: {n} s", initial=_PATIENCE, leave=False) as clock:
                while not ended.wait(1):
                    clock.update()

    ticker, token = Thread(target=tick, daemon=True), _enabled.set(False)
    ticker.start()
    try:
        yield
    finally:
        _enabled.reset(token)
        ended.set()
        ticker.join()


def advance(done: int = 1) -> None:
    if (bar := _bar.get()) is not None:
        bar.update(done)


def counted(items: Iterable[T]) -> Iterator[T]:
    """The items, each of which advances the present job."""
    for item in items:
        yield item
        advance()
