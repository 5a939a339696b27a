"""Random ragged studies, against a slow and literal reading of the rules in exact arithmetic."""

import math
import random
from collections import Counter
from fractions import Fraction
from statistics import mean, median, variance

import pandas as pd
import pytest
from scipy import stats
from studies import COST, RELIABILITY, plan

import sapkit

BUDGET = 9


def random_rows(rng):
    rows = []
    for task in range(rng.randint(2, 9)):
        for arm in ("new", "old"):
            for seed in rng.sample(range(5), rng.randint(0 if task else 1, 5)):
                row = {"task": f"t{task}", "seed": seed, "arm": arm, "status": "ok"}
                row["success"] = rng.choices([True, False, None], [6 + 3 * (arm == "new"), 3, 1])[0]
                row["tokens"] = None if rng.random() < 0.05 else Fraction(rng.randint(1, 33), 10) * 3
                fate = rng.random() if task else 1
                rows += [row | {"status": "void"}] * (fate < 0.15) + [row] * (fate > 0.08)
    return rows


def value(row, endpoint):
    success = row["success"] and (None if row["tokens"] is None else row["tokens"] <= BUDGET)
    if row["status"] != "ok" or success is None:
        return None
    return Fraction(success) if endpoint == "reliability" else row["tokens"] if success else None


def sign_p(signed):
    sums = Counter({0: 1})
    for weight in filter(None, signed):
        sums = Counter({k + weight: n for k, n in sums.items()}) + Counter({k - weight: n for k, n in sums.items()})
    return min(1, Fraction(2 * sum(n for k, n in sums.items() if k >= abs(sum(signed))), sums.total())), sum(signed)


def rank_p(differences):
    kept = [d for d in differences if d]
    doubled = [2 * sum(abs(e) < abs(d) for e in kept) + sum(abs(e) == abs(d) for e in kept) + 1 for d in kept]
    return sign_p([rank if d > 0 else -rank for rank, d in zip(doubled, kept, strict=True)])


def score_p(units, rates):
    n, most = sum(min(map(len, unit)) for unit in units), max(len(own) for unit in units for own in unit)
    wins, losses = n * mean(a * (1 - b) for a, b in rates), n * mean((1 - a) * b for a, b in rates)
    plain = ((wins + losses) / n - ((wins - losses) / n) ** 2) / (n - 1)
    effect = max(1, variance(a - b for a, b in rates) / len(units) / plain) if plain and most > 1 else 1
    z = (wins - losses) / math.sqrt((wins + losses) * effect) if wins + losses else 0
    return 2 * stats.t.sf(abs(z), len(units) - 1), z


def expected(rows, endpoint, unit):
    cells = {arm: {(r["task"], r["seed"]) for r in rows if r["arm"] == arm} for arm in ("new", "old")}
    groups = {}
    for row in rows:
        if (own := value(row, endpoint)) is not None:
            key = row["task"] if unit == "task" else (row["task"], row["seed"])
            groups.setdefault(key, ([], []))[row["arm"] == "old"].append(own)
    slots = [len(own if unit == "task" else cells["new"] | cells["old"]) for own in cells.values()]
    a, b = (Fraction(sum(len(group[side]) for group in groups.values()), slots[side]) for side in (0, 1))
    units = [group for group in groups.values() if all(group)]
    found = {"units": len(units), "pairs": sum(min(map(len, own)) for own in units), "attrition_gap": abs(a - b)}
    if len(units) < 2:
        return found | {"status": "untestable", "p": None}
    uneven = any(len(a) != len(b) for a, b in units)
    if endpoint == "reliability":
        rates, most = [(mean(a), mean(b)) for a, b in units], max(len(own) for group in units for own in group)
        first = sign_p([int(math.copysign(math.floor(abs(most * (a - b)) + Fraction(1, 2)), a - b)) for a, b in rates])
        second = score_p(units, rates) if uneven else first
        found["estimate"] = mean(a - b for a, b in rates)
    else:
        differences = [median(a) - median(b) for a, b in units]
        first = rank_p(differences)
        second = (
            rank_p([mean(Fraction((x > y) - (x < y)) for x in a for y in b) for a, b in units]) if uneven else first
        )
        found["estimate"] = median((d + e) / 2 for i, d in enumerate(differences) for e in differences[i:])
        if abs(a - b) > Fraction(1, 4):
            return found | {"status": "descriptive", "p": None}
    return found | {"status": "tested", "p": max(first[0], second[0]) if first[1] * second[1] > 0 else 1}


@pytest.mark.parametrize("unit", ["task", "pair"])
@pytest.mark.parametrize("seed", range(60))
def test_findings(seed, unit):
    rows = random_rows(random.Random(seed))
    endpoints = {"reliability": RELIABILITY | {"within": {"cost": BUDGET}}, "cost": COST}
    own = plan(endpoints, unit=unit, inclusion={"status": "ok"}, rules={"attrition": 0.25})
    for finding in sapkit.analyze(own, pd.DataFrame(rows).astype({"tokens": float})).findings:
        wanted = {
            k: float(v) if isinstance(v, Fraction) else v for k, v in expected(rows, finding.endpoint, unit).items()
        }
        assert (finding.status, finding.p is None) == (wanted.pop("status"), wanted["p"] is None)
        wanted = {key: value for key, value in wanted.items() if value is not None}
        assert {key: getattr(finding, key) for key in wanted} == pytest.approx(wanted, rel=1e-9, abs=1e-12)
