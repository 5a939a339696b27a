"""The steps of a staged contract, from a model's answers to the outcome of each axis.

Accuracies are compared as exact fractions, so that a value on a threshold is never lost to rounding.
"""

from fractions import Fraction
from itertools import product
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from sapkit.analyses.contract import reasons
from sapkit.analyses.frames import records, tidy
from sapkit.data.columns import columns_of
from sapkit.data.stages import CALIBRATION, FORM_A, FORM_B, STAGES, check_forms, staged_rows
from sapkit.plan import Plan, PlanLike, as_plan
from sapkit.plan.contract import Axis, Contract
from sapkit.readers.reading import read_table
from sapkit.readers.table import Table
from sapkit.stats.binomial_power import form_size
from sapkit.stats.corrections import adjust, significant
from sapkit.stats.independent import newcombe
from sapkit.stats.proportions import above_chance, wilson


class Staged:
    """A contract's answers, read and counted once for all the steps."""

    def __init__(self, plan: Plan, table: Table) -> None:
        self.table, self._axes = table, contract_of(plan).axes
        self.rows = staged_rows(contract_of(plan), table)
        self._forms = dict(list(self.rows[self.rows["stage"] != CALIBRATION].groupby("axis")))
        self._checked: set[str] = set()
        counts = self.rows.groupby(["axis", "stage", "level"])["correct"].agg(correct="sum", items="size")
        self.counts = counts.astype(int).to_dict("index")
        """By axis, stage and level."""

    @property
    def confirming(self) -> bool:
        return bool(self._forms)

    def forms(self, axis: str) -> pd.DataFrame:
        """An axis's confirmation answers. They are checked only when asked for, since a contract may ignore them."""
        forms = self._forms.get(axis, self.rows.head(0))
        if axis not in self._checked:
            check_forms(forms, self._axes[axis], self.table)
            self._checked.add(axis)
        return forms


Answers: TypeAlias = pd.DataFrame | Staged
"""What a step takes: one row for each answer. The commands pass theirs already read."""

FORM_POWER = 0.8

_TALLIES = {"axis": "str", "stage": "str", "level": "str", "correct": "int", "items": "int"}
_CANDIDATES = dict.fromkeys(["axis", "d_star", "easier", "harder", "outcome", "cause", "reason"], "str")
_SETS = {"a": (FORM_A, "d_star"), "b": (FORM_B, "d_star"), "easier": (FORM_A, "easier"), "harder": (FORM_A, "harder")}
_TESTED = _CANDIDATES | {f"{count}_{key}": "Int64" for key in _SETS for count in ("correct", "items")}
_TESTED |= dict.fromkeys(["p_a", "p_b", "p"], "float")
_AXES = _TESTED | dict.fromkeys(["p_adjusted", "drop", "drop_low", "drop_high"], "float")
_AXES |= dict.fromkeys(["measured", "replicated", "measurable", "close"], "bool")


def contract_of(plan: Plan) -> Contract:
    """The plan's block, or else one without axes, for which every step gives no rows."""
    return plan.contract or Contract.model_construct(axes={}, usable=(0, 1), min_difficulty_drop=0, required_axes=0)


def staged(plan: Plan, runs: Answers) -> Staged:
    """Read a frame as if it were a results file, so that an edit gives what such a file would give."""
    return (
        runs if isinstance(runs, Staged) else Staged(plan, read_table(runs, columns_of(plan), plan.changed(layout={})))
    )


def has_none(runs: Answers) -> bool:
    return isinstance(runs, pd.DataFrame) and runs.empty


def to_tallies(plan: PlanLike, runs: Answers, candidates: pd.DataFrame | None = None) -> pd.DataFrame:
    """Count the right answers at each level of each axis.

    Parameters
    ----------
    plan : A plan with a `contract`.
    runs : One row for each answer, as `study.answers` gives them.
    candidates : From `select_levels`. Confirmation answers are counted only on the axes that have a candidate.

    Returns
    -------
    One row for each `axis`, `stage` and `level` with answers: those `correct`, the `items`, their `accuracy`, and
    Wilson's limits `ci_low` and `ci_high`.

    Examples
    --------
    >>> import sapkit
    >>> study = sapkit.open_study(sapkit.example("stop-contract"))
    >>> sapkit.to_tallies(study.plan, study.answers).query("axis == 'memory'")["level"].tolist()
    ['2', '4', '6', '8', '10']
    """
    plan, rows = as_plan(plan), []
    if not has_none(runs):
        answers = staged(plan, runs)
        confirmed = [] if candidates is None else candidates.dropna(subset="d_star")["axis"].tolist()
        for name, axis in contract_of(plan).axes.items():
            stages = STAGES if name in confirmed and len(answers.forms(name)) else [CALIBRATION]
            keys = filter(answers.counts.get, product([name], stages, axis.levels))
            rows += [dict(zip(("axis", "stage", "level"), key, strict=True)) | answers.counts[key] for key in keys]
    tallies = tidy(rows, _TALLIES)
    low, high = wilson(tallies["correct"], tallies["items"], plan.alpha)
    return tallies.assign(accuracy=tallies["correct"] / tallies["items"], ci_low=low, ci_high=high)


