"""The statistics, against SciPy and R."""

import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy import stats

import sapkit
from benchmarks.measure import Row, timed
from benchmarks.scipy_loop import one_study
from sapkit.plan import Plan
from sapkit.simulation.assumptions import scenarios_of
from sapkit.simulation.scenarios import world_of
from sapkit.simulation.trials import run_trials

STUDIES = 20_000
LOOPED = 1_000

COIN = """
suppressMessages(library(coin)); d <- scan(file("stdin"), quiet = TRUE); zero <- 0 * d
run <- function() pvalue(wilcoxsign_test(d ~ zero, distribution = "exact", zero.method = "Wilcoxon"))
cat(run(), median(replicate(5, system.time(run())[["elapsed"]])))
"""

RPACT = """
suppressMessages(library(rpact))
design <- getDesignGroupSequential(alpha = 0.025, typeOfDesign = "asOF", informationRates = c(0.5, 0.75, 1))
run <- function() getSimulationMeans(design, groups = 1, alternative = 0.25, plannedSubjects = c(60, 90, 120),
                                     maxNumberOfIterations = 20000, normalApproximation = FALSE, seed = 1)
cat(run()$overallReject, median(replicate(5, system.time(run())[["elapsed"]])))
"""


def _power() -> Iterator[Row]:
    for pairs, target in ((10, 25), (40, 6), (200, 6)):
        effect, rng = 3 / pairs**0.5, np.random.default_rng(0)
        theirs = partial(
            stats.power, stats.wilcoxon, partial(rng.normal, effect, 1), pairs, n_resamples=STUDIES, vectorized=True
        )
        ours = partial(sapkit.signed_rank_power, pairs=pairs, effect=effect, studies=STUDIES)
        job = "`signed_rank_power`, 20,000 studies"
        yield Row(job, f"{pairs} pairs", "`scipy.stats.power`, vectorised", timed(ours, 7), timed(theirs, 5), target)


def _exact() -> Iterator[Row]:
    rng = np.random.default_rng(1)
    for values in (10, 150):
        differences = rng.integers(1, values + 1, 400) * rng.choice([-1, 1], 400, p=[0.46, 0.54])
        text = "\n".join(map(str, differences))
        run = subprocess.run(["Rscript", "-e", COIN], input=text, text=True, capture_output=True, check=True)
        p, theirs = map(float, run.stdout.split())
        assert np.isclose(sapkit.signed_rank(differences).p, p, rtol=1e-5)
        ours = timed(partial(sapkit.signed_rank, differences), 7)
        yield Row("Exact signed-rank p", f"400 units, {values} magnitudes", "R's `coin`", ours, theirs, 50)


def _agent_plan(unit: str) -> Plan:
    cost = {"baseline": 40_000, "effect": -0.15, "relative": True, "sd": 0.4, "task_sd": 0.5}
    outcomes = {"success": {"baseline": 0.8, "effect": 0.05, "task_sd": 0.1}, "cost": cost}
    return Plan.model_validate(
        {
            "unit": unit,
            "endpoints": {"success": {"kind": "binary"}, "cost": {"better": "lower", "given": "success"}},
            "comparisons": {"primary": {"treatment": "new", "comparator": "old"}},
            "families": {"main": {"role": "confirmatory", "comparisons": "primary", "endpoints": ["success", "cost"]}},
            "rules": {"non_inferiority": {"endpoint": "success", "margin": -0.05}},
            "power": {"tasks": 12, "seeds": 20, "scenarios": {"hoped": {"endpoints": outcomes}}},
        }
    )


def _simulation() -> Iterator[Row]:
    for unit in ("task", "pair"):
        plan, rng = _agent_plan(unit), np.random.default_rng(0)
        simulate = partial(run_trials, world_of(plan, scenarios_of(plan)["hoped"]), STUDIES, 0)
        start = time.perf_counter()
        looped = np.mean([one_study(rng, unit) != "not supported" for _ in range(LOOPED)])
        theirs = (time.perf_counter() - start) * STUDIES / LOOPED
        note = f"supported in {simulate().success:.0%}; in {looped:.0%} of the loop's {LOOPED:,}, whose time is scaled"
        job, size = "Whole-plan simulation, 20,000 studies", f"12 tasks x 20 seeds, by {unit}"
        yield Row(job, size, "a loop of SciPy calls", timed(simulate), theirs, 100, note)


def _looks() -> Iterator[Row]:
    outcomes = {"score": {"baseline": 0, "effect": 0.25, "sd": 0.5**0.5}}
    plan = Plan.model_validate(
        {
            "tasks": [f"t{task}" for task in range(120)],
            "looks": {"by": "tasks"},
            "endpoints": {"score": {"test": "t"}},
            "comparisons": {"primary": {"treatment": "new", "comparator": "old"}},
            "families": {"main": {"role": "confirmatory", "comparisons": "primary", "endpoints": "score"}},
            "power": {"scenarios": {"hoped": {"endpoints": outcomes}}},
        }
    )
    simulate = partial(run_trials, world_of(plan, scenarios_of(plan)["hoped"]), STUDIES, 0)
    run = subprocess.run(["Rscript", "-e", RPACT], text=True, capture_output=True, check=True)
    power, theirs = map(float, run.stdout.split())
    note = f"supported in {simulate().success:.0%}; in {power:.0%} by `rpact`, which draws test statistics and not runs"
    yield Row("The same with three looks", "120 tasks, one t test", "R's `rpact`", timed(simulate), theirs, 2, note)


def _help() -> Iterator[Row]:
    def run(code: str) -> None:
        subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)

    ours = timed(partial(run, "from sapkit.cli import main; main(['--help'])"), 5)
    yield Row("`sapkit --help`", "", "importing NumPy", ours, timed(partial(run, "import numpy"), 5), 1)


def rows() -> Iterator[Row]:
    for part in (_power, _exact, _simulation, _looks, _help):
        yield from part()
