"""Run chapters with papermill's parameters, several at once, on kernels that stay warm from one to the next."""

import asyncio
import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from copy import deepcopy
from itertools import chain
from pathlib import Path
from queue import SimpleQueue

from jupyter_core.utils import run_sync
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat import NotebookNode, v4
from papermill.iorw import load_notebook_node
from papermill.parameterize import parameterize_notebook

from sapkit import progress
from sapkit.build.chapters import Chapter, has_parameters, tags_of
from sapkit.build.errors import BuildError
from sapkit.build.kernels import Kernels
from sapkit.build.workshop import Workshop

_OUTPUT_WAIT = 10**6
"""Seconds. By default nbclient drops the outputs that a busy machine delivers over 4 s after the cell has ended."""


@contextmanager
def run_or_recall(
    chapters: Sequence[Chapter], parameters: dict[str, str], workshop: Workshop, study_digest: Callable[[], str]
) -> Iterator[Iterator[Chapter]]:
    """As `running`, but a built-in chapter that last ran on the same study is not run again.

    An author's chapter always is, since it can read any file.
    """
    memory = workshop.memory.chapters if workshop.memory else {}
    digest = study_digest() if workshop.memory else ""
    built_in = {chapter.name for chapter in chapters if chapter.built_in}
    known = {name: deepcopy(last) for name, (ran_on, last) in memory.items() if ran_on == digest and name in built_in}

    def remembered(chapter: Chapter) -> Chapter:
        if workshop.memory and chapter.built_in:
            memory[chapter.name] = digest, deepcopy(chapter)
        return chapter

    with running([each for each in chapters if each.name not in known], parameters, workshop.kernels) as ended:
        yield chain(known.values(), map(remembered, ended))


@contextmanager
def running(chapters: Sequence[Chapter], parameters: dict[str, str], kernels: Kernels) -> Iterator[Iterator[Chapter]]:
    """Start the chapters, and give each with its outputs as it ends. The longest go first, so that all end together."""
    waiting = deque(sorted(chapters, key=_length, reverse=True))
    begun: dict[str, None] = {}
    ended: SimpleQueue[Chapter | BaseException] = SimpleQueue()

    def work() -> None:
        try:
            with asyncio.Runner(), closing(_Session(kernels)) as session:  # the runner is this thread's event loop
                if not session.ready():
                    # The kernels end together, so a chapter on another may have ended this one.
                    raise (
                        DeadKernelError if begun else BuildError(f"the chapters' kernel did not start. {kernels.log()}")
                    )
                while chapter := _take(waiting):
                    begun[chapter.name] = None
                    session.run(chapter, parameters)
                    del begun[chapter.name]
                    ended.put(chapter)
        except BaseException as error:
            ended.put(error)

    def each() -> Iterator[Chapter]:
        for _ in chapters:
            with progress.waiting("Running chapters"):
                outcome = ended.get()
            if isinstance(outcome, BaseException):
                raise outcome
            yield outcome

    with ThreadPoolExecutor(kernels.count) as pool:
        try:
            for _ in range(min(kernels.count, len(chapters))):
                pool.submit(work)
            yield each()
        except DeadKernelError:
            raise BuildError(f"a kernel died in the chapter {' or '.join(begun)}.") from None
        except KeyboardInterrupt:
            raise KeyboardInterrupt(f"in {' and '.join(begun)}" if begun else "") from None
        finally:
            waiting.clear()
            kernels.stop()


class _Session:
    """One kernel. To nbclient, the chapters that it runs are one long notebook, with a reset before each."""

    def __init__(self, kernels: Kernels) -> None:
        self._kernels = kernels
        self._notebook = v4.new_notebook()
        self._client = NotebookClient(self._notebook, km=kernels.manager, record_timing=False, coalesce_streams=True)
        self._client.iopub_timeout = _OUTPUT_WAIT
        # nbclient's own start would, if it failed, tear down the manager that the other threads share.
        self._channels = self._client.kc = kernels.manager.client()
        self._channels.allow_stdin = False
        self._channels.start_channels()
        self._previous = "no other"

    def ready(self) -> bool:
        """Wait for the kernel's first answer. False if it died first."""
        return run_sync(self._channels.answers)()

    def run(self, chapter: Chapter, parameters: dict[str, str]) -> None:
        """Give the chapter's cells their outputs. An author's chapter runs in its folder, as it would in Jupyter."""
        self._reset(chapter, self._kernels.folder if chapter.built_in else chapter.path.parent.absolute())
        notebook = chapter.notebook
        if has_parameters(notebook):
            notebook.cells = parameterize_notebook(load_notebook_node(notebook), parameters).cells
        counted = 0
        try:
            for cell in notebook.cells:
                if "injected-parameters" in tags_of(cell):
                    self._execute(cell, None)
                elif cell.cell_type == "code":
                    counted += 1
                    self._execute(cell, counted)
        except CellExecutionError as error:
            trace = re.sub(r"\x1b\[[\d;]*m", "", error.traceback).strip()
            raise BuildError(f"the chapter {chapter.name} failed ({chapter.path}). {trace}") from None
        notebook.cells = [cell for cell in notebook.cells if "injected-parameters" not in tags_of(cell)]
        self._previous = chapter.name

    def close(self) -> None:
        self._channels.stop_channels()

    def _reset(self, chapter: Chapter, folder: Path) -> None:
        arguments = str(folder), chapter.for_paper, chapter.built_in
        code = f"__import__('sapkit.build.kernel', fromlist=['']).start_chapter{arguments!r}"
        self._client.reset_execution_trackers()
        try:
            self._execute(v4.new_code_cell(code), None)
        except CellExecutionError as error:
            raise BuildError(
                f"the chapter {chapter.name} could not start, as its kernel could not be reset after {self._previous} "
                f"({error.ename}: {error.evalue}). Have that chapter undo what it changes in imported modules."
            ) from None

    def _execute(self, cell: NotebookNode, count: int | None) -> None:
        """A cell without a count is the build's, and takes no number from the chapter's."""
        self._notebook.cells.append(cell)
        self._client.execute_cell(cell, len(self._notebook.cells) - 1, count, store_history=bool(count))


def _length(chapter: Chapter) -> int:
    """A cell tagged `slow` counts for ten."""
    return sum(10 if "slow" in tags_of(cell) else 1 for cell in chapter.notebook.cells if cell.cell_type == "code")


def _take(waiting: deque[Chapter]) -> Chapter | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None
