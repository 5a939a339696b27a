"""The columns of a frame of findings, and one of its rows as an object."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from sapkit.analyses.frames import tidy
from sapkit.decision.levels import at_look
from sapkit.errors import InputError, listed
from sapkit.plan import FindingSpec, Plan

KEY = ["family", "comparison", "endpoint", "pocket"]
"""The columns that name a finding."""


def finite(value: Any) -> float | None:
    """One study's number, or None where there is none."""
    number = math.nan if value is None else float(np.ravel(value)[0])
    return number + 0.0 if math.isfinite(number) else None


@dataclass(frozen=True, kw_only=True, repr=False)
class Finding:
    """One comparison, endpoint and pocket in one family.

    Differences are treatment minus comparator, or treatment over comparator if `scale` is `ratio`. Rates are shares.
    A number that does not exist is None, and NaN in a frame.
    """

    spec: FindingSpec = field(repr=False)
    family: str
    """The family that it is corrected in."""
    comparison: str
    """The comparison's name."""
    endpoint: str
    """The endpoint's name."""
    pocket: str
    """The pocket's name, or `all`."""
    role: str
    """`confirmatory`, `exploratory` or `descriptive`."""
    treatment: str
    """The arm that the claim is about."""
    comparator: str
    """The arm that it is measured against."""
    scale: str
    """`difference` or `ratio`."""
    alpha: float
    """The family's level."""
    look: int | None = None
    """The interim look that it is from, if the plan has looks."""
    level: float
    """The level of its test and its interval: `alpha`, or the look's share of it."""
    harm_at: int | None = None
    """The first earlier look at which it was significantly harmful. That stands."""
    status: str
    """`tested`, `descriptive` or `untestable`."""
    reason: str | None
    """Why it is not tested."""
    method: str
    """The test, whether it is exact, and the checks that it had to agree with."""
    unit: str
    """What the test counts."""
    units: int
    """How many there are; in the smaller arm, if unpaired."""
    pairs: int | None
    """The runs that could be paired."""
    estimate: float | None
    """The difference, as observed."""
    ci_low: float | None
    """The interval's lower limit, at 1 - `level` and unadjusted."""
    ci_high: float | None
    """Its upper limit. The unfavourable one of the two also holds with lost runs filled in."""
    p: float | None
    """The largest of `p_alone`, `p_dominance` and `p_lost`, if the finding is tested."""
    p_repeated: float | None = None
    """At a look, what the correction reads: the smallest `alpha` whose `level` would be at least `p`."""
    p_adjusted: float | None = None
    """After the family's correction."""
    significant: bool = False
    """Whether `p_adjusted` is at most `alpha`."""
    leans: str | None
    """Where a tested finding's statistic points: the treatment is `better`, `worse` or `equivalent`."""
    direction: float | None
    """The same as a sign, tested or not: 1 in the treatment's favour."""
    p_alone: float | None
    """From the finding's own test, before any check, even if it is not tested."""
    p_dominance: float | None
    """From the dominance test, where counts are uneven; 1 if that leans the other way."""
    p_lost: float | None
    """From the checks for lost runs, if the finding leans in favour; 1 if one of them leans the other way."""
    bound: float | None
    """Under the margin rule, what must clear the margin. It is positive in the treatment's favour, and for a ratio it
    is a logarithm."""
    far_bound: float | None = None
    """Under `success: non_inferior`, the interval's favourable limit on the scale of `bound`."""
    non_inferior: bool | None = None
    """Under the margin rule: tested, and either above the margin or significantly better."""
    hides_harm: bool = False
    """Its own test shows harm, but it is not tested, or the dominance test raised its p above `alpha`."""
    fails: bool
    """Whether one of the plan's failure conditions holds on it."""
    general_low: float | None
    """For rates by task, the lower limit for tasks in general, by Gaffke's bound."""
    general_high: float | None
    """The upper one."""
    general_p: float | None
    """The p that counts for tasks in general, when the unit is the task."""
    general_bound: float | None
    """The `bound` that counts for them."""
    filled_estimate: float | None
    """With each lost run of a binary endpoint as the bad outcome. Otherwise these five are as observed."""
    filled_p: float | None
    """The p of that analysis."""
    filled_direction: float | None
    """Its `direction`."""
    filled_bound: float | None
    """Its `bound`."""
    filled_fails: bool
    """Whether a failure condition holds in it."""
    lost_treatment: int
    """The runs that the treatment owes and that have no value."""
    lost_comparator: int
    """The same for the comparator."""
    holes_treatment: int
    """Those of the treatment's lost runs that left no row."""
    holes_comparator: int
    """The same for the comparator."""
    voided_treatment: int
    """The treatment's bad outcomes that were excluded and run again."""
    voided_comparator: int
    """The same for the comparator."""
    holes_decide: bool
    """Whether it would reach the level, or clear its margin, if runs that left no row were not owed."""
    attrition_gap: float
    """The difference between `observed_treatment` and `observed_comparator`."""
    observed_treatment: float
    """The share of the treatment's runs with a value, as the attrition rule counts it."""
    observed_comparator: float
    """The same for the comparator."""
    median: float | None = None
    """Of the units' differences, for the signed-rank test."""
    cliffs_delta: float | None = None
    """The share of differences above zero less the share below, for ranks."""
    cohens_d: float | None = None
    """The mean difference in SDs, for a test of a mean."""
    relative_improvement: float | None
    """The gain as a share of `mean_comparator`."""
    mean_treatment: float | None
    """The mean of the treatment's values in the finding's units. For a ratio it is geometric."""
    mean_comparator: float | None
    """The same for the comparator."""
    sd_treatment: float | None = None
    """Their SD."""
    sd_comparator: float | None = None
    """The same for the comparator."""
    average_treatment: float | None
    """The treatment's plain mean over the finding's units, with each task at its mean whatever the test reads."""
    average_comparator: float | None
    """The same for the comparator."""
    mean_difference: float | None
    """The difference of those two; for a ratio, the ratio of geometric means."""
    judge_estimate: float | None = None
    """For a corrected judge, the difference by the judge alone. The arms' means above are corrected."""
    sd_difference: float | None = None
    """The SD of the units' differences; of their logarithms, for a ratio."""
    units_treatment: int
    """The treatment's units."""
    units_comparator: int
    """The comparator's. They differ only if the arms are unpaired."""
    tasks: int | None
    """The tasks that the units come from."""
    groups: int | None = None
    """The clusters or benchmarks that those tasks are in."""
    levels: int | None = None
    """The levels of a second factor that it reads."""
    unmatched: int = 0
    """Would-be units that have a value in one arm only."""
    uneven: bool
    """Whether some task has more values in one arm than in the other."""
    units_better: int | None = None
    """Units in which the treatment did better."""
    units_worse: int | None = None
    """Units in which it did worse."""

    @property
    def tested(self) -> bool:
        return self.status == "tested"

    @property
    def outcome(self) -> str | None:
        """What the finding shows of the treatment, if it is significant."""
        return self.leans if self.significant else None

    @property
    def harms(self) -> bool:
        """Significantly worse; and, under `success: non_inferior`, by more than any margin that it has."""
        within = self.far_bound is not None and self.spec.margin is not None and self.far_bound >= self.spec.margin
        return self.outcome == "worse" and not within

    @property
    def independent(self) -> int:
        """The pieces of evidence that its test has: its units, or their clusters."""
        return (self.groups or 0) if self.spec.design == "clusters" else self.units

    def to_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in COLUMNS}

    def to_frame(self) -> pd.DataFrame:
        return findings_frame([self.to_dict()])

    def _headline(self) -> pd.Series:
        shown = [*KEY, "status", "method", "units", "estimate", "ci_low", "ci_high", "p", "p_adjusted", "significant"]
        return pd.Series({name: getattr(self, name) for name in shown}, name="finding")

    def __repr__(self) -> str:
        return self._headline().to_string()

    def _repr_html_(self) -> str:
        return self._headline().to_frame().to_html(border=0)


