"""A leaderboard in sentences of Markdown. `ranks` is from `to_ranks`, and `pairs` from `compare_pairs`."""

import pandas as pd

from sapkit.analyses.leaderboard.board import fills_lost_runs, pair_spec
from sapkit.analyses.leaderboard.forecast import tasks_to_separate
from sapkit.plan import Plan
from sapkit.plan.leaderboard import Leaderboard
from sapkit.present import show
from sapkit.present.blocks import Prose, literal
from sapkit.words import terms
from sapkit.words.numbers import capital, count, exact, name, percent, points, series, verb, when
from sapkit.words.rules import leaderboard_rule
from sapkit.words.scale import Scale

_MOST_WINS = 4


def block_of(plan: Plan) -> Leaderboard:
    assert plan.leaderboard
    return plan.leaderboard


def scale_of(plan: Plan) -> Scale:
    return Scale.of(plan, block_of(plan).endpoint)


def ranked(ranks: pd.DataFrame) -> pd.DataFrame:
    return ranks[ranks["ranked"].astype(bool)]


def score_name(plan: Plan) -> str:
    """Plain text: what the arms are ranked on."""
    return terms.endpoint(plan, block_of(plan).endpoint)


def gap_text(plan: Plan, gap: float, *, in_sds: bool = False) -> str:
    """Plain text."""
    scale = scale_of(plan)
    if in_sds:
        return f"{exact(gap)} SD"
    if scale.ratio:
        return f"×{exact(gap)}"
    return points(gap) if scale.binary else terms.amount(plan, block_of(plan).endpoint, gap)


def rules(plan: Plan) -> Prose | None:
    """What this plan ranks, and how."""
    if not (board := plan.leaderboard):
        return None
    return Prose(literal(board.description or ""), leaderboard_rule(plan).sentence)


def answer(plan: Plan, ranks: pd.DataFrame) -> tuple[str, str]:
    """Who may be the best, as a title without its full stop, and the sentences under it."""
    if len(arms := ranked(ranks)) < 2:
        return "There is no ranking", _why_no_ranking(plan, ranks)
    first, leaders, others = arms.iloc[0], arms["arm"][arms["tier"] == 1], len(arms) - 1
    leader, beaten = terms.arms_named(plan, [first["arm"]]), len(arms) - first["rank_worst"]
    if len(leaders) == len(arms):
        title = f"No system is shown to be better than another on {name(score_name(plan))}"
    elif len(leaders) > 1:
        which = "Either of two" if len(leaders) == 2 else f"Any of {len(leaders):,}"
        title = f"{which} systems may be the best: {terms.arms_named(plan, leaders, 5)}"
    else:
        title = f"{leader} ranks first"
    rivals = "the other" if others == 1 else f"all {others:,} others"
    rivals = rivals if beaten == others else f"{beaten:,} of the {others:,} others"
    wins = f", and clearly beats {rivals}" if beaten else ", but clearly beats no other"
    shared = when((arms["place"] == 1).sum() > 1, "joint ")
    body = (
        f"On {name(score_name(plan))} over {count(first['tasks_counted'], 'task')}, {leader} has the {shared}best "
        f"score, {literal(scale_of(plan).level(first['score']))}{wins}. "
        + when(len(leaders) == 1 and beaten < others, "Each of the rest is beaten by another. ")
        + when(len(leaders) > 1, "The leaders are too close to rank, which does not show that they are equal.")
    )
    return title, body.rstrip()


def beside_a_verdict(plan: Plan, ranks: pd.DataFrame) -> Prose | None:
    """The answer as a paragraph, where a verdict has the box that opens the report."""
    if ranks.empty or not plan.confirmatory:
        return None
    title, body = answer(plan, ranks)
    return Prose(f"**The leaderboard.** {title}. {body}")


def _why_no_ranking(plan: Plan, ranks: pd.DataFrame) -> str:
    if len(ranks) == 1:
        return f"The results have only {terms.arms_named(plan, ranks['arm'])}."
    if ranks["tasks_counted"].iloc[0] == 0 and ranks["complete"].sum() > 1:
        return "No task has a value for every system. Lower `repetitions.tolerance`, or rank fewer."
    return (
        "Fewer than two systems have enough of the tasks. To rank them on those that they share, list these under "
        "`tasks`."
    )


def remarks(
    plan: Plan, ranks: pd.DataFrame, pairs: pd.DataFrame, most: int | None = None, lead: str | None = None
) -> Prose | None:
    """What a reader of the ranking would otherwise miss, the weightiest first."""
    if ranks.empty:
        return None
    said = [_too_few(plan, ranks), _unranked(plan, ranks), _fewer_tasks(plan, ranks), _held_back(plan, pairs)]
    said += [_lost(plan, ranks), _untested(plan, ranks, pairs), _out_of_order(plan, ranks, pairs)]
    return show.sentences(*list(filter(None, said))[:most], lead=lead)


