"""The items that each question needs, against those that its stratum holds."""

from typing import Any

import pandas as pd

from sapkit.analyses.frames import records, tidy
from sapkit.analyses.sizing.items import sizing_of
from sapkit.errors import InputError, suggest
from sapkit.plan import Plan, PlanLike, as_plan
from sapkit.plan.sizing import SMALLEST, can_differ
from sapkit.stats import closed_form

FEWEST_OUTCOMES = 5
"""The usual floor on expected right and wrong answers for a normal approximation."""

_ASKED = {"question": "str", "stratum": "str", "baseline": "float", "delta": "float", "comparisons": "int"}
_ASKED |= {"disagreement": "float", "wanted_power": "float"}
_FOUND = {
    "alpha": "float",
    "available": "int",
    "design_effect": "float",
    "required": "int",
    "missing": "int",
    "powered": "bool",
}
_FOUND |= {"grade": "str", "power": "float", "detectable": "float", "paired_required": "Int64", "paired_grade": "str"}
_FOUND |= {"rough": "bool"}


def to_questions(plan: PlanLike) -> pd.DataFrame:
    """Lay out what the plan asks of a benchmark, and what it assumes.

    Parameters
    ----------
    plan : The plan.

    Returns
    -------
    One row for each `question` and `delta`, with the question's `stratum`, `baseline`, `comparisons` and
    `disagreement`, as the plan reference explains them, and the `wanted_power`.

    Examples
    --------
    >>> import sapkit
    >>> sapkit.to_questions(sapkit.example("benchmark-sizing")).query("question == 'RQ2'")["delta"].tolist()
    [0.2, 0.1, 0.05, 0.03]
    """
    sizing = sizing_of(as_plan(plan))
    rows = (
        dict(question) | {"question": name, "delta": delta, "wanted_power": sizing.power}
        for name, question in sizing.questions.items()
        for delta in question.deltas
    )
    return tidy(rows, _ASKED)


def size_questions(plan: PlanLike, strata: pd.DataFrame, questions: pd.DataFrame) -> pd.DataFrame:
    """Find the items that each system must answer for each difference, and set them against the stratum's.

    Parameters
    ----------
    plan : The plan, for its `alpha`.
    strata, questions : From `to_strata` and `to_questions`, perhaps edited.

    Returns
    -------
    The rows of `questions`, with:

    - `alpha`: the plan's, divided by the question's `comparisons`.
    - `available`, `design_effect`: the stratum's.
    - `required`, `missing`, `powered`: the items needed, those still lacking, and whether none are.
    - `grade`: `short`, `marginal` (under 1.25 times `required`), `sufficient` (under 3 times) or `ample`.
    - `power`, `detectable`: with the available items, the power and the smallest difference in the same direction.
    - `paired_required`, `paired_grade`: when both systems answer the same items, if there is a `disagreement`.
    - `rough`: the count expects too few right or wrong answers for the approximation to be good.

    Examples
    --------
    >>> import sapkit
    >>> plan = sapkit.load_plan(sapkit.example("benchmark-sizing"))
    >>> counts = sapkit.size_questions(plan, sapkit.to_strata(plan), sapkit.to_questions(plan))
    >>> counts.query("question == 'RQ4' and delta == -0.05")[["required", "available", "missing"]]
        required  available  missing
    10      1248       1075      173
    """
    plan, known = as_plan(plan), {row["stratum"]: row for row in records(strata)}
    rows = []
    for asked in records(questions):
        _check(plan, asked, known)
        stratum = known[asked["stratum"]]
        rows.append(asked | count_needed(plan, asked, stratum["items"], stratum["design_effect"]))
    return tidy(rows, _ASKED | _FOUND)


def count_needed(plan: Plan, asked: dict[str, Any], available: int, design_effect: float) -> dict[str, Any]:
    """What `size_questions` adds to one row."""
    baseline, delta, disagreement, power = (asked[key] for key in ("baseline", "delta", "disagreement", "wanted_power"))
    alpha, effective, rates = plan.alpha / asked["comparisons"], available / design_effect, (baseline, baseline + delta)
    required, paired = closed_form.two_proportions_size(*rates, power, alpha, design_effect), None
    if disagreement and can_differ(baseline, delta, disagreement):
        paired = closed_form.mcnemar_size(delta, disagreement, power, alpha, design_effect)
    return {
        "alpha": alpha,
        "available": available,
        "design_effect": design_effect,
        "required": required,
        "missing": max(required - available, 0),
        "powered": available >= required,
        "grade": grade(available, required),
        "power": closed_form.two_proportions_power(effective, *rates, alpha),
        "detectable": closed_form.two_proportions_effect(effective, baseline, power, alpha, delta),
        "paired_required": paired,
        "paired_grade": grade(available, paired) if paired else None,
        "rough": min(*rates, 1 - max(rates)) * required / design_effect < FEWEST_OUTCOMES,
    }


def grade(available: int, required: int) -> str:
    if available < required:
        return "short"
    if 4 * available < 5 * required:
        return "marginal"
    return "sufficient" if available < 3 * required else "ample"


def _check(plan: Plan, asked: dict[str, Any], strata: dict[str, Any]) -> None:
    """A plan's questions are checked when it loads, but the frame may have been edited since."""
    place, baseline, delta = f"the question {asked['question']!r}", asked["baseline"], asked["delta"]
    if asked["stratum"] not in strata:
        raise InputError(f"{place}: there is no stratum {asked['stratum']!r}. {suggest(asked['stratum'], strata)}")
    if not (0 <= baseline <= 1 and abs(delta) >= SMALLEST and can_differ(baseline, delta)):
        raise InputError(
            f"{place}: a difference of {delta:g} from {baseline:g} cannot be sized. Both rates must lie between 0 and "
            "1, and differ. Write 0.05 for five points."
        )
    if not (plan.alpha < asked["wanted_power"] < 1 and asked["comparisons"] >= 1):
        raise InputError(f"{place}: give a `wanted_power` between alpha and 1, and `comparisons` of 1 or more.")
