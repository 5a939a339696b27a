"""Every rule in one table, and the decision as a flow chart."""

from collections.abc import Iterable, Mapping

import pandas as pd

from sapkit.decision.verdict import Ground
from sapkit.plan import Plan
from sapkit.plot.diagram import arrow, box, sheet, trim
from sapkit.present.blocks import Figure, Markdown, Table
from sapkit.present.style import BLUE, GREY, INK, ORANGE, RED
from sapkit.words import terms
from sapkit.words.numbers import series, when
from sapkit.words.rules import Rule

_COLOURS = {"supported": BLUE, "vetoed": ORANGE, "against": RED}


def rules_table(plan: Plan, rules: Iterable[Rule], sources: Mapping[str, str]) -> Table | None:
    """`sources` has Markdown for each dotted key. One whose key has no rule of its own is listed under the key."""
    changed = [setting.partition("=")[0].strip() + "." for setting in plan.overrides]
    rows = {}
    for key, title, sentence in rules:
        overridden = any(setting.startswith(f"{key}.") or f"{key}.".startswith(setting) for setting in changed)
        rows[key] = {
            "Rule": title,
            "What it says": Markdown(sentence + when(overridden, " **Overridden for this report.**")),
        }
    for key, source in sources.items():
        row = rows.setdefault(
            next((rule for rule in rows if f"{key}.".startswith(f"{rule}.")), key),
            {"Rule": key, "What it says": "See the source."},
        )
        row["Source"] = Markdown("; ".join(filter(None, [str(row.get("Source", "")), source])))
    return Table(rows.values(), "Every rule of the plan.", "tbl-rules", whole=True) if rows else None


def _questions(plan: Plan) -> dict[Ground, str]:
    """The questions whose answer `yes` ends the decision, in order."""
    rules = plan.rules
    unmet = "Is a shakedown exit condition unmet, or was" if plan.shakedown else "Was"
    questions = {
        Ground.UNTESTED: f"{unmet} no confirmatory finding tested?",
        Ground.HARM: "Is a confirmatory finding significantly worse?",
    }
    if rules.failure_conditions:
        questions[Ground.FAILURE_CONDITION] = "Does a planned failure condition hold?"
    some = "Is no confirmatory finding" if rules.success == "any" else "Is any confirmatory finding not"
    questions[Ground.NO_SUCCESS] = f"{some} significant in favour?"
    margins = {
        f"{terms.margin(plan, s)} on {terms.endpoint(plan, s.endpoint)}": None
        for s in plan.confirmatory
        if s.margin is not None
    }
    if rules.success == "non_inferior":
        questions[Ground.HARM] = (
            "Is a confirmatory finding significantly worse, and wholly beyond any margin that it has?"
        )
    if margins:
        questions[Ground.NO_SUCCESS if rules.success == "non_inferior" else Ground.VETO] = (
            f"Is a loss of {series(margins, 'or')} still possible?"
        )
    if rules.guards and any(spec.binary for spec in plan.confirmatory):
        questions[Ground.LOST_RUNS] = "Is support lost if lost runs count as bad outcomes?"
    if rules.guards and len(plan.confirmatory) > 1:
        questions[Ground.HIDDEN_HARM] = "Does a finding's own test show harm that another rule hides?"
    if plan.looks and len(plan.confirmatory) > 1:
        questions[Ground.LEANS_HARMFUL] = "Is it an early look, at which a finding leans harmful?"
    return questions


def flow_chart(plan: Plan, verdict: pd.DataFrame) -> Figure | None:
    """With the path to the verdict from `to_verdict`, if it has one."""
    if not plan.confirmatory:
        return None
    decided_by = verdict["decided_by"].iloc[0]
    reached = -1 if pd.isna(decided_by) else Ground.__members__.get(decided_by.upper(), Ground.UNTESTED)
    drawing, axes = sheet()
    y, above = 0.0, None
    for ground, question in (*_questions(plan).items(), (Ground.SUPPORTED, "")):
        colour, title = _COLOURS.get(ground.verdict, GREY), terms.verdict_name(ground.verdict)
        passed, here = ground <= reached, ground == reached
        if question:
            step = box(axes, 0.4, y, 3.7, question)
            end = box(axes, 4.8, y, 1.3, title=title, colour=colour, height=step.height, strong=here)
            arrow(axes, step.right, end.left, "yes", colour=INK if here else GREY, strong=here)
        else:
            step = box(axes, 1.6, y, 1.3, title=title, colour=colour, strong=here)
        if above:
            arrow(axes, above.bottom, step.top, "no", colour=INK if passed else GREY, strong=passed)
        y, above = step.bottom[1] + 0.2, step
    caption = "The decision." + when(reached >= 0, " The heavy line is the path of these results under this plan.")
    caption += when(plan.looks, " Before the last look, any ending but significant harm or support means *continue*.")
    return Figure(trim(drawing, y - 0.2), caption, "fig-decision")