def select_levels(plan: PlanLike, runs: Answers) -> pd.DataFrame:
    """Select each axis's candidate: the inner level whose calibration accuracy is in the band and nearest its middle.

    Parameters
    ----------
    plan : The plan.
    runs : One row for each answer. Only those of calibration are read.

    Returns
    -------
    One row for each registered `axis`:

    - `d_star`, `easier`, `harder`: the candidate level and its two neighbours.
    - `outcome`: `awaiting` confirmation, or `no_candidate`.
    - `cause`: why there is none: `unordered`, `too_few_levels`, `not_calibrated`, `too_easy`, `too_hard` or `jumps`.
    - `reason`: the same in a sentence.

    Examples
    --------
    >>> import sapkit
    >>> study = sapkit.open_study(sapkit.example("stop-contract"))
    >>> candidates = sapkit.select_levels(study.plan, study.answers)
    >>> candidates.dropna(subset="d_star").set_index("axis")["d_star"].to_dict()
    {'memory': '6', 'interference': '8', 'arithmetic': '3'}
    """
    plan = as_plan(plan)
    contract, calibration = contract_of(plan), records(to_tallies(plan, runs))
    accuracy = {(row["axis"], row["level"]): Fraction(row["correct"], row["items"]) for row in calibration}
    rows = []
    for name, axis in () if has_none(runs) else contract.axes.items():
        inner = {level: accuracy[name, level] for level in axis.eligible_levels if (name, level) in accuracy}
        rows.append({"axis": name} | _select(contract, axis, inner))
    return tidy(rows, _CANDIDATES)


def _select(contract: Contract, axis: Axis, accuracy: dict[str, Fraction]) -> dict[str, str]:
    low, high = (Fraction(str(end)) for end in contract.usable)
    if usable := [level for level in accuracy if low <= accuracy[level] <= high]:
        level = min(usable, key=lambda level: abs(accuracy[level] - (low + high) / 2))  # the first is the easier
        place = axis.levels.index(level)
        levels = dict(zip(("easier", "d_star", "harder"), axis.levels[place - 1 : place + 2], strict=True))
        return levels | {"outcome": "awaiting", "reason": reasons.awaiting(level)}
    causes = {
        "unordered": not axis.ordinal,
        "too_few_levels": not axis.eligible_levels,
        "not_calibrated": not accuracy,
        "too_easy": all(share > high for share in accuracy.values()),
        "too_hard": all(share < low for share in accuracy.values()),
    }
    cause = next((cause for cause, applies in causes.items() if applies), "jumps")
    return {"outcome": "no_candidate", "cause": cause, "reason": reasons.NO_CANDIDATE[cause]}


def confirm_levels(plan: PlanLike, runs: Answers, candidates: pd.DataFrame) -> pd.DataFrame:
    """Test each candidate against chance on both forms, unless the forms break the contract.

    Parameters
    ----------
    plan : The plan.
    runs : One row for each answer.
    candidates : From `select_levels`.

    Returns
    -------
    The rows of `candidates`. Once there are confirmation answers, a candidate's `outcome` is `failed_closed`, with the
    first `cause` of `shared_items`, `checkpoints` and `incomplete`; or else `tested`, with:

    - `correct_a`, `items_a`, `correct_b`, `items_b`: each form at the candidate.
    - `correct_easier`, `items_easier`, `correct_harder`, `items_harder`: form A at its neighbours.
    - `p_a`, `p_b`, `p`: each form's exact one-sided p, and the larger.

    Examples
    --------
    >>> import sapkit
    >>> study = sapkit.open_study(sapkit.example("stop-contract"))
    >>> candidates = sapkit.select_levels(study.plan, study.answers)
    >>> sapkit.confirm_levels(study.plan, study.answers, candidates)["outcome"].value_counts().to_dict()
    {'no_candidate': 5, 'tested': 3}
    """
    plan, rows = as_plan(plan), records(candidates)
    if not has_none(runs) and (answers := staged(plan, runs)).confirming:
        axes = contract_of(plan).axes
        rows = [row | _confirm(row, axes[row["axis"]], answers) if row["d_star"] else row for row in rows]
    return tidy(rows, _TESTED)


