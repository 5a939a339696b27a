"""The rules of docs/methods.md, read slowly and literally, in exact arithmetic where it can be, without sapkit.

A study is a list of rows with `arm` (`new` or `old`), `task`, `seed`, `status`, `success` and whole `tokens`. Its plan
tests `reliability`, a success within `BUDGET`, and `cost`, the tokens of those successes, under Holm's correction.
A test is a pair (p, lean).
"""

import math
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from statistics import mean, median, stdev, variance

from scipy import optimize, special

ALPHA = Fraction(1, 20)
ATTRITION = Fraction(1, 4)
BUDGET = 90
ARMS = ("new", "old")


@dataclass(frozen=True)
class Rules:
    unit: str = "task"
    test: str = "wilcoxon"
    guards: bool = True
    success: str = "any"
    margin: float | None = None
    seeds: int | None = None
    tolerance: Fraction = Fraction(1, 4)


def sign(value):
    return (value > 0) - (value < 0)


def rounded(value):
    return sign(value) * math.floor(abs(value) + Fraction(1, 2))


def agree(first, *others):
    same = all(first[1] * other[1] > 0 for other in others)
    return (max(test[0] for test in (first, *others)) if same else 1), first[1]


def flipped_sums(weights):
    sums = Counter({0: 1})
    for weight in filter(None, weights):
        sums = Counter({k + weight: n for k, n in sums.items()}) + Counter({k - weight: n for k, n in sums.items()})
    return sums


def sign_flips(weights):
    sums, total = flipped_sums(weights), sum(weights)
    return min(1, Fraction(2 * sum(n for k, n in sums.items() if k >= abs(total)), sums.total())), sign(total)


def signed_rank(differences):
    kept = [d for d in differences if d]
    doubled = [2 * sum(abs(e) < abs(d) for e in kept) + sum(abs(e) == abs(d) for e in kept) + 1 for d in kept]
    return sign_flips([rank * sign(d) for rank, d in zip(doubled, kept, strict=True)])