_FIELDS = {column.name: column for column in fields(Finding) if column.repr}
COLUMNS = list(_FIELDS)
CORRECTED = ["p_adjusted", "significant", "non_inferior", "hides_harm"]
"""The columns that the correction adds."""

_DTYPES: dict[Any, Any] = {
    float: float,
    float | None: float,
    int: int,
    int | None: "Int64",
    bool: bool,
    bool | None: "boolean",
}
_TYPES = {name: _DTYPES.get(column.type, "str") for name, column in _FIELDS.items()}


def findings_frame(rows: Iterable[dict[str, Any]], columns: list[str] = COLUMNS) -> pd.DataFrame:
    """Rows as a frame whose columns and types do not depend on their values."""
    if rows := list(rows):
        return tidy(rows, {name: _TYPES[name] for name in columns})
    return _no_findings().loc[:, columns]


@cache
def _no_findings() -> pd.DataFrame:
    return tidy([], _TYPES)


def specs_of(plan: Plan, frame: pd.DataFrame) -> list[FindingSpec]:
    """What the plan registers for each row."""
    keys = list(zip(*(frame[name].tolist() for name in KEY), strict=True))
    if unknown := [key for key in keys if key not in plan.finding_by_key]:
        raise InputError(
            f"the plan has no finding {listed(['/'.join(unknown[0])])}. Use the plan that gave this frame."
        )
    specs = [plan.finding_by_key[key] for key in keys]
    if plan.looks and "look" in frame:
        schedule = plan.looks.schedule(plan)
        specs = [at_look(spec, schedule[look - 1]) for spec, look in zip(specs, frame["look"], strict=True)]
    units = frame["unit"].tolist() if "unit" in frame else [spec.unit for spec in specs]
    return [spec if spec.unit == unit else replace(spec, unit=unit) for spec, unit in zip(specs, units, strict=True)]


def rows_of(plan: Plan, frame: pd.DataFrame) -> list[Finding]:
    """Each row of a frame of findings as an object."""
    names = [name for name in COLUMNS if name in frame]
    columns = [
        [None if value is pd.NA or value != value else value for value in frame[name].tolist()] for name in names
    ]
    rows = zip(specs_of(plan, frame), zip(*columns, strict=True), strict=True)
    return [Finding(spec=spec, **dict(zip(names, values, strict=True))) for spec, values in rows]