def _out_of_order(plan: Plan, ranks: pd.DataFrame, pairs: pd.DataFrame) -> str:
    """Where a lower score has the safer rank, the table looks wrong until the wins are named."""
    wins = pairs[pairs["beats"].astype(bool)]
    if len(wins) > _MOST_WINS or ranked(ranks)["rank_worst"].is_monotonic_increasing:
        return ""
    won = wins.itertuples()
    named = [f"{name(terms.arm(plan, win.ahead))} over {name(terms.arm(plan, win.behind))}" for win in won]
    leads = verb(len(wins), "lead is", "leads are")
    return f"The only clear {leads} {series(named)}. A small, steady gap can be clear where a larger one is not."


def _too_few(plan: Plan, ranks: pd.DataFrame) -> str:
    arms, tasks = len(ranked(ranks)), ranks["tasks_counted"].iloc[0]
    if arms < 2 or tasks >= (fewest := tasks_to_separate(plan, arms)):
        return ""
    return (
        f"With {count(tasks, 'task')} no system could beat another, whatever the results. That takes {fewest} or more."
    )


def _unranked(plan: Plan, ranks: pd.DataFrame) -> str:
    short = ranks[~ranks["complete"].astype(bool)]
    if short.empty:
        return ""
    least, most = short["tasks_lacking"].agg(["min", "max"])
    return (
        f"{terms.arms_named(plan, short['arm'])} {verb(len(short), 'is', 'are')} not ranked, since "
        f"{verb(len(short), 'it lacks', 'they lack')} {least:,}{when(most > least, f' to {most:,}')} of the "
        f"{count(short['tasks'].iloc[0], 'task')}."
    )


def _fewer_tasks(plan: Plan, ranks: pd.DataFrame) -> str:
    tasks, counted, registered = ranks["tasks"].iloc[0], ranks["tasks_counted"].iloc[0], plan.pocket("all").task_count
    sentences = [
        when(
            registered and tasks < registered, f"The results have {tasks:,} of the {registered or 0:,} planned tasks."
        ),
        when(
            0 < counted < tasks,
            f"The scores leave out {tasks - counted:,} of the {tasks:,} tasks, on which a ranked system has no value.",
        ),
    ]
    return " ".join(filter(None, sentences))


def _held_back(plan: Plan, pairs: pd.DataFrame) -> str:
    held, sentences = pairs[pairs["held_back"].astype(bool)], []
    for long_tail, some in held.groupby("long_tail"):
        cause = "Rare, far values that the tasks may have missed" if long_tail else "Missing values or uneven repeats"
        sentences.append(
            f"{cause} keep {count(len(some), 'pair')} from being separated. The "
            f"{verb(some['ahead'].nunique(), 'one that is', 'ones that are')} ahead there: "
            f"{terms.arms_named(plan, some['ahead'])}."
        )
    return " ".join(sentences)


def _lost(plan: Plan, ranks: pd.DataFrame) -> str:
    if (losers := ranked(ranks).query("lost > 0")).empty:
        return ""
    worst, lost = losers.loc[losers["lost"].idxmax()], losers["lost"].sum()
    who, bad = terms.arms_named(plan, [worst["arm"]]), "failure" if pair_spec(plan).sign > 0 else "bad outcome"
    effect = when(fills_lost_runs(plan), f", which {verb(lost, f'counts as a {bad}', f'count as {bad}s')}")
    if len(losers) == 1:
        return f"{who} has no result for {lost:,} of its {count(worst['runs'], 'run')}{effect}."
    most = f"{who} lacks the most, {worst['lost']:,} of {worst['runs']:,}"
    return f"{len(losers):,} ranked systems have no result for {count(lost, 'run')} in all{effect}. {most}."


def _untested(plan: Plan, ranks: pd.DataFrame, pairs: pd.DataFrame) -> str:
    if (untested := pairs[pairs["p"].isna()]).empty or _too_few(plan, ranks):
        return ""
    first = terms.arms_named(plan, untested.iloc[0][["ahead", "behind"]])
    which = first if len(untested) == 1 else f"{len(untested):,} pairs, such as {first},"
    if plan.columns.benchmark:
        return f"{which} cannot be tested. That takes two tasks in every benchmark, and some variation within one."
    return f"{which} differ by the same amount on every task, so the t test is undefined and cannot separate them."


def separated(ranks: pd.DataFrame, pairs: pd.DataFrame) -> Prose | None:
    """How much of the order the tests settle."""
    if pairs.empty:
        return None
    arms = ranked(ranks)
    fixed = (arms["rank_best"] == arms["rank_worst"]).sum()
    return Prose(
        f"The tests separate {count(pairs['beats'].sum(), 'pair')} of {len(pairs):,}, and put the arms in "
        f"{count(arms['tier'].max(), 'tier')}. They fix the rank of {count(fixed, 'arm') if fixed else 'no arm'}."
    )


