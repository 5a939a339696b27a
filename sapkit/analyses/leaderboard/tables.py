"""A leaderboard's tables. Each keeps its unrounded frame as `.data`, and is None when it would have no rows."""

import pandas as pd

from sapkit.analyses.leaderboard.board import LOSSES, fills_lost_runs
from sapkit.analyses.leaderboard.words import block_of, gap_text, ranked, scale_of, score_name
from sapkit.plan import Plan
from sapkit.present.blocks import Markdown, Table, literal
from sapkit.words import terms
from sapkit.words.numbers import ABSENT, capital, count, level, name, number, percent, when
from sapkit.words.scale import Scale

LEADING = 20
"""The arms that a table shows when it is not the ranking itself."""

_ARMS_ACROSS, _MOST_LOSERS = 7, 10
_ALL_TASKS, _SOME_TASKS = 60, 25


def part(shown: int, of: int, what: str = "The first {} of {}") -> str:
    """For a caption: how much is shown, unless it is everything."""
    return when(shown < of, f" {what.format(f'{shown:,}', f'{of:,}')}.")


def heading(plan: Plan, endpoint: str) -> str:
    """An endpoint with its units, unless its values carry them."""
    units, label = Scale.of(plan, endpoint).units, terms.endpoint(plan, endpoint)
    return capital(label) + when(units and units.casefold() not in label.casefold(), f" ({units})")


def ranking(plan: Plan, ranks: pd.DataFrame, most: int | None = None, label: str = "tbl-ranking") -> Table | None:
    """Each arm's score, rank interval and tier; or, for the first page, the first `most` without tiers."""
    if ranks.empty:
        return None
    scale, cost, shown, rows = scale_of(plan), block_of(plan).cost, ranks.iloc[:most], []
    any_lost, priced = bool(shown["lost"].any()), cost and Scale.of(plan, cost)
    for arm in shown.to_dict("records"):
        score, best, worst = arm["score"], arm["rank_best"], arm["rank_worst"]
        limits = " to ".join(scale.level(arm[limit], score) for limit in ("ci_low", "ci_high"))
        text, leads = scale.level(score), arm["ranked"] and arm["tier"] == 1
        cells = [
            ("Place", str(arm["place"]) if arm["ranked"] else ABSENT),
            ("System", terms.arm(plan, arm["arm"])),
            (heading(plan, block_of(plan).endpoint), Markdown(f"**{literal(text)}**") if leads else text),
            (f"{level(plan.alpha)} interval", limits if pd.notna(arm["ci_low"]) else ABSENT),
            ("Possible ranks", f"{best}{when(worst > best, f' to {worst}')}" if arm["ranked"] else "not ranked"),
        ]
        cells += [("Tier", str(arm["tier"]) if arm["ranked"] else ABSENT)] * (most is None)
        cells += [(heading(plan, cost), priced.level(arm["cost"]))] if cost and priced else []
        rows.append(cells + [("No result", f"{arm['lost']:,}")] * any_lost)
    frame = pd.DataFrame([[cell for _, cell in row] for row in rows], columns=[title for title, _ in rows[0]])
    better, tasks = plan.endpoints[block_of(plan).endpoint].better, ranks["tasks_counted"].iloc[0]
    caption = f"The ranking by {name(score_name(plan))} over {count(tasks, 'task')}; {better} is better."
    note = (
        f"Bold marks those that no other clearly beats. The possible ranks all hold together, with {level(plan.alpha)} "
        "confidence. They come from comparing task by task, and not from the intervals."
        + (f" For {name(terms.endpoint(plan, cost))} the figure is the mean for a run." if cost else "")
        + when(any_lost, " The last column counts runs.")
    )
    return Table(frame, caption + part(len(shown), len(ranks)), label, note, data=ranks)


def lost_runs(plan: Plan, ranks: pd.DataFrame) -> Table | None:
    """The arms that lost runs, by cause, from the one that lost the most."""
    if (losers := ranks[ranks["lost"] > 0].sort_values("lost", ascending=False, kind="stable")).empty:
        return None
    headings = dict(zip(LOSSES, ["No row", "Excluded or blank", "Failed, and run again"], strict=True))
    columns = {"runs": "Runs owed", "lost": "Lost"} | {key: text for key, text in headings.items() if losers[key].any()}
    shown = losers.iloc[:_MOST_LOSERS]
    frame = shown[list(columns)].rename(columns=columns).assign(**{"Tasks lacking": shown["tasks_lacking"]})
    frame.insert(0, "Arm", [terms.arm(plan, arm) for arm in shown["arm"]])
    some = part(len(shown), len(losers), "The {} arms that lost the most, of {} that lost any")
    return Table(frame, f"Lost runs.{some}", "tbl-ranking-lost", data=losers)


def wide(task_scores: pd.DataFrame, ranks: pd.DataFrame) -> pd.DataFrame:
    """`to_task_scores` with a row for each task, and a column for each arm in the order of the ranking."""
    return task_scores.pivot(index="task", columns="arm", values="value").reindex(columns=ranks["arm"])


