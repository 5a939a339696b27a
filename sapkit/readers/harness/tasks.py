"""Which runs are of one task. An id that names different items in two logs is never paired."""

from collections.abc import Sequence

from sapkit.errors import InputError
from sapkit.readers.harness.arms import grouped, planned_arm, planned_level
from sapkit.readers.harness.logs import Log, Run
from sapkit.readers.request import Request


def name_tasks(logs: Sequence[Log], request: Request) -> tuple[list[str], list[str]]:
    """Rename tasks where their ids would mislead, and refuse those that changed. Returns notes and alerts."""
    notes = []
    for group in grouped(logs, lambda log: log.benchmark):
        if _is_shuffled(group):
            notes.append("The logs number the same items differently, so tasks are paired and named by their content.")
            for run in (run for log in group for run in log.runs):
                run.task = f"#{run.content[:12]}"
        elif _variants_select_items(group):
            for log in group:
                log.benchmark += f"({log.variant})" * bool(log.variant)
    apart = not {"benchmark", "task_args"}.isdisjoint(request.columns_for("task"))
    if not apart and _ids_collide(logs, request):
        for log in logs:
            for run in log.runs:
                run.task = f"{log.benchmark}/{run.task}"
    groups = grouped(logs, lambda log: apart and log.benchmark)
    return notes, [alert for group in groups for alert in _check_content(group)]


def _is_shuffled(logs: Sequence[Log]) -> bool:
    """Whether an item has one id here and another there, and its content is enough to tell it from the others."""
    pairs: set[tuple[str, str]] = set()
    for log in logs if len(logs) > 1 else ():
        found = {(run.task, run.content) for run in log.runs}
        if not len(found) == len(dict(found)) == len({content for _, content in found if content}):
            return False
        pairs |= found
    return len({content for _, content in pairs}) < len(pairs) > len(dict(pairs))


def _variants_select_items(logs: Sequence[Log]) -> bool:
    """Whether one system met other items under other arguments, as with a benchmark's subjects."""
    for group in grouped(logs, lambda log: log.system):
        answers: dict[str, tuple[str, str]] = {}
        shared = changed = 0
        for log in group if len({log.variant for log in group}) > 1 else ():
            for run in log.runs:
                variant, answer = answers.setdefault(run.task, (log.variant, run.answer))
                shared += variant != log.variant
                changed += variant != log.variant and answer != run.answer
        if answers and (not shared or 2 * changed > shared):
            return True
    return False


def _ids_collide(logs: Sequence[Log], request: Request) -> bool:
    """Whether an arm has one id in two benchmarks."""
    benchmarks: dict[tuple[object, str], str] = {}
    for log in logs:
        arm = planned_arm(log, request), planned_level(log, request)
        if any(benchmarks.setdefault((arm, run.task), log.benchmark) != log.benchmark for run in log.runs):
            return True
    return False


def _check_content(logs: Sequence[Log]) -> list[str]:
    """A task's text may differ only with the benchmark's name or arguments, which are then what is being compared."""
    first: dict[str, tuple[Log, Run]] = {}
    reworded: dict[str, None] = {}
    for log in logs:
        for run in (run for run in log.runs if run.content):
            other_log, other = first.setdefault(f"{log.harness} {run.task}", (log, run))
            if other.content == run.content:
                continue
            same_variant = (other_log.benchmark, other_log.variant) == (log.benchmark, log.variant)
            if same_variant or not run.answer or other.answer != run.answer:
                raise InputError(
                    f"{log.path}: the task {run.task!r} is not the same item as in {other_log.path}, so the runs "
                    "cannot be paired. Run both on one version of the tasks. If the change is what you are testing, "
                    "make a table of each with `sapkit import`, and analyse those."
                )
            reworded[run.task] = None
    alert = (
        f"Some tasks are paired by id, though their prompts differ "
        f"with the benchmark's arguments ({len(reworded):,} in all)."
    )
    return [alert] if reworded else []
