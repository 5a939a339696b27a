"""Where a study with looks stands, and what is to be done now."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from sapkit.analyses.experiment import steps
from sapkit.analyses.experiment.finding import specs_of
from sapkit.analyses.looks.steps import progress_of
from sapkit.data.cells import AHEAD, PAST_END
from sapkit.data.runs import Runs, cells_of, is_empty
from sapkit.decision.evidence import Evidence
from sapkit.decision.verdict import Decision
from sapkit.plan import Plan, PlanLike, as_plan
from sapkit.stats import boundaries

USUAL_POWER = 0.8


@dataclass(frozen=True, eq=False, repr=False)
class Course:
    """A study's place among its looks."""

    looks: pd.DataFrame
    """One row for each `look`: its `count` of tasks or seeds, its `runs` in all arms, and how many are `made`."""
    look: int
    """The latest look reached, or 0."""
    verdict: str
    """At that look, or as recorded."""
    recorded: bool
    overran: bool
    """It went on after an earlier look had shown harm."""
    give_up: bool
    """Stopping is advised, because nothing leans in favour from halfway on."""
    next_runs: pd.DataFrame
    """The `task`, `seed` and `arm` of each run that the next look still needs. It is empty once the study has ended."""
    unused: pd.DataFrame
    """The same for the runs that no estimate reads because of the looks, with `why`."""
    overstatement: float | None
    """For a stop with a gain at this look, the share by which the estimate is too large on average, if the true
    effect is one that the whole study detects with `USUAL_POWER`."""

    @property
    def final(self) -> bool:
        """The study has ended."""
        return self.recorded or self.look == len(self.looks) or self.verdict in ("supported", "against")

    @property
    def stopped_early(self) -> bool:
        return self.final and not self.overran and 0 < self.look < len(self.looks)

    def to_dict(self) -> dict[str, Any]:
        """Its part of `results.json`."""
        return {
            "look": self.look,
            "final": self.final,
            "looks": self.looks.to_dict("records"),
            "stopping_advised": self.give_up,
            "runs_needed": len(self.next_runs),
            "runs_unused": len(self.unused),
        }

    def __repr__(self) -> str:
        return f"Look {self.look} of {len(self.looks)}: {self.verdict}, with {len(self.next_runs):,} runs to make next"


def to_course(
    plan: PlanLike, runs: Runs, findings: pd.DataFrame | None = None, recorded: str | None = None
) -> Course | None:
    """Find which look a study has reached, and which runs it needs next.

    Parameters
    ----------
    plan : The plan.
    runs : One row for each run so far. It may be empty.
    findings : From `correct`, if they are at hand.
    recorded : The verdict that `decide` recorded, which ends the study.

    Returns
    -------
    A `Course`, with `.look`, `.verdict`, `.final`, `.give_up` and the frame `.next_runs`. None without looks.

    Examples
    --------
    >>> import sapkit
    >>> sapkit.to_course(sapkit.example("interim-looks"), pd.DataFrame())
    Look 0 of 3: none, with 180 runs to make next
    """
    plan = as_plan(plan)
    runs = runs if is_empty(runs) or not plan.looks else cells_of(plan, runs)
    if not (progress := progress_of(plan, runs)):
        return None
    findings = steps.correct(plan, steps.test(plan, runs)) if findings is None else findings
    verdict, look = recorded or steps.to_verdict(plan, findings, runs)["verdict"].iloc[0], progress.reached
    is_open = not recorded and verdict in ("none", "continue")
    counts = progress.counts.assign(count=progress.looks.counts(plan))[["look", "count", "runs", "made"]]
    give_up = is_open and look > 0 and _hopeless(plan, findings)
    needed = progress.lacking(look + 1 if is_open else 0)
    overran, unused = bool(findings["harm_at"].count()), _unused(plan, runs)
    excess = _overstatement(plan, look) if verdict == "supported" and 0 < look < len(counts) else None
    return Course(counts, look, verdict, bool(recorded), overran, give_up, needed, unused, excess)


def _overstatement(plan: Plan, number: int) -> float | None:
    """A plan that only asks for no loss has no gain to overstate."""
    if not plan.looks or plan.rules.success == "non_inferior":
        return None
    look = plan.looks.schedule(plan)[number - 1]
    return boundaries.overstatement(plan.first_step(plan.confirmatory[0]), look.fractions, look.spending, USUAL_POWER)


def _hopeless(plan: Plan, findings: pd.DataFrame) -> bool:
    return bool(Decision(plan, specs_of(plan, findings), Evidence.of_columns(findings)).hopeless()[0])


def _unused(plan: Plan, runs: Runs) -> pd.DataFrame:
    if is_empty(runs):
        return pd.DataFrame(columns=["task", "seed", "arm", "why"])
    cells = cells_of(plan, runs)
    why = pd.Categorical([fate.reason for fate in cells.dispositions]).take(cells.fate)
    labels = {"task": cells.tasks, "seed": cells.seeds, "arm": cells.arms, "why": why}
    frame = pd.DataFrame({name: "" if part is None else part for name, part in labels.items()})
    return frame[why.isin([AHEAD, PAST_END])].astype(str).reset_index(drop=True)
