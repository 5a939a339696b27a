"""What repeated runs of each task show."""

from sapkit.present.arms import in_pocket, primary_summaries
from sapkit.present.blocks import Table
from sapkit.present.wording import names, percent
from sapkit.study import Study


def pass_k(study: Study) -> Table | None:
    """pass@k and pass^k."""
    summaries = [own for own in primary_summaries(study) if len(own.pass_at) > 1]
    if not summaries:
        return None
    most = min(len(own.pass_at) for own in summaries)
    ks = range(1, most + 1) if most <= 5 else sorted({1, 2, 3, 5, most})
    several = len({own.endpoint for own in summaries}) > 1
    rows = [
        ({"Endpoint": own.endpoint} if several else {})
        | {"Measure": title, "Arm": own.arm}
        | {f"k = {k}": f"{getattr(own, field)[k - 1]:.3f}" for k in ks}
        for title, field in (("pass@k", "pass_at"), ("pass^k", "pass_all"))
        for own in summaries
    ]
    caption = f"pass\\@k and pass\\^k of {names(own.endpoint for own in summaries)}{in_pocket(summaries[0].pocket)}."
    return Table(rows, caption, "tbl-pass-k")


def variance(study: Study) -> Table | None:
    """The shares of variance due to tasks and to seeds."""
    rows: dict[str, dict[str, str]] = {}
    summaries = primary_summaries(study)
    varied = {own.endpoint for own in summaries if own.task_share is not None}
    for own in summaries:
        if own.endpoint in varied:
            row = rows.setdefault(own.arm, {"Arm": own.arm})
            if len(row) < 7:
                row |= {
                    f"{own.endpoint}: {part}": percent(share)
                    for part, share in (
                        ("tasks", own.task_share),
                        ("seeds", own.task_share if own.task_share is None else 1 - own.task_share),
                    )
                }
    if not rows:
        return None
    note = "From a one-way analysis of variance within each arm. A dash means that nothing varied."
    return Table(
        rows.values(),
        "The share of the variance between runs that is due to tasks, and to seeds.",
        "tbl-variance",
        note,
    )
