"""The Summary's overview of a plan, and its picture of cost against success."""

import pandas as pd
import seaborn as sns

from sapkit.present import terms
from sapkit.present.arms import in_pocket, primary_summaries
from sapkit.present.blocks import Figure, Markdown, Table, literal
from sapkit.present.forest import plain_ticks
from sapkit.present.rules import decisive_rules
from sapkit.present.style import GREY, PALETTE, canvas, label
from sapkit.present.topics import needs
from sapkit.present.wording import capital, count, level, name, names, series, when
from sapkit.study import Study

_MARKERS = "osD^vP"


@needs("experiment")
def plan_at_a_glance(study: Study) -> Table:
    plan = study.plan
    specs = plan.decisive or plan.findings
    pockets = list(dict.fromkeys(spec.pocket for spec in specs))
    contrasts = dict.fromkeys(f"{name(spec.treatment)} against {name(spec.comparator)}" for spec in specs)
    endpoints = [
        f"{name(own)} ({plan.endpoints[own].better} is better): {literal(terms.definition(plan, own))}"
        for own in dict.fromkeys(spec.endpoint for spec in specs)
    ]
    rows = {
        "Compares": series(contrasts, most=4),
        "Measures": "; ".join(endpoints),
        "Claim is about": literal("; ".join(terms.population(study, pocket) for pocket in pockets)),
        "Size of each arm": literal("; ".join(terms.size(study, pocket) for pocket in pockets)),
    } | {title: sentence for _, title, sentence in decisive_rules(study)}
    if others := [own for own, family in plan.families.items() if family.role != specs[0].role]:
        rows["Also reported"] = f"{names(others)}, without a say in the verdict"
    table = [{"Item": key, "The plan": Markdown(capital(text).rstrip(".") + ".")} for key, text in rows.items()]
    return Table(table, "The plan at a glance.", "tbl-glance")


def cost_against_success(study: Study) -> Figure | None:
    """Drawn when the plan has a binary endpoint and a continuous one on which lower is better."""
    plan, summaries = study.plan, primary_summaries(study)
    success = next(iter(plan.endpoints_of("binary")), None)
    cost = next((own for own in plan.endpoints_of("continuous") if plan.endpoints[own].better == "lower"), None)
    rates, costs = (
        {s.arm: s for s in summaries if s.endpoint == own and s.mean is not None} for own in (success, cost)
    )
    arms = [arm for arm in rates if arm in costs]
    if success is None or cost is None or len(arms) < 2:
        return None
    arms, others = arms[: len(_MARKERS)], arms[len(_MARKERS) :]
    labels, colours, markers = [label(arm, 36) for arm in arms], PALETTE[: len(arms)], list(_MARKERS[: len(arms)])
    figure, axes = canvas(max(2.0, 0.6 + 0.135 * sum(own.count("\n") + 1 for own in labels)))
    if others:
        x, y = [costs[arm].mean for arm in others], [100 * (rates[arm].mean or 0) for arm in others]
        axes.plot(x, y, ".", color=GREY, alpha=0.6, label=count(len(others), "other arm"))
    frame = pd.DataFrame(
        {"x": [costs[a].mean for a in arms], "y": [100 * (rates[a].mean or 0) for a in arms], "arm": labels}
    )
    for (x, y), arm, colour in zip(frame[["x", "y"]].to_numpy(), arms, colours, strict=True):
        rate, spent = rates[arm], costs[arm]
        if rate.ci_low is not None and rate.ci_high is not None:
            axes.plot([x, x], [100 * rate.ci_low, 100 * rate.ci_high], color=colour, linewidth=0.8, alpha=0.7)
        if spent.ci_low is not None:
            axes.plot([spent.ci_low, spent.ci_high], [y, y], color=colour, linewidth=0.8, alpha=0.7)
    sns.scatterplot(
        frame, x="x", y="y", hue="arm", style="arm", palette=colours, markers=markers, s=40, zorder=3, ax=axes
    )
    axes.legend(loc="upper left", bbox_to_anchor=(1.01, 1), labelspacing=0.3)
    units, given = terms.units_of(plan, cost), plan.endpoints[cost].given
    axes.set(xlabel=label(f"Mean {cost}" + when(units, f" ({units})"), 60), ylabel=label(f"{success} (%)", 24))
    plain_ticks(axes)
    where = f", where {name(given)} held" if given else ""
    caption = (
        f"Each arm's {name(success)} against its {name(cost)}{where}{in_pocket(summaries[0].pocket)}, with "
        f"{level(plan.alpha)} intervals. They describe single arms, so their overlap is not a test."
    )
    bare = any(own[arm].ci_low is None for own in (rates, costs) for arm in arms)
    caption += when(bare, " Where a line is missing, there are too few values for an interval.")
    return Figure(figure, caption, "fig-cost-success")
