"""Each figure that the `sizing` block states, beside the computed one, and whether a conclusion turns on it."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import pandas as pd

from sapkit.analyses.frames import records, tidy
from sapkit.analyses.sizing.items import sizing_of
from sapkit.analyses.sizing.precision import supported
from sapkit.analyses.sizing.questions import size_questions
from sapkit.plan import Plan, PlanLike, as_plan
from sapkit.plan.stated import Stated
from sapkit.stats.closed_form import wilson_half_width
from sapkit.stats.stated import agrees, agrees_as_rounded

_COLUMNS = {"kind": "str", "of": "str", "at": "float", "stated": "float", "date": "str", "computed": "object"}
_COLUMNS |= {"agrees": "bool", "stated_conclusion": "str", "conclusion": "str", "flips": "bool"}


def audit_sizing(plan: PlanLike, strata: pd.DataFrame, questions: pd.DataFrame) -> pd.DataFrame:
    """Compute again each figure that the plan states for a benchmark.

    Counts and powers are audited at the plan's alpha, uncorrected, as they are usually published.

    Parameters
    ----------
    plan : The plan.
    strata, questions : From `to_strata` and `to_questions`, perhaps edited.

    Returns
    -------
    One row for each stated figure:

    - `kind`: a question's `count` or `power`; a stratum's `items` or `half_width`; or the items in every `part` of one.
    - `of`, `at`: the question and its difference; or the stratum, and the rate or the number of parts.
    - `stated`, `date`, `computed`, `agrees`. For a `part`, `computed` is the most that the smallest can hold.
    - `stated_conclusion`, `conclusion`, `flips`: what each figure leads to, and whether those differ. They can, even
      when the figures agree.

    Examples
    --------
    >>> import sapkit
    >>> plan = sapkit.load_plan(sapkit.example("benchmark-sizing"))
    >>> audit = sapkit.audit_sizing(plan, sapkit.to_strata(plan), sapkit.to_questions(plan))
    >>> audit.query("flips and kind == 'count'")[["of", "stated", "computed", "conclusion"]]
         of  stated computed conclusion
    10  RQ4  1075.0     1248      short
    """
    plan = as_plan(plan)
    alone = size_questions(plan, strata, questions.assign(comparisons=1))
    rows = list(_of_questions(plan, alone))
    counts = size_questions(plan, strata, questions)
    for stratum in records(strata[strata["stratum"].isin(list(sizing_of(plan).strata))]):
        rows += _of_stratum(plan, stratum, counts.loc[counts["stratum"] == stratum["stratum"], "required"].tolist())
    return tidy(rows, _COLUMNS)


def _of_questions(plan: Plan, alone: pd.DataFrame) -> Iterator[dict[str, Any]]:
    sized = {(row["question"], row["delta"]): row for row in records(alone)}
    for name, question in sizing_of(plan).questions.items():
        for kind, figures in (("count", question.stated), ("power", question.stated_power)):
            for delta, stated in zip(question.deltas, figures, strict=False):
                if not (stated and (row := sized.get((name, delta)))):
                    continue
                if kind == "count":
                    yield _row(kind, name, delta, stated, row["required"], partial(_enough, row["available"]))
                else:
                    yield _row(kind, name, delta, stated, row["power"], partial(_enough, needs=row["wanted_power"]))


def _of_stratum(plan: Plan, counted: dict[str, Any], required: list[int]) -> Iterator[dict[str, Any]]:
    sizing, name, items = sizing_of(plan), counted["stratum"], counted["items"]
    stratum = sizing.strata[name]

    def answers(items: float) -> str:
        powered = sum(items >= count for count in required)
        return f"powered for {powered} of its {len(required)} differences" if required else "used by no question"

    def quotable(half_width: float) -> str:
        wanted = supported(half_width, sizing)
        return f"within ±{100 * wanted:g} points" if wanted else "description only"

    def width(items: float, rate: float = 0.5) -> float:
        return wilson_half_width(items / counted["design_effect"], rate, plan.alpha)

    if stratum.stated:
        yield _row("items", name, None, stratum.stated, items, answers)
    for rate, stated in zip(sizing.precision_at, stratum.stated_half_width, strict=False):
        if stated:
            yield _row("half_width", name, rate, stated, width(items, rate), quotable)
    if (parts := stratum.parts) and (stated := stratum.stated_part):
        most = items // parts
        yield _row("part", name, parts, stated, most, lambda items: quotable(width(min(items, stated.value))))


def _enough(has: float, needs: float) -> str:
    return "powered" if has >= needs else "short"


def _row(
    kind: str, of: str, at: float | None, stated: Stated, computed: float, conclude: Callable[[float], str]
) -> dict[str, Any]:
    if kind == "part":
        close = stated.value <= computed
    elif kind == "half_width":
        close = agrees_as_rounded(stated.value, computed)
    else:
        close = agrees(stated.value, computed, count=kind != "power")
    said, found = conclude(stated.value), conclude(computed)
    row = {"kind": kind, "of": of, "at": at, "stated": stated.value, "date": stated.date and stated.date.isoformat()}
    return (
        row
        | {"computed": computed, "agrees": close, "stated_conclusion": said, "conclusion": found}
        | {"flips": said != found}
    )
