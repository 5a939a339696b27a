"""The program that a build's kernel runs: IPython's kernel, with what every chapter needs already imported."""

import gc
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

_WARM = ("ipykernel.kernelapp", "sapkit.study", "sapkit.present.style", "seaborn")


@contextmanager
def _chapter_state() -> Iterator[None]:
    """Undo the settings that a chapter is likely to change."""
    import matplotlib.pyplot as plt
    import numpy as np
    import pandas as pd

    folder, path, environment = Path.cwd(), sys.path[:], dict(os.environ)
    with warnings.catch_warnings(), np.printoptions(), np.errstate():
        pd.set_option("display.max_rows", None, "display.max_columns", None, "display.max_colwidth", None)
        plt.rcdefaults()
        yield
        warnings.simplefilter("ignore")
        pd.reset_option("all")
    plt.close("all")
    os.chdir(folder)
    sys.path[:] = path
    os.environ.clear()
    os.environ.update(environment)


def _chapters() -> Iterator[None]:
    """Each step leaves the last chapter behind, and readies the kernel for the next."""
    from IPython import get_ipython

    while True:
        with _chapter_state():
            yield
        get_ipython().reset(new_session=True)


chapters = _chapters()


def main() -> None:
    gc.disable()  # imports make no garbage, and frozen objects cost later collections nothing
    for module in _WARM:
        import_module(module)
    gc.freeze()
    gc.enable()
    from ipykernel.kernelapp import launch_new_instance

    launch_new_instance()
