"""Run chapters with papermill, several at once, on kernels that stay warm from one to the next."""

import asyncio
import re
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import Any

import papermill
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat import NotebookNode
from papermill.engines import Engine, NotebookExecutionManager, papermill_engines

from sapkit.build.chapters import Chapter, has_parameters
from sapkit.build.errors import BuildError
from sapkit.build.kernels import Kernels

_NEXT_CHAPTER = "__import__('sapkit.build.kernel', fromlist=['']).chapters.__next__()"


class _WarmEngine(Engine):
    """Runs a notebook on a client that is already connected. Any error ends it, `sys.exit(0)` included."""

    @classmethod
    def execute_managed_notebook(cls, nb_man: NotebookExecutionManager, kernel_name: str, **options: Any) -> None:
        client: NotebookClient = options["client"]
        client.nb = nb_man.nb
        client.reset_execution_trackers()
        assert client.kc
        client.wait_for_reply(client.kc.execute(_NEXT_CHAPTER, silent=True))
        for index, cell in enumerate(client.nb.cells):
            client.execute_cell(cell, index, execution_count=client.code_cells_executed + 1)


papermill_engines.register("sapkit", _WarmEngine)


def execute_chapters(
    chapters: Sequence[Chapter],
    parameters: dict[str, str],
    kernels: Kernels,
    done: Callable[[Chapter], None],
) -> None:
    """Run every chapter, and pass it to `done` with its outputs. The longest go first, so the kernels end together."""
    waiting = deque(sorted(chapters, key=_length, reverse=True))
    running: dict[str, None] = {}

    def work(address: str) -> None:
        with asyncio.Runner() as runner:  # the loop that this thread's blocking calls use
            client = NotebookClient(NotebookNode(), record_timing=False, coalesce_streams=True)
            client.kc = channels = kernels.client(address)
            try:
                runner.run(kernels.connect(channels))
                while chapter := _take(waiting):
                    running[chapter.name] = None
                    done(_execute(chapter, parameters, client))
                    del running[chapter.name]
            finally:
                channels.stop_channels()

    with ThreadPoolExecutor(len(kernels.addresses)) as pool:
        try:
            for worker in as_completed([pool.submit(work, address) for address in kernels.addresses]):
                worker.result()
        except DeadKernelError:
            raise BuildError(f"a kernel died in the chapter {' or '.join(running)}.") from None
        except KeyboardInterrupt:
            raise KeyboardInterrupt(f"in {' and '.join(running)}" if running else "") from None
        finally:
            waiting.clear()
            kernels.stop()


def _length(chapter: Chapter) -> int:
    return sum(cell.cell_type == "code" for cell in chapter.notebook.cells)


def _take(waiting: deque[Chapter]) -> Chapter | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None


def _execute(chapter: Chapter, parameters: dict[str, str], client: NotebookClient) -> Chapter:
    given = parameters if has_parameters(chapter.notebook) else None
    try:
        notebook = papermill.execute_notebook(
            chapter.notebook, None, given, engine_name="sapkit", progress_bar=False, client=client
        )
    except CellExecutionError as error:
        trace = re.sub(r"\x1b\[[\d;]*m", "", error.traceback).strip()
        raise BuildError(f"the chapter {chapter.name} failed ({chapter.path}). {trace}") from None
    return Chapter(chapter.path, notebook)
