"""The figures of a comparison. Each puts a frame into the reader's names and units, and hands it to `sapkit.plot`."""

import pandas as pd

from sapkit import plot
from sapkit.analyses.experiment.arm_tables import in_pocket
from sapkit.analyses.experiment.arms import first_pocket
from sapkit.analyses.experiment.finding import KEY, rows_of
from sapkit.analyses.experiment.ordering import by_weight, deciding, weightiest
from sapkit.plan import FindingSpec, Plan
from sapkit.present import show
from sapkit.present.blocks import Figure
from sapkit.words import terms
from sapkit.words.numbers import level, name, when
from sapkit.words.scale import Scale

_MOST_TASKS = 24
_MOST_PANELS = 3
_MOST_DOTS = 2_000
_MOST_LETTERS = 560
"""Of all the rows' labels, which wrap; more would make a figure taller than a page."""


def _axis(plan: Plan, spec: FindingSpec, favoured: str) -> str:
    scale = Scale.of(plan, spec.endpoint)
    units = "ratio" if spec.ratio else scale.difference_units or scale.currency
    better = "right" if spec.sign > 0 else "left"
    what = terms.endpoint(plan, spec.endpoint) + when(units, f" ({units})")
    return f"{what}; further {better} favours {favoured}"


def for_forest(plan: Plan, findings: pd.DataFrame) -> pd.DataFrame:
    """Findings with what `plot.forest` can also show: labels, axes, margins, and rates in points."""
    specs = [finding.spec for finding in rows_of(plan, findings)]
    factor = [Scale.of(plan, spec.endpoint).factor for spec in specs]
    margins = [terms.margin_limits(spec) for spec in specs]
    treatments = {terms.arm(plan, spec.treatment) for spec in specs}
    favoured = treatments.pop() if len(treatments) == 1 else "the first"
    frame = findings.assign(
        label=[terms.finding_name(plan, spec, with_endpoint=False) for spec in specs],
        panel=[_axis(plan, spec, favoured) for spec in specs],
        margin_low=pd.array([low for low, _ in margins], float),
        margin_high=pd.array([high for _, high in margins], float),
    )
    scaled = ["estimate", "ci_low", "ci_high", "margin_low", "margin_high"]
    return frame.assign(**{column: frame[column] * factor for column in scaled})


def marks(findings: pd.DataFrame) -> str:
    """The key to a forest plot."""
    shown = set(findings.loc[findings["significant"].astype(bool), "leans"])
    keys = {
        "A filled blue dot is a clear gain.": "better" in shown,
        "An orange square is a clear loss.": "worse" in shown,
        "A green diamond is equivalent.": "equivalent" in shown,
        "A hollow dot could be chance.": (
            (findings["status"] == "tested") & ~findings["significant"].astype(bool)
        ).any(),
        "A cross is not tested.": (findings["status"] != "tested").any(),
        "A dashed line is a margin.": findings[["margin_low", "margin_high"]].notna().any(axis=None),
    }
    return " ".join(text for text, applies in keys.items() if applies)