def frontier(plan: Plan, ranks: pd.DataFrame) -> Prose | None:
    """The arms on the frontier, and the cheapest that may be the best."""
    if ranks.empty or not (cost := block_of(plan).cost) or (priced := ranked(ranks).dropna(subset="cost")).empty:
        return None
    scale, leaders, blank = Scale.of(plan, cost), priced[priced["tier"] == 1], ranked(ranks).query("cost_blank > 0")
    on = terms.arms_named(plan, priced.query("frontier").sort_values("cost")["arm"], 8)
    sentences = [f"On the frontier, from the cheapest: {on}."]
    if len(leaders) > 1:
        cheapest = leaders.loc[leaders["cost"].idxmin()]
        price = f"{scale.level(cheapest['cost'])} {scale.units}".rstrip()
        who = terms.arms_named(plan, [cheapest["arm"]])
        sentences.append(f"Of the arms that may be the best, {who} is the cheapest, at {literal(price)} a run.")
    if len(blank):
        sentences.append(
            f"No cost was recorded for {count(blank['cost_blank'].sum(), 'run')} of "
            f"{terms.arms_named(plan, blank['arm'])}, so the mean is over the others."
        )
    return Prose(" ".join(sentences))


def disagreement(plan: Plan, ranks: pd.DataFrame) -> Prose | None:
    """Whether the other summaries of a continuous endpoint put the same arm first."""
    if len(arms := ranked(ranks).dropna(subset="mean_rank")) < 2:
        return None
    sign, leader = pair_spec(plan).sign, arms["arm"].iloc[0]
    merits = {
        "mean rank": -arms["mean_rank"],
        "median": sign * arms["median"],
        "interquartile mean": sign * arms["iqm"],
    }
    others = [
        f"the {summary} puts {terms.arms_named(plan, [arms.loc[merit.idxmax(), 'arm']])} first"
        for summary, merit in merits.items()
        if merit.max() > merit.iloc[0]
    ]
    who = terms.arms_named(plan, [leader])
    if not others:
        return Prose(f"No arm is ahead of {who} by any of the three.")
    return Prose(f"{capital(series(others))}, though {who} has the best score.")


def forecast(plan: Plan, sizes: pd.DataFrame) -> Prose | None:
    """What `size_leaderboard` assumed, and the smallest of its gaps that the planned tasks separate."""
    if sizes.empty:
        return None
    first, planned = sizes.iloc[0], plan.pocket("all").task_count
    scale = scale_of(plan)
    sd = f"{first['sd']:.2g} in logarithms" if scale.ratio else literal(scale.size(first["sd"]))
    assumed = {
        "plan": f"The plan gives {sd} as the SD across tasks of the difference between two systems.",
        "results": f"The difference between neighbours in this ranking has a median SD of {sd} across tasks.",
        "independent": "These counts suppose single runs of unrelated systems that succeed half the time, and "
        "most studies need fewer. Give `leaderboard.sd` for a closer count.",
        "unknown": "The gaps are in SDs of the difference between two systems across tasks. Give `leaderboard.sd` "
        "to have them in the score's units.",
    }[first["sd_from"]]
    assumed += when(first["design_effect"] > 1.001, " The benchmarks are taken to keep their present proportions.")
    if not planned or sizes["arms"].nunique() > 1:
        return Prose(assumed)
    within = sizes[sizes["tasks"] <= planned]
    gap = within["gap"].min() if len(within) else sizes["gap"].max()
    return Prose(
        f"{assumed} The {count(planned, 'planned task')} {verb(planned, 'is', 'are')} "
        f"{'enough' if len(within) else 'too few'} for a gap of "
        f"{literal(gap_text(plan, gap, in_sds=first['sd_from'] == 'unknown'))}."
    )


def to_settle(plan: Plan, ranks: pd.DataFrame, sizes: pd.DataFrame) -> Prose | None:
    """Where several arms may be the best: the next size up, from `size_leaderboard`."""
    if ranks.empty or (ranks["tier"] == 1).sum() < 2:
        return None
    if (larger := sizes[(sizes["tasks"] > ranks["tasks_counted"].iloc[0]) & (sizes["sd_from"] != "unknown")]).empty:
        return None
    row = larger.loc[larger["gap"].idxmax()]
    return Prose(
        f"**For a sharper ranking:** about {count(row['tasks'], 'task')} would separate two systems whose true "
        f"{name(score_name(plan))} differs by {literal(gap_text(plan, row['gap']))}, with a chance of "
        f"{percent(row['power'])}. Half the gap takes about four times as many."
    )
