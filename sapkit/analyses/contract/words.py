"""A contract in sentences, for the chapter and, without the chapter's terms, for the first page."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from sapkit.analyses.contract import tables
from sapkit.analyses.contract.reasons import drop_points
from sapkit.analyses.contract.result import ContractResult, verdict_of
from sapkit.analyses.contract.steps import contract_of
from sapkit.analyses.frames import records
from sapkit.plan import Plan
from sapkit.plan.contract import Contract
from sapkit.present import show
from sapkit.present.blocks import Blocks, Prose, Table, bullets, literal
from sapkit.words.numbers import count, names, rate, when
from sapkit.words.rules import least_drop, usable_band


def _named(axes: pd.DataFrame) -> str:
    return f"{count(len(axes), 'axis', 'axes')} ({names(axes['axis'])})"


def calibration(candidates: pd.DataFrame) -> str | None:
    """The axes on which `select_levels` found nothing."""
    without = candidates[candidates["d_star"].isna()]
    return f"Calibration finds no candidate on {_named(without)}. @tbl-axis-reports says why." if len(without) else None


def close_calls(plan: Plan, axes: pd.DataFrame) -> str | None:
    """The axes that beat chance, and whose drop has an interval that includes the threshold."""
    if (close := axes[axes["close"] & axes["replicated"]]).empty:
        return None
    return (
        f"The drop is a close call on {_named(close)}: other items could have put it on the other side of "
        f"{least_drop(contract_of(plan))}. The verdict goes by the drop that was seen."
    )


def verdict(plan: Plan, axes: pd.DataFrame, notes: Iterable[str], recorded: Any = None) -> Prose | None:
    """What the frame from `judge_axes` gives, after the `recorded` decision if there is one."""
    if axes.empty:
        return None
    given, reason = verdict_of(plan, axes)
    text = "These answers give no verdict yet." if given == "none" else f"On these answers the rules give **{given}**."
    if recorded and recorded.verdict != given:
        text = f"The recorded verdict is **{recorded.verdict}**, and it stands. This chapter is post hoc. {text}"
    return Prose(f"{text} {literal(reason)}", bullets(map(literal, notes)))


def waiting(axes: pd.DataFrame) -> str:
    """The first page's answer while there is only calibration."""
    found = f"{axes['d_star'].count():,} of the {count(len(axes), 'axis', 'axes')}"
    return f"A trial run found a level worth testing on {found}. It decides nothing, and the tests have not been run."


def question(plan: Plan) -> Prose | None:
    """What the contract asks. It goes above the verdict, whose words it explains."""
    if not (contract := plan.contract):
        return None
    return Prose(
        f"The benchmark has {count(len(contract.axes), 'way')} of making its items harder, called *axes*. An axis is "
        "*measurable* if the model clearly beats guessing on two separate sets of new items, and its accuracy drops by "
        f"at least {least_drop(contract)} from an easier level to a harder one. The plan's *contract* is its rule for "
        f"going on: the work goes ahead if at least {count(contract.required_axes, 'axis is', 'axes are')} measurable."
    )


def summary(plan: Plan, result: ContractResult | None, *, post_hoc: bool = False) -> Blocks | None:
    """The first page: how each axis ended and why, and up to three remarks."""
    if not (contract := plan.contract):
        return None
    if not result:
        return Blocks(_to_be_tested(contract), show.sentences(_out_of_reach(contract, None)))
    axes, untested = result.axes, result.axes["outcome"].isin(["no_candidate", "failed_closed"])
    remarks = [
        _out_of_reach(contract, axes),
        close_calls(plan, axes),
        when(untested.any(), "An axis that could not be measured was never tested, so it is not a negative result."),
    ]
    rows = [
        {"Axis": row["axis"], "Varies": contract.axes[row["axis"]].description}
        | {"Outcome": tables.OUTCOMES[row["outcome"]], "Why": _plainly(contract, row)}
        for row in records(axes)
    ]
    caption = f"How each axis ended{when(post_hoc, ', post hoc: the recorded verdict stands')}."
    table = show.rows(rows, caption, "tbl-contract-summary", data=axes)
    return Blocks(table, show.sentences(*remarks, lead="**Also**"))


def _to_be_tested(contract: Contract) -> Table | None:
    rows = [
        {"Axis": key, "Varies": axis.description, "Levels": len(axis.levels), "Guessing scores": rate(axis.chance)}
        | {"Can be measurable": bool(axis.eligible_levels)}
        for key, axis in contract.axes.items()
    ]
    note = "To be measurable, an axis needs three or more levels, in order of difficulty."
    return show.rows(rows, "The axes to be tested.", "tbl-contract-summary", note)


def _out_of_reach(contract: Contract, axes: pd.DataFrame | None) -> str | None:
    needed, waiting = contract.required_axes, 0 if axes is None else (axes["outcome"] == "awaiting").sum()
    if (eligible := len(contract.eligible_axes)) < needed:
        return f"**No results can give *go*.** It takes {needed:,} axes, and only {eligible:,} can be measurable."
    if 0 < waiting < needed:
        return f"**No further results can give *go*.** It takes {needed:,} axes, and the trial run left {waiting:,}."
    return None


def _plainly(contract: Contract, row: dict[str, Any]) -> str:
    """The reason for an axis's outcome, for a reader who has not met the stages."""
    low, high = map(rate, contract.usable)
    if row["replicated"]:
        fell = f"{'fell' if row['drop'] >= 0 else 'rose'} by {drop_points(row['drop'], contract).lstrip('−')} points"
        fell = fell.replace("by", "by only") if row["drop"] > 0 and not row["measurable"] else fell
        joined = "and" if row["measurable"] else "but"
        return f"The model beat guessing, {joined} its accuracy {fell} from level {row['easier']} to {row['harder']}."
    return {
        "unordered": "Its levels have no order of difficulty.",
        "too_few_levels": "It has fewer than three levels.",
        "not_calibrated": "No trial run was made at any of its middle levels.",
        "too_easy": f"Too easy: in the trial run the model scored over {high} at every middle level tried.",
        "too_hard": f"Too hard: in the trial run the model scored under {low} at every middle level tried.",
        "jumps": f"In the trial run each middle level was too easy or too hard: none scored {usable_band(contract)}.",
        "shared_items": "Its two sets of items overlap.",
        "checkpoints": "Its answers come from more than one version of the model.",
        "incomplete": "Some of the answers that its test needs are missing.",
        "awaiting": f"Next, run one set of new items at levels {row['easier']}, {row['d_star']} and {row['harder']}, "
        f"and another at level {row['d_star']}.",
        "not_replicated": f"At level {row['d_star']} the model did not clearly beat guessing on both sets of items.",
    }[row["cause"] or row["outcome"]]
