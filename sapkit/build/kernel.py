"""The program that a build's kernel runs: IPython's kernel, with what every chapter needs already imported."""

import gc
import json
import os
import pkgutil
import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from threading import Thread


@contextmanager
def _chapter_state(built_in: bool) -> Iterator[None]:
    """Undo the settings that a chapter is likely to change."""
    import matplotlib.pyplot as plt
    import numpy as np
    import pandas as pd

    path, environment = sys.path[:], dict(os.environ)
    with warnings.catch_warnings(), np.printoptions(), np.errstate():
        if built_in:  # as when it is run again. pandas was imported before the kernel, and took this for a terminal
            pd.set_option("display.max_columns", 20)
        else:  # an author's frames are printed, so nothing is elided
            pd.set_option("display.max_rows", None, "display.max_columns", None, "display.max_colwidth", None)
        plt.rcdefaults()
        yield
        warnings.simplefilter("ignore")
        pd.reset_option("all")
    plt.close("all")
    sys.path[:] = path
    os.environ.clear()
    os.environ.update(environment)


_last_chapter = ExitStack()


def start_chapter(folder: str, for_paper: bool, built_in: bool) -> None:
    """Leave the last chapter behind, and ready the kernel for one that runs in `folder`."""
    from IPython import get_ipython

    from sapkit.present.blocks import Figure

    Figure.also_narrow = for_paper
    _last_chapter.close()
    if built_in:  # the reset looks for garbage, which takes longer than most chapters
        gc.freeze()
    get_ipython().reset(new_session=True)
    _last_chapter.enter_context(_chapter_state(built_in))
    os.chdir(folder)


def _fork(connection: Path, addresses: list[str]) -> Path:
    """Fork a kernel for each address, and return the connection file of whichever kernel this then is."""
    first, forks = os.getpid(), []
    for address in addresses:
        forks.append(os.fork())
        if not forks[-1]:
            os.environ["JPY_PARENT_PID"] = str(first)  # a kernel ends when this process does
            forked = Path(f"{address}.json")
            forked.write_text(json.dumps(json.loads(connection.read_text()) | {"ip": address}))
            return forked
    for fork in forks:
        Thread(target=_end_with, args=[fork], daemon=True).start()
    return connection


def _end_with(fork: int) -> None:
    """The build watches only the first kernel, so it ends if another does."""
    os.waitpid(fork, 0)
    os._exit(1)


def main() -> None:
    gc.disable()  # imports make no garbage, and frozen objects cost later collections nothing
    import ipykernel.kernelapp
    import seaborn  # noqa: F401

    import sapkit.summary  # noqa: F401
    from sapkit.present import citations

    for package in map(import_module, ("sapkit.present", "sapkit.analyses", "sapkit.registration")):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            import_module(module.name)
    citations.FOLDERS.append(Path.cwd())
    citations.for_jupyter("@holm1979")  # reads the bibliography, once for all the kernels
    gc.freeze()
    gc.set_threshold(100_000)
    gc.enable()
    connection = _fork(Path(sys.argv[1]), sys.argv[2:])
    parent = os.environ.get("JPY_PARENT_PID", "0")
    ipykernel.kernelapp.launch_new_instance(
        ["-f", str(connection), f"--IPKernelApp.parent_handle={parent}", "--HistoryManager.enabled=False"]
    )
