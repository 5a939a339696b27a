"""A command shows that a long step is still going, and a program stays quiet."""

import threading
from contextlib import nullcontext

import pytest
import tqdm

from sapkit import progress


@pytest.mark.parametrize("command", [True, False])
def test_a_long_step_shows_a_clock_only_in_a_command(command, monkeypatch):
    titles, appeared = [], threading.Event()

    def clock(desc, **_):
        titles.append(desc)
        appeared.set()
        return nullcontext(real(disable=True))

    real = tqdm.tqdm
    monkeypatch.setattr(tqdm, "tqdm", clock)
    monkeypatch.setattr(progress, "_PATIENCE", 0)
    with progress.shown() if command else nullcontext(), progress.waiting("Reading"), progress.waiting("Inside"):
        appeared.wait(120 if command else 0.05)
    assert titles == ["Reading"] * command
