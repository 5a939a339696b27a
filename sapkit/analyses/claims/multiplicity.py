"""Every comparison made on one test set, corrected together whatever families the plan put them in."""

import numpy as np
import pandas as pd

from sapkit.analyses.experiment.finding import KEY, specs_of
from sapkit.analyses.frames import tidy
from sapkit.plan import FindingSpec, PlanLike, as_plan
from sapkit.stats.corrections import adjust, significant

MOST_UNPOOLED = 3
"""More comparisons than this on one test set must share a correction."""

_COLUMNS = dict.fromkeys(KEY, "str") | dict.fromkeys(["alpha", "p", "holm", "bonferroni"], "float")
_COLUMNS |= dict.fromkeys(["significant", "trend", "repeat", "split"], "bool")


def correct_together(plan: PlanLike, findings: pd.DataFrame) -> pd.DataFrame:
    """Correct all the comparisons on each test set, which is one endpoint in one pocket, as if they were one family.

    Parameters
    ----------
    plan : The plan.
    findings : From `sapkit.correct`. Without them the rows still show how the plan splits its test sets.

    Returns
    -------
    One row for each finding that is not descriptive, with its four names, its `alpha` and its `p` (under looks,
    the repeated p), and:

    - `holm`, `bonferroni`: its p, adjusted over the test set.
    - `significant`: under Holm's correction.
    - `trend`: significant alone, but not under it.
    - `repeat`: an earlier row is the same test in another family, and the two count once.
    - `split`: the test set has more than three comparisons, and no one correction covers them.

    Examples
    --------
    >>> import sapkit
    >>> study = sapkit.open_study(sapkit.example("paper-claims"))
    >>> together = sapkit.correct_together(study.plan, study.findings)
    >>> together.query("trend")["comparison"].tolist()
    ['shifts']
    """
    plan, rows = as_plan(plan), []
    read = findings["p_repeated"].fillna(findings["p"])
    p_of = {spec.key: p for spec, p in zip(specs_of(plan, findings), read, strict=True)}
    test_sets: dict[tuple[str, str], list[FindingSpec]] = {}
    for spec in plan.findings:
        if spec.role != "descriptive":
            test_sets.setdefault((spec.endpoint, spec.pocket), []).append(spec)
    for specs in test_sets.values():
        first = {_test(spec): spec for spec in reversed(specs)}
        p = np.array([p_of.get(spec.key) for spec in first.values()], dtype=float)
        adjusted = dict(zip(first, zip(p, adjust(p, "holm"), adjust(p, "bonferroni"), strict=True), strict=True))
        uncovered = len({spec.family for spec in specs}) > 1 or specs[0].correction == "none"
        for spec in specs:
            (alone, holm, bonferroni), alpha = adjusted[_test(spec)], first[_test(spec)].alpha
            rows.append(
                dict(zip(KEY, spec.key, strict=True))
                | {"alpha": alpha, "p": alone, "holm": holm, "bonferroni": bonferroni}
                | {
                    "significant": significant(holm, alpha),
                    "trend": significant(alone, alpha) > significant(holm, alpha),
                }
                | {"repeat": first[_test(spec)] is not spec, "split": uncovered and len(first) > MOST_UNPOOLED}
            )
    return tidy(rows, _COLUMNS)


def _test(spec: FindingSpec) -> object:
    """What two findings of a test set share when they are one test listed in two families."""
    return frozenset((spec.treatment, spec.comparator)), spec.paired, spec.equivalence
