"""What a reader of the verdict would otherwise miss, a sentence or two each, the weightiest first."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pandas as pd

from sapkit.analyses.experiment import effects, explaining
from sapkit.analyses.experiment.finding import Finding, rows_of
from sapkit.analyses.experiment.reasons import rests_on_few
from sapkit.decision.feasibility import fewest_units, smallest_p
from sapkit.plan import Plan
from sapkit.present.blocks import literal
from sapkit.stats.corrections import significant
from sapkit.words import terms
from sapkit.words.numbers import count, name, names, number, p_equals, series, verb, when

_MOST_OF_A_KIND = 2
_MANY_UNMATCHED = 0.05
_MOST_NAMED = 4
_MOST_TREATMENTS = 12
_REACH = {"general": "on tasks in general", "tested_tasks": "on the tested tasks"}

COLUMNS = ["kind", "weighty", "text"]


def _rows(finding: Finding) -> int:
    """Its differences."""
    return (finding.tasks or 0) if finding.spec.unit == "run" else finding.units


class _Remarks:
    def __init__(
        self,
        plan: Plan,
        findings: pd.DataFrame,
        verdict: pd.DataFrame,
        variations: pd.DataFrame,
        lost: pd.DataFrame,
        tasks: pd.DataFrame,
    ) -> None:
        self.plan, self.verdict, self.variations, self.lost, self.tasks = plan, verdict, variations, lost, tasks
        self.findings = rows_of(plan, findings[findings["role"] == "confirmatory"])
        self.decided_by = verdict["decided_by"].iloc[0]
        self.gate = plan.rules.success == "non_inferior"

    def _on(self, finding: Finding) -> str:
        return name(terms.finding_name(self.plan, finding.spec))

    def _varied(self, variation: str) -> tuple[str | None, list[Finding]]:
        rows = self.variations[self.variations["variation"] == variation]
        return (rows["verdict"].iloc[0], rows_of(self.plan, rows)) if len(rows) else (None, [])

    def each(self, remark: Callable[[Finding], str | None]) -> Iterator[str]:
        """One kind of remark about single findings. Past the first few, they are only counted."""
        found = list(filter(None, map(remark, self.findings)))
        most = _MOST_OF_A_KIND if len(self.findings) <= _MOST_NAMED else 1
        if (more := len(found) - most) > 0:
            found[most - 1] += f" {count(more, 'other result')} {verb(more, 'is', 'are')} in the same position."
        yield from found[:most]

    def comparisons(self) -> Iterator[str]:
        rows = self.verdict.iloc[1:]
        if rows["verdict"].nunique() < 2 and (rows.empty or len(self.plan.treatments) < 2):
            return
        compared = [self.plan.comparisons[key] for key in rows["comparison"]]
        shared = len({comparison.comparator for comparison in compared}) == 1
        called = [
            name(terms.arm(self.plan, c.treatment))
            + when(not shared, f" against {name(terms.arm(self.plan, c.comparator))}")
            + when(c.between, f" between {names(c.between)}")
            for c in compared
        ]
        scopes = np.where(rows["scope"].nunique() > 1, rows["scope"].fillna(""), "")
        parts = [
            f"**{terms.verdict_name(verdict)}**{when(scope, f' {_REACH.get(scope)}')} for "
            + (
                series(group, most=_MOST_TREATMENTS)
                if shared or len(group) <= _MOST_NAMED
                else count(len(group), "comparison")
            )
            for (verdict, scope), group in pd.Series(called).groupby([rows["verdict"].to_numpy(), scopes], sort=False)
        ]
        yield f"Comparison by comparison, the verdict is {'; '.join(parts)}."

    def holes(self, finding: Finding) -> str | None:
        if not finding.holes_decide:
            return None
        rows = self.lost[self.lost["why"] == "no row"]
        rows = rows[(rows[["family", "comparison", "endpoint", "pocket"]] == list(finding.spec.key)).all(axis=1)]
        absent = [
            f"{name(terms.arm(self.plan, arm))} has no row for {count(len(runs), 'run')}"
            + when(self.plan.has_tasks, f" (on {names(runs['task'], most=4)})")
            for arm, runs in rows.groupby("arm", sort=False)
        ]
        return (
            f"Missing runs decide {self._on(finding)}: {series(absent)}, so they count as bad outcomes. If they "
            "were never meant to be run, list `tasks` by id in the plan, or write out the seeds."
        )

    def judge(self, finding: Finding) -> str | None:
        if finding.judge_estimate is None:
            return None
        alone = literal(effects.scale_of(self.plan, finding).difference(finding.judge_estimate))
        return (
            f"A judge scored {self._on(finding)}, and its uncorrected scores give "
            f"{alone}. The result is corrected with reference "
            "labels, but figures for single tasks are the judge's. "
        ) + literal(terms.labellers(self.plan, finding.endpoint))

    def listed_tasks(self) -> Iterator[str]:
        for state, rows in self.tasks.groupby("state", sort=False):
            if state == "absent":
                yield (
                    f"{count(len(rows), 'planned task')} {verb(len(rows), 'has', 'have')} "
                    f"no run that counts: {names(rows['task'])}."
                )
            else:
                yield (
                    f"The results hold {count(len(rows), 'task')} that the plan does not "
                    f"list, left out here: {names(rows['task'])}."
                )

    def other_unit(self) -> Iterator[str]:
        verdict, others = self._varied("other unit")
        if not others:
            return
        lead = (
            "For these tasks alone, counting each pair of runs"
            if self.plan.unit == "task"
            else "Counting each task once, as a claim about other tasks must"
        )
        changed = [
            f"{self._on(other)} {'would be clearly ' + other.outcome if other.outcome else 'would be unclear'}"
            for other, planned in zip(others, self.findings, strict=True)
            if other.outcome != planned.outcome
        ]
        if len(changed) > _MOST_OF_A_KIND:
            changed = [f"{len(changed):,} of the {len(others):,} results would read differently"]
        if verdict != self.verdict["verdict"].iloc[0]:
            changed.append(f"the verdict would be *{terms.verdict_name(str(verdict))}*")
        if changed:
            yield f"{lead}, {series(changed, most=4)}. That is not the test that was planned."

    def all_runs(self, finding: Finding) -> str | None:
        given = finding.spec.given
        overall = next((other for other in self._varied("all runs")[1] if other.spec.key == finding.spec.key), None)
        if not (given and finding.outcome == "better" and overall):
            return None
        among = f"The gain on {self._on(finding)} is among {literal(terms.runs_where(self.plan, given))}"
        scale, mean = effects.scale_of(self.plan, overall), overall.mean_difference
        if mean is not None and overall.spec.sign * (mean - effects.null_value(overall)) < 0:
            return f"{among}. Over all runs the mean difference is {literal(scale.difference(mean))}, the other way."
        if overall.outcome == "better":
            return None
        estimate = literal(scale.difference(overall.estimate))
        return f"{among}. Over all runs the difference is {estimate}, which is {effects.reading(overall)}."

    def among_successes(self, finding: Finding) -> str | None:
        if not (finding.spec.given and finding.outcome == "better" and finding.spec.sign < 0) or finding.spec.between:
            return None
        return (
            f"Only successful runs count for {self._on(finding)}. So the gain of "
            f"{name(terms.arm(self.plan, finding.treatment))} shows only that more of its runs succeed cheaply. "
            "What a failed run would have cost to finish is unknown."
        )

    def mean_against_shift(self, finding: Finding) -> str | None:
        if len(self.findings) > _MOST_NAMED and not finding.significant:
            return None
        return explaining.mean_against_estimate(self.plan, finding)

    def too_few(self, finding: Finding) -> str | None:
        spec, step = finding.spec, self.plan.first_step(finding.spec)
        smallest = (
            smallest_p(spec, finding.independent)
            if spec.paired
            else smallest_p(spec, finding.units_treatment, finding.units_comparator)
        )
        if self.gate and spec.margin is not None:
            return None
        clustered = spec.test == "two_proportions" and spec.unit == "task"
        if clustered or not finding.tested or finding.significant or significant(smallest, step):
            return None
        needed = fewest_units(spec, step)
        takes = count(needed or 0, terms.independent_noun(spec)) if spec.paired else terms.unit_count(spec, needed or 0)
        return (
            f"With {effects.units_counted(finding)}, no result on {self._on(finding)} could have been clear"
            f"{when(significant(smallest, spec.alpha), ' by itself')}: the smallest possible p is {number(smallest)}."
            + when(needed, f" It takes {takes}.")
        )

    def identical(self, finding: Finding) -> str | None:
        if not (finding.units and finding.units_better == finding.units_worse == 0):
            return None
        spec, single = finding.spec, finding.pairs == finding.units and not finding.uneven
        what = "two sides" if single else f"two sides' {'rate' if spec.binary else spec.reduce}s"
        what = "leads at the two levels" if spec.between else what
        return f"The {what} were identical on {self._on(finding)} in every {terms.row_noun(spec)}."

    def margin(self, finding: Finding) -> str | None:
        return (
            effects.margin_sentence(self.plan, finding)
            if self.gate or (self.decided_by == "veto" and finding.non_inferior is False)
            else None
        )

    def unmatched(self, finding: Finding) -> str | None:
        """A conditional endpoint loses units by design, and the attrition rule speaks for that."""
        if finding.spec.given or finding.unmatched <= _MANY_UNMATCHED * _rows(finding):
            return None
        what = count(finding.unmatched, "run" if finding.spec.unit == "pair" else "task")
        lacking = "that lack a side at some level" if finding.levels else "for which only one side has a value"
        return f"The estimate for {self._on(finding)} leaves out {what} {lacking}."

    def few_tasks(self, finding: Finding) -> str | None:
        if not (rests_on_few(finding) and self.decided_by != "no_success"):
            return None
        return (
            f"The whole gain on {self._on(finding)} comes from {finding.units_better} "
            f"of the {count(finding.units, 'task')}."
        )

    def ruled_out(self, finding: Finding) -> str | None:
        """For tasks in general that reads the general limits, which allow for a kind of task that was not sampled."""
        spec, scale = finding.spec, effects.scale_of(self.plan, finding)
        if self.decided_by != "no_success" or not finding.tested or finding.significant:
            return None
        if effects.collapsed(finding):
            return (
                f"On {self._on(finding)} most differences are exactly zero, so "
                "the ranks say nothing of the mean, which "
                f"differs by {literal(scale.difference(finding.mean_difference))}. `test: permutation` would test that."
            )
        general = finding.general_low is not None
        low, high = (finding.general_low, finding.general_high) if general else (finding.ci_low, finding.ci_high)
        if (
            low is None
            or high is None
            or (finding.cliffs_delta is not None and effects.null_value(finding) in (low, high))
        ):
            return None
        if general and finding.ci_low is not None and finding.ci_high is not None:
            low, high = min(low, finding.ci_low), max(high, finding.ci_high)
        if finding.bound is not None and spec.reads == "bound" and spec.binary:
            low, high = (min(low, finding.bound), high) if spec.sign > 0 else (low, max(high, -finding.bound))
        if not low <= effects.null_value(finding) <= high:  # the test, which decides, does not rule that out
            return None
        untested = when(general, ", allowing for kinds of task that were not tested,")
        opening = f"On {self._on(finding)}{untested} the results rule out"
        typical = when(finding.cliffs_delta is not None, "typical ")
        if spec.ratio or spec.between or not low < 0 < high:
            what = "ratio" if spec.ratio else "difference"
            return (
                f"{opening} a {typical}{what} below {literal(scale.bare(low))} "
                f"or above {literal(scale.difference(high))}."
            )
        gain, loss = (high, low) if spec.sign > 0 else (low, high)
        return (
            f"{opening} a {typical}gain of more than {literal(scale.size(gain))}, or "
            f"a loss of more than {literal(scale.size(loss))}."
        )

    def disagreement(self, finding: Finding) -> str | None:
        low, high, null = finding.ci_low, finding.ci_high, effects.null_value(finding)
        if finding.p is None or low is None or high is None or finding.spec.equivalence or finding.significant:
            return None
        if low <= null <= high:
            return None
        opening = f"The interval for {self._on(finding)} excludes {'1' if null else 'zero'}, yet the result is unclear"
        if significant(finding.p, finding.level):
            return f"{opening}: the interval does not allow for several results being tested at once."
        if significant(finding.p_alone or 1, finding.level) and finding.p_lost is not None:
            return f"{opening}: the interval does not allow for the runs without a value."
        return (
            f"{opening}: the test ({p_equals(finding.p, finding.level)}) is the more cautious method, and it decides."
        )


def remarks(
    plan: Plan,
    findings: pd.DataFrame,
    verdict: pd.DataFrame,
    variations: pd.DataFrame,
    lost: pd.DataFrame,
    tasks: pd.DataFrame,
    alerts: Sequence[str] = (),
) -> pd.DataFrame:
    """One row for each remark, in order of weight: its `kind`, whether it is `weighty`, and its `text` in Markdown.

    The frames come from `correct`, `to_verdict`, `variations`, `to_lost_runs` and `task_register`. `alerts` are the
    reader's, about the results files. Only a weighty remark belongs on the first page.
    """
    made = _Remarks(plan, findings, verdict, variations, lost, tasks)
    weighty = {
        "alert": map(literal, alerts),
        "comparisons": made.comparisons(),
        "judge": made.each(made.judge),
        "holes": made.each(made.holes),
        "listed tasks": made.listed_tasks(),
        "too few": made.each(made.too_few),
        "identical": made.each(made.identical),
        "margin": made.each(made.margin),
        "all runs": made.each(made.all_runs),
        "other unit": made.other_unit(),
        "mean against shift": made.each(made.mean_against_shift),
        "disagreement": made.each(made.disagreement),
        "few tasks": made.each(made.few_tasks),
        "unmatched": made.each(made.unmatched),
        "among successes": made.each(made.among_successes),
    }
    rows = [(kind, True, text) for kind, texts in weighty.items() for text in texts]
    rows += [("ruled out", False, text) for text in made.each(made.ruled_out)]
    return pd.DataFrame(rows, columns=COLUMNS)
