"""Why each axis ended as it did, in the contract's own terms. These are plain text, and go into `results.json`."""

from collections.abc import Collection, Iterable
from typing import Any

from sapkit.data.stages import FORM_A, FORM_B
from sapkit.errors import listed
from sapkit.plan.contract import Contract
from sapkit.words.numbers import number

FORMS = {FORM_A: "form A", FORM_B: "form B"}

NO_CANDIDATE = {
    "unordered": "Its levels have no order.",
    "too_few_levels": "It has fewer than three levels, so none has two neighbours.",
    "not_calibrated": "It has no calibration rows at an inner level.",
    "too_easy": "Too easy: every calibrated inner level is above the usable band.",
    "too_hard": "Too hard: every calibrated inner level is below the usable band.",
    "jumps": "Calibration accuracy jumps across the usable band, with no inner level inside it.",
}


def awaiting(level: str) -> str:
    return f"Level {level} is the candidate, and awaits confirmation."


def faults(shared: Collection[str], checkpoints: Collection[str], lacking: Iterable[tuple[str, str]]) -> dict[str, str]:
    """A sentence for each way in which an axis's forms break the contract, by its cause."""
    found = {}
    if shared:
        found["shared_items"] = f"Its forms share {listed(sorted(shared), 3)}, so they are not disjoint."
    if len(checkpoints) > 1:
        found["checkpoints"] = f"Its confirmation rows name more than one checkpoint: {listed(sorted(checkpoints), 3)}."
    if absent := ", ".join(f"{FORMS[form]} at level {level}" for form, level in lacking):
        found["incomplete"] = f"It lacks rows for {absent}."
    return found


def drop_points(drop: float, contract: Contract) -> str:
    """A drop in points, to as many places as show on which side of the threshold it lies."""
    least, places = round(100 * contract.min_difficulty_drop, 9), 1
    while places < 9 and (round(100 * drop, places) >= least) != (round(100 * drop, 9) >= least):
        places += 1
    return number(100 * drop, places)


def judged(contract: Contract, row: dict[str, Any]) -> str:
    """For a tested row of `judge_axes`."""
    if not row["replicated"]:
        weaker = FORMS[FORM_A if row["p"] == row["p_a"] else FORM_B]
        return f"After correction, {weaker} is not significantly above chance at level {row['d_star']}."
    joined, against = ("and", "reaching") if row["measurable"] else ("but", "short of")
    return (
        f"Both forms are above chance at level {row['d_star']}, {joined} the drop from level {row['easier']} to "
        f"{row['harder']} is {drop_points(row['drop'], contract)} points, {against} the "
        f"{100 * contract.min_difficulty_drop:g} required."
    )