def _fitting(plan: Plan, findings: pd.DataFrame, most: int) -> pd.DataFrame:
    """For `plot.forest`, as many of the weightiest findings as a page can hold."""
    frame = for_forest(plan, weightiest(findings.dropna(subset="estimate"), most))
    room = _MOST_LETTERS * most / 12
    if frame["label"].str.len().clip(lower=30).sum() > room or frame["panel"].nunique() > most // 3:
        frame = by_weight(frame)
        frame = frame[
            (frame["label"].str.len().clip(lower=30).cumsum() <= room) & (frame["panel"].factorize()[0] < most // 3)
        ]
    return frame


def forest(plan: Plan, findings: pd.DataFrame, units: pd.DataFrame | None, label: str, most: int = 24) -> Figure | None:
    """Estimates and intervals; given `units`, over the differences that they come from."""
    if findings["estimate"].isna().all() or (frame := _fitting(plan, findings, most)).empty:
        return None
    if units is not None:
        units = units.merge(frame[KEY]).dropna(subset="difference")
        units = (
            units[
                [
                    not plan.finding_by_key[key].binary or plan.counted_unit != "pair"
                    for key in units[KEY].itertuples(index=False)
                ]
            ]
            if len(units)
            else units
        )
        factor = units["endpoint"].map(lambda key: Scale.of(plan, key).factor).astype(float)
        units = units.assign(difference=units["difference"] * factor)
        units = units if 0 < len(units) <= _MOST_DOTS else None
    which = (
        f"The {len(frame)} differences that count most, of {len(findings):,}, each"
        if len(frame) < len(findings)
        else "Each difference,"
    )
    levels = " or ".join(map(level, frame["level"].unique()))
    dots = when(units is not None, f" Each grey dot is one {terms.row_noun(plan.finding_of(frame.iloc[0]))}.")
    return show.figure(plot.forest(frame, units), f"{which} with its {levels} interval. {marks(frame)}{dots}", label)


def what_decided(plan: Plan, findings: pd.DataFrame, tasks: pd.DataFrame) -> Figure | None:
    """The first figure: every task by name, where one comparison on a few tasks decides; or else the differences."""
    if plan.leaderboard and not plan.confirmatory:  # the ranking has the first figure
        return None
    chosen = deciding(findings)
    tasks = tasks.merge(chosen[KEY]) if len(tasks) else tasks
    one_question = len(chosen[["comparison", "pocket"]].drop_duplicates()) == 1 and len(chosen) <= _MOST_PANELS
    lines = (tasks["task"].drop_duplicates().astype(str).str.len() // 30 + 1).sum()
    if not (one_question and 1 < lines <= _MOST_TASKS):
        return forest(plan, chosen, None, "fig-answer", most=12)
    first = chosen[chosen["endpoint"].isin(tasks["endpoint"])].iloc[0]
    order = tasks[tasks["endpoint"] == first["endpoint"]].set_index("task")["gain"]
    specs = {spec.endpoint: spec for spec in (finding.spec for finding in rows_of(plan, chosen))}
    factor = tasks["endpoint"].map(lambda key: Scale.of(plan, key).factor)
    frame = tasks.assign(
        treatment=tasks["treatment"] * factor,
        comparator=tasks["comparator"] * factor,
        panel=tasks["endpoint"].map(lambda key: terms.task_value(plan, specs[key])),
        place=tasks["endpoint"].map(list(specs).index),
        order=-tasks["task"].map(order).astype(float),
    ).sort_values(["place", "order"], kind="stable")
    arms = terms.arm(plan, first["treatment"]), terms.arm(plan, first["comparator"])
    caption = f"Each task, with the largest gain on {name(terms.endpoint(plan, first['endpoint']))} at the top."
    caption += when(frame["difference"].isna().any(), " A lone mark means that the other has no value there.")
    return show.figure(plot.by_task(frame, arms), caption, "fig-answer")


def _scaled(plan: Plan, arms: pd.DataFrame) -> pd.DataFrame:
    factor = arms["endpoint"].map(lambda key: Scale.of(plan, key).factor)
    scaled = {column: arms[column] * factor for column in ("mean", "ci_low", "ci_high")}
    return arms.assign(label=arms["arm"].map(lambda key: terms.arm(plan, key)), **scaled).dropna(subset="mean")


def arms(plan: Plan, summaries: pd.DataFrame, label: str) -> Figure | None:
    """Each arm's mean and interval on the first endpoints, from `to_arms`. Many arms are cut to the best."""
    if summaries.empty or (frame := _scaled(plan, first_pocket(summaries))).empty:
        return None
    keys = [
        key
        for key in dict.fromkeys([*(spec.endpoint for spec in plan.decisive), *plan.endpoints])
        if key in set(frame["endpoint"])
    ]
    keys = keys[: _MOST_PANELS if frame["arm"].nunique() <= 8 else 1]
    parts = [
        frame[frame["endpoint"] == key].sort_values(
            "mean", ascending=plan.endpoints[key].better == "lower", kind="stable"
        )
        for key in keys
    ]
    shown = pd.concat(part[(part["label"].str.len() // 30 + 1).cumsum() <= 30 // len(keys)] for part in parts)
    shown["panel"] = shown["endpoint"].map(lambda key: terms.with_units(plan, key))
    which = f"The best {shown['arm'].nunique()} means, each" if len(shown) < sum(map(len, parts)) else "Each mean"
    which = "The mean" if len(shown) == 1 else which
    interval = f" with its {level(plan.alpha)} interval" if shown["ci_low"].notna().any() else " as a dot"
    caption = f"{which}{interval}{in_pocket(plan, frame)}."
    caption += when(plan.references.keys() & keys, " A judge's scores are not corrected here.")
    return show.figure(plot.arms(shown), caption, label)


def arms_compared(plan: Plan, summaries: pd.DataFrame) -> Figure | None:
    """Success against cost, or else the means. A leaderboard's chapter has drawn these, and one arm needs neither."""
    if plan.leaderboard or summaries["arm"].nunique() < 2:
        return None
    return cost_against_success(plan, summaries) or arms(plan, summaries, "fig-arms")


def cost_against_success(plan: Plan, summaries: pd.DataFrame) -> Figure | None:
    """Drawn when the plan has a binary endpoint, and a continuous one on which lower is better."""
    success = next(iter(plan.endpoints_of("binary")), None)
    cost = next((key for key in plan.endpoints_of("continuous") if plan.endpoints[key].better == "lower"), None)
    if summaries.empty or success is None or cost is None:
        return None
    frame = _scaled(plan, first_pocket(summaries))
    sides = [
        frame[frame["endpoint"] == key].rename(
            columns={"mean": side, "ci_low": f"{side}_low", "ci_high": f"{side}_high"}
        )
        for key, side in ((success, "success"), (cost, "cost"))
    ]
    points = sides[0].merge(sides[1][["arm", "cost", "cost_low", "cost_high"]])
    if not 1 < len(points) <= 10:
        return None
    axes = plot.cost_against_success(
        points.assign(arm=points["label"]),
        titles=(f"Mean {terms.with_units(plan, cost)}", terms.with_units(plan, success)),
    )
    given = plan.endpoints[cost].given
    caption = (
        f"Each arm's {name(terms.endpoint(plan, success))} against its {name(terms.endpoint(plan, cost))}"
        f"{f' in {terms.runs_where(plan, given)}' if given else ''}{in_pocket(plan, frame)}"
    )
    intervals = f", with {level(plan.alpha)} intervals. They describe single arms, so their overlap is not a test"
    caption += when(frame["ci_low"].notna().any(), intervals) + "."
    return show.figure(axes, caption, "fig-cost-success")