def walsh_interval(differences):
    """The Hodges-Lehmann shift and its limits."""
    walsh = sorted(Fraction(d + e, 2) for i, d in enumerate(differences) for e in differences[i:])
    sums = flipped_sums(range(1, len(differences) + 1))
    tails = [2 * sum(n for s, n in sums.items() if (s + len(walsh)) // 2 < k) for k in range(1, len(walsh))]
    k = sum(tail <= ALPHA * sums.total() for tail in tails)
    return median(walsh), (walsh[k - 1] if k else None), (walsh[-k] if k else None)


def student(differences):
    """The test, the mean and its limits."""
    size, centre = len(differences), mean(differences)
    if size < 2 or not (error := stdev(differences) / math.sqrt(size)):
        return (None, sign(centre)), centre, None, None
    half = special.stdtrit(size - 1, 1 - float(ALPHA) / 2) * error
    return (2 * special.stdtr(size - 1, -abs(centre) / error), sign(centre)), centre, centre - half, centre + half


def dominance(units, shift=0):
    top, bottom = shift.numerator, shift.denominator
    above = [sum(sign((x - y) * bottom - top) for x in a for y in b) for a, b in units]
    return sign_flips([rounded(Fraction(100 * n, len(a) * len(b))) for n, (a, b) in zip(above, units, strict=True)])


def dominance_limit(units, side):
    """The outermost shift on one side that the dominance test accepts. It changes only at a cross difference."""
    steps = sorted({x - y for a, b in units for x in a for y in b}, reverse=side > 0)
    for step, following in pairwise(steps):
        if max(dominance(units, shift)[0] for shift in (step, Fraction(step + following, 2))) > ALPHA:
            return step
    return steps[-1]


def gaffke_chance(values, at):
    excess = [float(value - at) for value in (*values, -1)]
    gains = [value for value in excess if value > 0]
    chances = [1.0] + [0.0] * len(gains)
    for b in (-value for value in excess if value < 0):
        for j, a in enumerate(gains, 1):
            chances[j] = (a * chances[j] + b * chances[j - 1]) / (a + b)
    return chances[-1]


def gaffke_limit(values):
    if max(values) == -1:
        return -1
    return optimize.brentq(lambda at: gaffke_chance(values, at) - ALPHA / 2, -1, 1, xtol=1e-13)


def tango_limit(wins, losses, n, critical):
    """The lower limit, from the closed form of the constrained estimate in Tango (1998)."""

    def excess(d):
        b = -wins - losses + (2 * n - wins + losses) * d
        q = (math.sqrt(max(b * b + 8 * n * losses * d * (1 - d), 0)) - b) / (4 * n)
        return wins - losses - n * d - critical * math.sqrt(max(n * (2 * q + d * (1 - d)), 0))

    estimate = (wins - losses) / n
    return -1 if estimate < -1 + 1e-9 else optimize.brentq(excess, -1, estimate - 1e-11, xtol=1e-13)


def rate_analysis(units, rules):
    rates = [(Fraction(sum(a), len(a)), Fraction(sum(b), len(b))) for a, b in units]
    differences, size = [a - b for a, b in rates], len(units)
    most, n = max(len(arm) for unit in units for arm in unit), sum(min(map(len, unit)) for unit in units)
    wins, losses = n * mean(a * (1 - b) for a, b in rates), n * mean((1 - a) * b for a, b in rates)
    estimate, test = mean(differences), sign_flips([rounded(most * d) for d in differences])
    critical = z = special.ndtri(1 - float(ALPHA) / 2)
    if most > 1:
        plain = ((wins + losses) / n - estimate**2) / (n - 1)
        effect = max(1, variance(differences) / size / plain) if plain else 1
        wins, losses, n = wins / effect, losses / effect, n / effect
        score = (wins - losses) / math.sqrt(wins + losses) if wins + losses else 0
        test = agree(test, (2 * special.stdtr(size - 1, -abs(float(score))), sign(score)))
        critical = special.stdtrit(size - 1, 1 - float(ALPHA) / 2)
    wins, losses, n = float(wins), float(losses), float(n)
    low, high = tango_limit(wins, losses, n, critical), -tango_limit(losses, wins, n, critical)
    found = {"test": test, "estimate": estimate, "ci_low": low, "ci_high": high, "bound": low}
    if rules.unit == "task":
        found["bound"] = min(low, estimate - z**2 / (size + z**2))
        found["general_p"] = min(1, 2 * gaffke_chance(differences, 0))
        found |= {"general_low": gaffke_limit(differences), "general_high": -gaffke_limit([-d for d in differences])}
    return found


def succeeded(row):
    """1, 0 or None, after the budget."""
    if row["success"] is None or (row["success"] and row["tokens"] is None):
        return None
    return int(row["success"] and row["tokens"] <= BUDGET)


class Study:
    """Each arm's cells are keyed (task, seed). Without seeds, each row is a cell with a label that no other has."""

    def __init__(self, rows, rules):
        self.rules = rules
        self.rows = {
            arm: [((row["task"], row.get("seed", -1 - i)), row) for i, row in enumerate(rows) if row["arm"] == arm]
            for arm in ARMS
        }
        self.attempted = {arm: {cell for cell, _ in self.rows[arm]} for arm in ARMS}
        self.holes = {"new": self._holes("new", "old"), "old": self._holes("old", "new")}
        self.owed = {arm: self.attempted[arm] | self.holes[arm] for arm in ARMS}

    def _holes(self, arm, other):
        mine, holes = self.attempted[arm], set()
        for task in {task for task, _ in self.attempted[other]}:
            made = sum(cell[0] == task for cell in mine)
            lacking = sorted(cell for cell in self.attempted[other] - mine if cell[0] == task)
            found = [cell for cell in lacking if cell[1] in {seed for _, seed in mine}]
            found = found if made or found else lacking[:1]
            holes |= set(found[: max(self.rules.seeds - made, 0)] if self.rules.seeds else found)
        return holes

    def values(self, read):
        included = {arm: {cell: read(row) for cell, row in self.rows[arm] if row["status"] == "ok"} for arm in ARMS}
        return {arm: {cell: value for cell, value in included[arm].items() if value is not None} for arm in ARMS}

    def units(self, values):
        groups = {}
        for side, arm in enumerate(ARMS):
            for cell, value in values[arm].items():
                groups.setdefault(cell[0] if self.rules.unit == "task" else cell, ([], []))[side].append(value)
        return [group for group in groups.values() if all(group)]

    def filled(self, values):
        filled = {}
        for arm in ARMS:
            excluded = [(cell, row) for cell, row in self.rows[arm] if row["status"] != "ok"]
            tasks, cells = {task for task, _ in self.attempted[arm]}, {cell for cell, _ in excluded}
            outages = {seed for _, seed in cells if len(tasks) > 1 and all((task, seed) in cells for task in tasks)}
            voided = {cell for cell, row in excluded if succeeded(row) == 0 and cell[1] not in outages}
            filled[arm] = {cell: 0 if cell in voided else values[arm].get(cell, 0) for cell in self.owed[arm]}
        return filled

    def is_incomplete(self):
        seeds, tasks = self.rules.seeds or 0, {task for arm in ARMS for task, _ in self.attempted[arm]}
        made = [sum(min(n, seeds) for n in Counter(task for task, _ in self.attempted[arm]).values()) for arm in ARMS]
        return min(made) < (1 - self.rules.tolerance) * seeds * len(tasks)

    def _counts(self, values):
        slots = self.attempted["new"] | self.attempted["old"]
        a, b = (
            Fraction(len(values[arm]), len(self.attempted[arm] if self.rules.unit == "task" else slots)) for arm in ARMS
        )
        units = self.units(values)
        found = {"units": len(units), "pairs": sum(min(map(len, unit)) for unit in units), "attrition_gap": abs(a - b)}
        for arm, side in zip(ARMS, ("treatment", "comparator"), strict=True):
            found |= {f"holes_{side}": len(self.holes[arm]), f"lost_{side}": len(self.owed[arm]) - len(values[arm])}
        status = "untestable" if len(units) < 2 else "descriptive" if self.is_incomplete() else "tested"
        return found | {"status": status, "p": None}

    def reliability(self):
        """The finding's reported fields; and its (p, lean, bound) as observed, filled, in general and alone."""
        rules, values = self.rules, self.values(succeeded)
        found = self._counts(values)
        if found["status"] == "untestable":
            return found, {}
        seen = rate_analysis(self.units(values), rules)
        filled = rate_analysis(self.units(self.filled(values)), rules) if rules.guards else seen
        p, lean = agree(seen["test"], filled["test"]) if seen["test"][1] > 0 else seen["test"]
        found |= {
            "estimate": seen["estimate"],
            "ci_low": min(seen["ci_low"], filled["ci_low"]),
            "ci_high": seen["ci_high"],
        }
        general_p, general_bound = p, (bound := min(seen["bound"], filled["bound"]))
        if rules.unit == "task":
            found |= {
                "general_low": min(seen["general_low"], filled["general_low"]),
                "general_high": seen["general_high"],
            }
            general_p = max(p, seen["general_p"], filled["general_p"]) if lean > 0 else p
            general_bound = min(bound, found["general_low"])
        if rules.margin:
            found["bound"] = bound
        readings = {"alone": (*seen["test"], None)}
        if found["status"] == "tested":
            found["p"] = p
            readings |= {"observed": (p, lean, bound), "filled": (*filled["test"], filled["bound"])}
            readings["general"] = (general_p, lean, general_bound)
        return cut_at_zero(found, lean), readings

    def cost(self):
        """The same for the cost. A reading's lean is in the treatment's favour, so against the sign of the test."""
        rules, values = self.rules, self.values(lambda row: row["tokens"] if succeeded(row) else None)
        found, units = self._counts(values), self.units(values)
        if found["status"] == "untestable":
            return found, {}
        uneven = any(len(a) != len(b) for a, b in units)
        if rules.test == "wilcoxon":
            differences = [median(map(Fraction, a)) - median(map(Fraction, b)) for a, b in units]
            alone, (estimate, low, high) = signed_rank(differences), walsh_interval(differences)
        else:
            alone, estimate, low, high = student(mean_differences(units))
            totals = [sum(len(unit[side]) for unit in units) for side in (0, 1)]
            uneven = uneven and max(totals) > Fraction(5, 4) * min(totals)
            if len(units) < 5 or alone[0] is None:
                found["status"], low, high = "descriptive", None, None
        if uneven and low is not None and Fraction(2, 2 ** len(units)) <= ALPHA:
            low, high = min(low, dominance_limit(units, -1)), max(high, dominance_limit(units, 1))
        elif uneven:
            low = high = None
        found |= {"estimate": estimate, "ci_low": low, "ci_high": high}
        readings = {"alone": (alone[0], -alone[1], None)}
        if found["status"] == "descriptive" or found["attrition_gap"] > ATTRITION:
            return found | {"status": "descriptive"}, readings
        test = agree(alone, dominance(units)) if uneven else alone
        if rules.guards and test[1] < 0 and found["lost_treatment"]:
            check = self._by_places if rules.test == "wilcoxon" else self._by_worst
            test = agree(test, check(self.values(lambda row: row["tokens"])), check(values))
        found["p"], lean = test[0], -test[1]
        readings |= dict.fromkeys(("observed", "filled", "general"), (test[0], lean, None))
        if rules.test == "t" and lean > 0:
            readings["general"] = (1, lean, None)
        return cut_at_zero(found, test[1]), readings

    def _by_worst(self, values):
        worst = max(value for arm in ARMS for value in values[arm].values())
        filled = {arm: {cell: values[arm].get(cell, worst) for cell in self.owed[arm]} for arm in ARMS}
        p, lean = student(mean_differences(self.units(filled)))[0]
        return 1 if p is None else p, lean

    def _by_places(self, values):
        scores = {arm: {} for arm in ARMS}
        for arm in ARMS:
            for cell in self.owed[arm]:
                runs = sorted(values[a].get(c, math.inf) for a in ARMS for c in self.owed[a] if c[0] == cell[0])
                places = [i for i, value in enumerate(runs, 1) if value == values[arm].get(cell, math.inf)]
                scores[arm][cell] = mean(Fraction(min(2 * i, len(runs) + 1), 2 * len(runs)) for i in places)
        return signed_rank(mean_differences(self.units(scores)))


def mean_differences(units):
    return [Fraction(sum(a), len(a)) - Fraction(sum(b), len(b)) for a, b in units]


def cut_at_zero(found, lean):
    if found["p"] is None or found["p"] > ALPHA or found["ci_low"] is None:
        return found
    return found | ({"ci_low": max(found["ci_low"], 0)} if lean > 0 else {"ci_high": min(found["ci_high"], 0)})


def holm(readings):
    """The two findings' adjusted p, or None for one that is not tested."""
    p = [1 if reading is None else reading[0] for reading in readings]
    return [reading and min(1, max(2 * min(p), reading[0])) for reading in readings]


def verdict_before_guards(readings, rules):
    if not any(readings):
        return "not_evaluable"
    shown = [
        reading[1] if p is not None and p <= ALPHA else 0 for reading, p in zip(readings, holm(readings), strict=True)
    ]
    if -1 in shown:
        return "against"
    if not (any if rules.success == "any" else all)(shown):
        return "inconclusive"
    cleared = rules.margin is None or shown[0] or (readings[0] and readings[0][2] > rules.margin)
    return "supported" if cleared else "vetoed"


def analyse(rows, rules):
    """The two findings' fields, the verdict, and the scope."""
    study = Study(rows, rules)
    findings, readings = zip(study.reliability(), study.cost(), strict=True)
    observed, filled, general, alone = (
        [each.get(key) for each in readings] for key in ("observed", "filled", "general", "alone")
    )
    findings = [found | {"p_adjusted": p} for found, p in zip(findings, holm(observed), strict=True)]
    verdict = verdict_before_guards(observed, rules)
    if verdict == "supported" and rules.guards:
        harms = [bool(test) and test[0] is not None and test[0] <= ALPHA and test[1] < 0 for test in alone]
        hidden = any(
            harm and (found["p"] is None or found["p"] > ALPHA) for harm, found in zip(harms, findings, strict=True)
        )
        if hidden or verdict_before_guards(filled, rules) != "supported":
            verdict = "inconclusive"
    in_general = rules.unit == "task" and verdict_before_guards(general, rules) == "supported"
    return findings, verdict, None if verdict != "supported" else "general" if in_general else "tested_tasks"
