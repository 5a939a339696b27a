import subprocess
import sys

import pytest
from studies import CASES

from sapkit.cli import main

FOLDER = CASES / "paired/documentation-supported"
ANALYZE = ["analyze", str(FOLDER / "plan.yaml"), "--data", str(FOLDER / "cells.csv")]


def imported_by(arguments):
    code = f"import sys, sapkit.cli\ntry: sapkit.cli.main({arguments!r})\nfinally: print(*sys.modules)"
    return set(subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split())


def test_help_imports_no_scientific_library():
    assert not imported_by(["--help"]) & {"numpy", "pandas", "scipy", "matplotlib", "pyarrow", "pydantic"}


def test_analyze_starts_no_kernel_and_draws_nothing():
    assert not imported_by(ANALYZE) & {"jupyter_client", "matplotlib", "scipy.stats"}


@pytest.mark.parametrize(
    ("more", "status"),
    [
        (["--require", "supported"], 0),
        (["--set", "unit=task"], 0),
        (["--set", "unit=task", "--require", "supported"], 1),
        (["--set", "unit=tsk"], 2),
        (["--data", "absent.csv"], 2),
    ],
)
def test_exit_status(more, status, capsys):
    assert main(ANALYZE + more) == status
    assert capsys.readouterr().err.count("\n") == bool(status)


def test_the_same_inputs_give_the_same_results_in_any_process():
    def results(seed):
        command = [sys.executable, "-m", "sapkit", *ANALYZE, "--json", "--set", "endpoints.cost.test=bootstrap"]
        return subprocess.run(command, capture_output=True, check=True, env={"PYTHONHASHSEED": seed}).stdout

    assert results("1") == results("2")
