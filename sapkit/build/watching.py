"""Build a report again whenever one of its inputs changes."""

import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from sapkit.build.preview import Preview
from sapkit.build.report import Report
from sapkit.build.workshop import Memory, Workshop, open_workshop
from sapkit.errors import InputError
from sapkit.plan import load_plan
from sapkit.readers.files import find_files
from sapkit.registry.locations import LOCATIONS
from sapkit.registry.record import record_path

_PAUSE = 0.1
"""Seconds between two looks at the inputs. A change is built once they have stood still for as long."""

Stamps = dict[Path, tuple[int, int]]


class Inputs:
    """The files that a report is built from. While the plan has a fault, those that it last named still count."""

    def __init__(self, plan: Path, overrides: Iterable[str], data: Iterable[Path], notebooks: Path | None) -> None:
        self._plan = plan / "plan.yaml" if plan.is_dir() else plan
        self._overrides, self._data, self._notebooks = list(overrides), list(data), notebooks
        self._named: list[Path] = []

    def follow_plan(self) -> None:
        """Take up the files that the plan now names."""
        with suppress(InputError, OSError):
            plan = load_plan(self._plan, self._overrides)
            names: list[str] = []
            for key in (*LOCATIONS, "control", "bibliography"):
                value: Any = plan
                for name in key.split("."):
                    value = getattr(value, name, None)
                names += [value] if isinstance(value, str) else value or ()
            names += [source.rpartition(":")[0] for sources in plan.sources.values() for source in sources]
            self._named = [plan.folder / name for name in names if name]

    def _files(self) -> Iterator[Path]:
        yield from (self._plan, record_path(self._plan))
        for name in (*self._data, *self._named):
            with suppress(InputError):
                yield from find_files([name])
        if self._notebooks:
            below = (path.relative_to(self._notebooks) for path in self._notebooks.rglob("*.*"))
            yield from (self._notebooks / path for path in below if not any(part[0] in "._" for part in path.parts))

    def stamps(self) -> Stamps:
        found = {}
        for path in self._files():
            with suppress(OSError):
                status = path.stat()
                found[path] = status.st_mtime_ns, status.st_size
        return found

    def wait_for_change(self, since: Stamps) -> None:
        while (now := self.stamps()) == since:
            time.sleep(_PAUSE)
        while now != since:
            time.sleep(_PAUSE)
            since, now = now, self.stamps()


def watch(
    build: Callable[[Workshop], Report], inputs: Inputs, preview: Preview, say: Callable[[str], None], *, brief: bool
) -> None:
    """Until interrupted. Each build's kernels start while it waits for the change, so they are warm and unused."""
    with tempfile.TemporaryDirectory(prefix="sapkit-") as kept:
        memory, stamps = Memory(Path(kept)), None
        while True:
            with open_workshop(brief=brief, memory=memory) as workshop:
                if stamps is not None:
                    inputs.wait_for_change(stamps)
                inputs.follow_plan()
                stamps, start = inputs.stamps(), time.monotonic()
                preview.announce(building=True)
                try:
                    report = build(workshop)
                except (InputError, OSError) as error:
                    say(f"sapkit: {error}")
                    preview.announce(building=False, error=str(error))
                else:
                    preview.show(report.folder)
                    say(f"Built in {time.monotonic() - start:.1f} s. {report.study.results.headlines()[1]}")
