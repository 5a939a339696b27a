import subprocess
import sys

import pytest
from studies import CASES, finding

import sapkit
from sapkit.cli import main
from sapkit.readers.writing import write_csv
from sapkit.study import dry_run_study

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


def test_the_plan_may_follow_the_settings(capsys):
    assert main(["analyze", "--data", ANALYZE[3], "--set", "unit=task", ANALYZE[1], "--require", "vetoed"]) == 0


def test_a_copy_of_a_dry_runs_cells_stays_simulated_and_cannot_be_decided(tmp_path, capsys):
    plan, cells = tmp_path / "plan.yaml", tmp_path / "results.csv"
    plan.write_text((CASES / "paired/decimal-ties/plan.yaml").read_text() + "tasks: 12\n")
    write_csv(dry_run_study(sapkit.load_plan(plan)).table.frame, cells)
    assert main(["freeze", str(plan)]) == 0
    assert sapkit.analyze(plan, cells).simulated
    assert main(["decide", str(plan), "--data", str(cells)]) == 2
    assert "a dry run's" in capsys.readouterr().err


def test_an_endpoint_in_per_cent_keeps_its_scale():
    assert finding(["17.5%", "19%"], ["16%", "17.5%"], units="%").estimate == 1.5
    assert finding(["17.5%", "19%"], ["16%", "17.5%"]).estimate == pytest.approx(0.015)


@pytest.mark.parametrize(
    ("told", "endpoint"), [([], "eval/wer"), (["--endpoint", "runtime", "--arm", "Frontend"], "Runtime")]
)
def test_a_trackers_export_is_drafted_by_its_method_and_error_rate(tmp_path, told, endpoint):
    rows = [
        f"{'finished' if task or seed else 'crashed'},{90 + task},{arm},d{task},{seed},0.{task}1,{20 - gain + task}"
        for arm, gain in (("raw", 0), ("beam", 1.5), ("clean", 1))
        for task in range(6)
        for seed in range(2)
    ]
    (tmp_path / "runs.csv").write_text("\n".join(["State,Runtime,frontend,corpus,seed,train/loss,eval/wer", *rows]))
    assert main(["init", str(tmp_path), "--from", str(tmp_path / "runs.csv"), *told]) == 0
    plan = sapkit.load_plan(tmp_path)
    assert (plan.columns.arm, plan.columns.task, plan.leaderboard.endpoint) == ("frontend", ("corpus",), endpoint)
    assert plan.inclusion == {"State": ("finished",)}
