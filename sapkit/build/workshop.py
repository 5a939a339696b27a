"""Where a build works: a temporary folder, and the kernels that run in it."""

import errno
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sapkit.build.chapters import Chapter
    from sapkit.build.kernels import Kernels

MAX_KERNELS = 4


@dataclass(frozen=True)
class Memory:
    """What one build leaves for the next, when a report is built again and again."""

    folder: Path
    """For the results of slow steps."""
    chapters: dict[str, tuple[str, "Chapter"]] = field(default_factory=dict)
    """By name: the digest of the study that a built-in chapter last ran on, and the chapter with its outputs."""


@dataclass(frozen=True)
class Workshop:
    """It serves one build, so no build sees what an earlier one did to its kernels."""

    staged: Path
    """The report, until it is whole."""
    prepared: Path
    """Where the kernels look for the study."""
    kernels: "Kernels"
    memory: Memory | None


@contextmanager
def open_workshop(*, brief: bool, memory: Memory | None = None) -> Iterator[Workshop]:
    """Start the kernels without waiting for them. A failed write often names no file, so this names its folder."""
    from sapkit.build.kernels import Kernels

    with tempfile.TemporaryDirectory(prefix="sapkit-") as temporary:
        scratch = Path(temporary)
        staged, prepared = scratch / "report", (memory.folder if memory else scratch) / "study.pickle"
        try:
            for name in ("figures", "notebooks"):
                (staged / name).mkdir(parents=True)
            kernels = Kernels(1 if brief else min(os.cpu_count() or 1, MAX_KERNELS), scratch, staged / "notebooks")
            with kernels.running(prepared):
                yield Workshop(staged, prepared, kernels, memory)
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT) and not error.filename:
                error.filename = temporary
            raise