def by_task(plan: Plan, task_scores: pd.DataFrame, ranks: pd.DataFrame) -> Table | None:
    """Tasks down and arms across. `.data` has them all, and a page shows the first arms where they differ most."""
    if (arms := ranked(ranks)["arm"]).empty:
        return None
    whole = wide(task_scores, ranks)
    shown, scale = whole[arms.iloc[:_ARMS_ACROSS]], scale_of(plan)
    if len(shown) > _ALL_TASKS:
        shown = shown.loc[shown.std(axis=1).sort_values(ascending=False, kind="stable").index[:_SOME_TASKS]]
    frame = shown.map(lambda value: percent(value) if scale.binary else scale.level(value))
    frame = frame.set_axis([terms.arm(plan, arm) for arm in shown], axis=1).rename_axis(index="Task")
    caption = f"{name(capital(score_name(plan)))} on each task{when(fills_lost_runs(plan), ', lost runs included')}."
    caption += part(shown.shape[1], whole.shape[1])
    caption += part(len(shown), len(whole), "The {} of {} tasks on which they differ most")
    note = when(shown.size < whole.size, "The report folder has the whole table, as `tables/leaderboard-tasks.csv`.")
    return Table(frame, caption, "tbl-ranking-tasks", note, data=whole)


def by_part(plan: Plan, part_scores: pd.DataFrame, most: int | None = LEADING) -> Table | None:
    """From `to_part_scores`: arms down, and levels or benchmarks across."""
    if part_scores.empty:
        return None
    whole = part_scores.pivot(index="arm", columns="part", values="score")
    whole = whole.loc[part_scores["arm"].unique(), part_scores["part"].unique()]
    shown = whole.iloc[:most, : most and _ARMS_ACROSS]
    frame = shown.map(scale_of(plan).level).rename(index=lambda arm: terms.arm(plan, arm)).rename_axis(index="Arm")
    noun = "benchmark" if plan.columns.benchmark else "level"
    where = "on each benchmark" if plan.columns.benchmark else f"for each {name(plan.columns.factor)}"
    caption = f"{name(capital(score_name(plan)))} {where}.{part(len(shown), len(whole))}"
    caption += part(shown.shape[1], whole.shape[1], f"The first {{}} of {{}} {noun}s")
    return Table(frame, caption, "tbl-ranking-parts", data=whole)


def _by_task(plan: Plan) -> str:
    return when(plan.columns.benchmark, " Only the score weighs benchmarks equally; the other figures weigh tasks so.")


def summaries(plan: Plan, ranks: pd.DataFrame, most: int | None = LEADING) -> Table | None:
    """For a continuous endpoint: the score beside the median, the interquartile mean and the mean rank."""
    if (arms := ranked(ranks).dropna(subset="mean_rank")).empty:
        return None
    scale = scale_of(plan)
    rows = [
        {"Arm": terms.arm(plan, arm["arm"]), "Score": scale.level(arm["score"]), "Median": scale.level(arm["median"])}
        | {"Interquartile mean": scale.level(arm["iqm"]), "Mean rank": number(arm["mean_rank"], 2)}
        for arm in arms.iloc[:most].to_dict("records")
    ]
    caption = f"Four summaries of {name(score_name(plan))}.{_by_task(plan)}{part(len(rows), len(arms))}"
    return Table(rows, caption, "tbl-ranking-summaries", data=arms[["arm", "score", "median", "iqm", "mean_rank"]])


def pass_rates(plan: Plan, ranks: pd.DataFrame, most: int | None = LEADING) -> Table | None:
    """For repeated binary runs: pass@k and pass^k at 2, 3, 5 or the most repeats that some arm has on every task."""
    arms = ranked(ranks)
    if (largest := max(map(len, arms["pass_at"]), default=0)) < 2:
        return None
    tried, rows = sorted({2, 5 if largest > 5 else 3 if largest > 3 else 2, largest}), []
    for arm in arms.iloc[:most].to_dict("records"):
        row = {"Arm": terms.arm(plan, arm["arm"]), "One run": percent(arm["pass_at"][0], 1)}
        for mark, rates in (("@", arm["pass_at"]), ("^", arm["pass_all"])):
            row |= {f"pass{mark}{k}": percent(rates[k - 1], 1) if k <= len(rates) else ABSENT for k in tried}
        rows.append(row)
    caption = f"The chance of {name(score_name(plan))} in at least one of k runs of a task, and in all k."
    caption += _by_task(plan) + part(len(rows), len(arms))
    return Table(rows, caption, "tbl-ranking-repeats", data=arms[["arm", "pass_at", "pass_all"]])


def forecast(plan: Plan, sizes: pd.DataFrame, label: str = "tbl-ranking-sizes") -> Table | None:
    """From `size_leaderboard`: a row for each gap, and a column for each number of arms."""
    if sizes.empty:
        return None
    rows: dict[float, dict[str, object]] = {}
    for size in sizes.to_dict("records"):
        gap = gap_text(plan, size["gap"], in_sds=size["sd_from"] == "unknown")
        rows.setdefault(size["gap"], {"True gap": gap})[f"Tasks, with {size['arms']:,} systems"] = size["tasks"]
    caption = f"The tasks that separate two given systems, with a chance of {percent(sizes['power'].iloc[0])}."
    return Table(rows.values(), caption, label, data=sizes)
