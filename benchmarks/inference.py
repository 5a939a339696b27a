"""The statistics, against SciPy and R."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy as np
from scipy import optimize, stats

import sapkit
from benchmarks.measure import Row, timed
from sapkit.plan import Plan
from sapkit.simulation.scenarios import scenarios_of, world_of
from sapkit.simulation.trials import run_trials
from sapkit.stats.resampling import Stream, bootstrap

STUDIES = 20_000
LOOPED = 2_000
SIGNS = np.array(list(product((1.0, -1.0), repeat=12)))

COIN = """
suppressMessages(library(coin)); d <- scan(file("stdin"), quiet = TRUE); zero <- 0 * d
run <- function() pvalue(wilcoxsign_test(d ~ zero, distribution = "exact", zero.method = "Wilcoxon"))
cat(run(), median(replicate(5, system.time(run())[["elapsed"]])))
"""


def _power() -> Iterator[Row]:
    for pairs, target in ((10, 15), (40, 4), (200, 4)):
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
        yield Row("Exact signed-rank p", f"400 units, {values} magnitudes", "R's `coin`", ours, theirs, 10)


def _agent_plan(unit: str) -> Plan:
    cost = {"baseline": 40_000, "effect": -0.1, "relative": True, "sd": 0.4, "task_sd": 0.5}
    outcomes = {"success": {"baseline": 0.8, "effect": 0.02, "task_sd": 0.1}, "cost": cost}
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


def _lower_limit(wins: float, losses: float, pairs: float, critical: float) -> float:
    def score(d: float) -> float:
        b = (2 * pairs - wins + losses) * d - wins - losses
        q = (max(b * b + 8 * pairs * losses * d * (1 - d), 0) ** 0.5 - b) / (4 * pairs)
        return (wins - losses - pairs * d) / (pairs * (2 * q + d * (1 - d))) ** 0.5 - critical

    return optimize.brentq(score, -0.999, (wins - losses) / pairs - 1e-9)


def _one_study(rng: np.random.Generator, unit: str) -> bool:
    """The same rules as a SciPy user would write them, with the quickest of its methods."""
    treated = np.array([1, 0])[:, None, None]
    success = rng.random((2, 12, 20)) < np.clip(rng.normal(0.8, 0.1, (12, 1)) + 0.02 * treated, 0, 1)
    cost = np.where(success, rng.lognormal(rng.normal(0, 0.5, (12, 1)) - 0.1 * treated, 0.4, success.shape), np.nan)
    if unit == "pair":
        wins, losses = int((success[0] & ~success[1]).sum()), int((success[1] & ~success[0]).sum())
        p_rate = stats.binomtest(wins, wins + losses).pvalue
        bound = _lower_limit(wins, losses, 240, stats.norm.isf(0.025))
        p_cost = stats.wilcoxon((cost[0] - cost[1]).ravel(), nan_policy="omit").pvalue
    else:
        a, b = success.mean(axis=2)
        p_rate = np.mean(np.abs(SIGNS @ (a - b)) >= abs((a - b).sum()) - 1e-9)
        wins, losses = np.mean(a * (1 - b)), np.mean((1 - a) * b)
        pairs = 240 / max(1, np.var(a - b, ddof=1) / 12 / ((wins + losses - (wins - losses) ** 2) / 239))
        bound = _lower_limit(pairs * wins, pairs * losses, pairs, stats.t.isf(0.025, 11))
        dominance = np.nanmean(np.sign(cost[0][:, :, None] - cost[1][:, None]), axis=(1, 2))
        medians = np.nanmedian(cost, axis=2)
        p_cost = max(stats.wilcoxon(own, method="exact").pvalue for own in (medians[0] - medians[1], dominance))
    tested = abs(success[0].mean() - success[1].mean()) <= 0.15
    return min(p_rate, p_cost if tested else 1) <= 0.025 and bound > -0.05


def _simulation() -> Iterator[Row]:
    for unit in ("task", "pair"):
        plan, rng = _agent_plan(unit), np.random.default_rng(0)
        world = world_of(plan, scenarios_of(plan)["hoped"])
        ours = timed(partial(run_trials, world, STUDIES, 0))
        theirs = timed(lambda rng=rng, unit=unit: [_one_study(rng, unit) for _ in range(LOOPED)], 1) * STUDIES / LOOPED
        job, note = "Whole-plan simulation, 20,000 studies", f"the loop is timed on {LOOPED:,} studies, and scaled"
        yield Row(job, f"12 tasks x 20 seeds, by {unit}", "a loop of SciPy calls", ours, theirs, 30, note)


def _bootstrap() -> Iterator[Row]:
    for size in (10, 200, 5_000):
        values = np.random.default_rng(0).lognormal(size=size)
        ours = timed(partial(bootstrap, [values[None]], Stream(0), 0.05), 7)
        theirs = timed(partial(stats.bootstrap, [values], np.mean, n_resamples=10_000, method="percentile"), 7)
        job = "Percentile bootstrap, 10,000 resamples"
        yield Row(job, f"{size:,} units", "`scipy.stats.bootstrap`, vectorised", ours, theirs, 2)


def _help() -> Iterator[Row]:
    def run(code: str) -> None:
        subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)

    ours = timed(partial(run, "from sapkit.cli import main; main(['--help'])"), 5)
    yield Row("`sapkit --help`", "", "importing NumPy", ours, timed(partial(run, "import numpy"), 5), 1)


def rows() -> Iterator[Row]:
    for part in (_power, _exact, _simulation, _bootstrap, _help):
        yield from part()