def _confirm(candidate: dict[str, Any], axis: Axis, answers: Staged) -> dict[str, Any]:
    forms = answers.forms(candidate["axis"])
    tallies = {key[1:]: counts for key, counts in answers.counts.items() if key[0] == candidate["axis"]}
    sets = {key: (form, candidate[level]) for key, (form, level) in _SETS.items()}
    first, second = (set(forms.loc[forms["stage"] == form, "item"].tolist()) for form in (FORM_A, FORM_B))
    lacking = [sets[key] for key in ("easier", "a", "harder", "b") if sets[key] not in tallies]
    if faults := reasons.faults(first & second, set(forms["checkpoint"].unique()), lacking):
        return {"outcome": "failed_closed", "cause": next(iter(faults)), "reason": " ".join(faults.values())}
    row = {f"{count}_{key}": tallies[sets[key]][count] for key in sets for count in ("correct", "items")}
    p_a, p_b = (above_chance(row[f"correct_{form}"], row[f"items_{form}"], axis.chance) for form in "ab")
    return row | {"outcome": "tested", "reason": None, "p_a": p_a, "p_b": p_b, "p": max(p_a, p_b)}


def judge_axes(plan: PlanLike, tested: pd.DataFrame) -> pd.DataFrame:
    """Correct the p-values over all the registered axes, and require the drop in accuracy.

    Parameters
    ----------
    plan : The plan.
    tested : From `confirm_levels`. An axis without a p, or without a row, counts as p = 1.

    Returns
    -------
    Its rows. A tested axis is `measured`, and has the `outcome` `not_replicated`, `no_drop` or `measurable`, with:

    - `p_adjusted`, `replicated`: by Holm's method, and whether that is at most alpha.
    - `drop`, `drop_low`, `drop_high`: from the easier neighbour to the harder, with Newcombe's limits.
    - `measurable`: it replicated, and its drop is enough.
    - `close`: the limits include the threshold. That decides nothing.

    Examples
    --------
    >>> import sapkit
    >>> study = sapkit.open_study(sapkit.example("stop-contract"))
    >>> candidates = sapkit.select_levels(study.plan, study.answers)
    >>> axes = sapkit.judge_axes(study.plan, sapkit.confirm_levels(study.plan, study.answers, candidates))
    >>> axes[["replicated", "measurable"]].sum().to_dict()
    {'replicated': 3, 'measurable': 0}
    """
    plan, rows = as_plan(plan), records(tested)
    p = tested.set_index("axis")["p"].reindex(list(contract_of(plan).axes))
    adjusted = dict(zip(p.index, adjust(p, "holm").tolist(), strict=True))
    for row in rows:
        row |= dict.fromkeys(["measured", "replicated", "measurable", "close"], False)
        if row["p"] is not None:
            row |= _judge(plan, row, adjusted[row["axis"]])
            row["reason"] = reasons.judged(contract_of(plan), row)
    return tidy(rows, _AXES)


def _judge(plan: Plan, row: dict[str, Any], p_adjusted: float) -> dict[str, Any]:
    least = contract_of(plan).min_difficulty_drop
    easier, harder = (Fraction(row[f"correct_{side}"], row[f"items_{side}"]) for side in ("easier", "harder"))
    rates, items = np.array([[easier, harder], [row["items_easier"], row["items_harder"]]], float)
    _, low, high = newcombe(rates[0], items[0], rates[1], items[1], plan.alpha)
    replicated = bool(significant(p_adjusted, plan.alpha))
    measurable = replicated and easier - harder >= Fraction(str(least))
    return {
        "outcome": "measurable" if measurable else "no_drop" if replicated else "not_replicated",
        "p_adjusted": p_adjusted,
        "drop": float(easier - harder),
        "drop_low": low,
        "drop_high": high,
        "measured": True,
        "replicated": replicated,
        "measurable": measurable,
        "close": low < least <= high,
    }


def size_forms(plan: PlanLike) -> pd.DataFrame:
    """Find the items at the candidate with which both forms beat chance, with power 0.8 at Holm's strictest level.

    Parameters
    ----------
    plan : The plan.

    Returns
    -------
    One row for each `axis` that can have a candidate, and each true `accuracy` at the ends and middle of the band, with
    its `chance`, the `alpha` and the `items` in each form. Those are missing if 5,000 would not do.

    Examples
    --------
    >>> import sapkit
    >>> sizes = sapkit.size_forms(sapkit.example("stop-contract")).query("axis == 'memory'")
    >>> sizes["items"].is_monotonic_decreasing
    True
    """
    plan = as_plan(plan)
    contract = contract_of(plan)
    (low, high), rows = contract.usable, []
    for name in contract.eligible_axes:
        chance, alpha = contract.axes[name].chance, plan.alpha / len(contract.axes)
        for accuracy in dict.fromkeys((low, (low + high) / 2, high)):
            items = form_size(accuracy, chance, FORM_POWER, alpha)
            rows.append({"axis": name, "chance": chance, "accuracy": accuracy, "alpha": alpha, "items": items})
    return tidy(rows, {"axis": "str", "chance": float, "accuracy": float, "alpha": float, "items": "Int64"})
