"""The clusters or benchmarks of a simulated study's tasks."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from sapkit.plan import Plan


def with_some_groups(plan: Plan, tasks: int | None) -> Plan:
    """For a dry run: a plan that does not say which levels, clusters or benchmarks it will have gets a few."""
    columns, named = plan.columns, [level for spec in plan.findings for level in spec.levels]
    if columns.factor and not plan.levels:
        return plan.unchecked_copy(levels=tuple(dict.fromkeys(named)) or ("level 1", "level 2"))
    if columns.cluster and not plan.clusters:
        return plan.unchecked_copy(clusters=min(12, tasks or 12))
    return plan


def assign(plan: Plan, selected: Sequence[tuple[str, ...]]) -> pd.Categorical | None:
    """Each task's group, given the groups that its pocket selects, if any.

    In a study of another size benchmarks keep their proportions, and clusters keep their sizes.
    """
    if not plan.columns.group:
        return None
    sizes = _sizes(plan, len(selected))
    taken = {name for names in selected for name in names}
    labels = np.empty(len(selected), dtype=object)
    for names in dict.fromkeys(selected):
        tasks = np.flatnonzero([each == names for each in selected])
        among = names or [name for name in sizes if name not in taken] or list(sizes)
        ends = np.cumsum([sizes.get(name, 1) for name in among])
        labels[tasks] = np.array(among)[np.searchsorted(ends / ends[-1], (np.arange(len(tasks)) + 0.5) / len(tasks))]
    return pd.Categorical(labels)


def _sizes(plan: Plan, tasks: int) -> Mapping[str, float]:
    if plan.columns.benchmark:
        return plan.benchmarks or {"benchmark 1": 1, "benchmark 2": 2}
    assert plan.clusters is not None
    sizes = np.ones(plan.clusters) if isinstance(plan.clusters, int) else np.array(plan.clusters)
    planned = plan.pocket("all").task_count or (plan.power and plan.power.tasks)
    planned = planned or (tasks if isinstance(plan.clusters, int) else sum(plan.clusters))
    sizes = np.resize(sizes, max(1, round(len(sizes) * tasks / planned)))
    return {f"cluster {index + 1}": size for index, size in enumerate(sizes)}
