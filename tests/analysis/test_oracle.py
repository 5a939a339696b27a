"""Random ragged studies, against the slow and literal reading of the rules in oracle.py."""

import random
from collections import Counter
from fractions import Fraction
from functools import cache

import oracle
import pandas as pd
import pytest
from studies import COST, RELIABILITY, plan

import sapkit
from sapkit.data.samples import Samples
from sapkit.decision.evidence import Evidence, Weighed
from sapkit.decision.verdict import Decision, Ground

STUDIES = range(120)


def random_rows(rng):
    """Runs that may be absent, blank, voided, run again, or lost to an outage of one seed."""
    rows, seeds, mess = [], rng.choice([1, 2, 3, 5]), rng.choice([0, 0.02, 0.05, 0.15])
    rates = dict(zip(oracle.ARMS, rng.choice([(0.9, 0.9), (1, 1), (0.95, 0.3), (0.9, 0.6), (0.5, 0.9)]), strict=True))
    prices = {"new": rng.choice([12, 20, 32, 45]), "old": 32}
    outage = (rng.choice(oracle.ARMS), 0) if rng.random() < 0.2 else None
    labels = {"new": range(seeds), "old": rng.choice([range(seeds)] * 4 + [range(seeds + 2), range(1, seeds + 1)])}
    for task in range(rng.randint(2, 13)):
        for arm in oracle.ARMS:
            for seed in labels[arm]:
                for attempt in range(2):
                    row = {"task": f"t{task}", "seed": seed, "arm": arm, "status": "ok"}
                    row["success"] = None if rng.random() < mess else rng.random() < rates[arm]
                    row["tokens"] = None if rng.random() < mess else 3 * rng.randint(prices[arm] // 3, prices[arm])
                    if not attempt and ((arm, seed) == outage or rng.random() < mess):
                        rows.append(row | {"status": "void"})
                    elif attempt and (not task or rng.random() > mess):
                        rows.append(row)
    return rows


@cache
def random_study(seed):
    rng = random.Random(seed)
    rules = oracle.Rules(
        unit=rng.choice(["task", "task", "pair"]),
        test=rng.choice(["wilcoxon", "wilcoxon", "t"]),
        guards=rng.random() < 0.85,
        success=rng.choice(["any", "any", "any", "all"]),
        margin=rng.choice([None, None, -0.1, -0.35]),
        seeds=rng.choice([None, None, None, 2, 3]),
    )
    rows = random_rows(rng)
    if rules.unit == "task" and rng.random() < 0.2:
        rows = [{key: value for key, value in row.items() if key != "seed"} for row in rows]
    return rows, rules, oracle.analyse(rows, rules)


def opened(rows, rules):
    """Tokens are given in tenths, so that sapkit has to find the ties that floating point blurs."""
    veto = {"non_inferiority": {"endpoint": "reliability", "margin": rules.margin}} if rules.margin else {}
    registered = plan(
        {"reliability": RELIABILITY | {"within": {"cost": oracle.BUDGET / 10}}, "cost": COST | {"test": rules.test}},
        unit=rules.unit,
        inclusion={"status": "ok"},
        repetitions={"confirmatory": rules.seeds, "tolerance": float(rules.tolerance)},
        rules={"attrition": float(oracle.ATTRITION), "guards": rules.guards, "success": rules.success} | veto,
    )
    return sapkit.open_study(registered, pd.DataFrame(rows).assign(tokens=lambda frame: frame.tokens / 10))


def close(value):
    return pytest.approx(float(value), rel=1e-7, abs=1e-9) if isinstance(value, Fraction | float | int) else value


@pytest.mark.parametrize("seed", STUDIES)
def test_findings_verdict_and_scope(seed):
    rows, rules, (findings, verdict, scope) = random_study(seed)
    study = opened(rows, rules)
    for finding, fields in zip(study.analysis.findings, findings, strict=True):
        tenths = ("estimate", "ci_low", "ci_high") if finding.endpoint == "cost" else ()
        wanted = {key: value / 10 if value and key in tenths else value for key, value in fields.items()}
        assert {key: getattr(finding, key) for key in wanted} == {key: close(value) for key, value in wanted.items()}
    assert (study.analysis.verdict, study.analysis.scope) == (verdict, scope)

    specs, samples = study.plan.findings, Samples(study.cells)
    quick = Decision(study.plan, specs, Evidence.stack([Weighed(study.plan, s, samples.of(s)) for s in specs]))
    assert Ground(quick.ground()[0]).verdict == verdict
    assert scope is None or (rules.unit == "task" and quick.holds_in_general()[0]) == (scope == "general")


def test_the_random_studies_reach_every_verdict_and_scope():
    reached = Counter(random_study(seed)[2][1:] for seed in STUDIES)
    assert len(reached) == 6, reached
