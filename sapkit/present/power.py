"""The Power chapter: repetition counts, one test's power, and the simulation drawn."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patches import Patch, Rectangle

from sapkit.analysis.finding import TEST_NAMES
from sapkit.power.feasibility import fewest_units, first_step, registered_units, units_to_clear
from sapkit.present import chances, terms
from sapkit.present.blocks import Blocks, Figure, Prose, Table, bullets, literal
from sapkit.present.style import BLUE, GREY, INK, LIGHT, ORANGE, PALETTE, RED, canvas, label
from sapkit.present.topics import needs
from sapkit.present.verdict import obstacles
from sapkit.present.wording import ABSENT, count, exact, name, number, percent, series, when
from sapkit.study import Study

VERDICT_COLOURS = {"supported": BLUE, "vetoed": ORANGE, "inconclusive": LIGHT, "against": RED, "not_evaluable": GREY}


@needs("experiment")
def repetitions(study: Study) -> Prose:
    """The registered counts, and what follows if the study falls short of them."""
    plan = study.plan
    pockets = list(dict.fromkeys(spec.pocket for spec in plan.findings))
    if not any(plan.registered_seeds(pocket) for pocket in pockets):
        what = "tasks or seeds" if terms.has_tasks(study) else "seeds"
        return Prose(f"The plan registers no number of {what}, so it cannot tell whether a study stopped early.")
    sizes = series(
        literal(terms.size(study, own)) + when(plan.pockets, f" in the pocket {name(own)}") for own in pockets
    )
    pilot = plan.repetitions.pilot
    return Prose(
        f"The plan registers, for each arm, {sizes}."
        + (f" A pilot has {count(pilot, 'seed')}." if pilot else "")
        + when(
            plan.confirmatory,
            f" If an arm lacks more than {exact(100 * plan.repetitions.tolerance)}% of its registered cells, the "
            "confirmatory findings that read it are not tested.",
        )
    )


@needs("tests")
def minimums(study: Study) -> Blocks:
    """The fewest units with which each test can be significant at all."""
    plan, rows = study.plan, dict[tuple[str, ...], dict[str, str]]()
    for spec in (own for own in plan.findings if own.role != "descriptive"):
        step = first_step(spec, plan.family_of(spec))
        registered = registered_units(plan, spec)[0]
        row = {"Family": spec.family, "Test": terms.test_name(study, spec)} | (
            {"Pocket": spec.pocket} if plan.pockets else {}
        )
        row |= {"Strictest level": number(step), "Fewest units": str(fewest_units(spec, step) or ABSENT)}
        rows[tuple(row.values())] = row | ({"Registered units": f"{registered:,}"} if registered else {})
        if spec.margin and plan.rules.non_inferiority and plan.rules.non_inferiority.reads == "bound":
            needed = f"{units_to_clear(spec.margin, spec.alpha):,}"
            margin = {
                "Test": "margin, if the arms never differ",
                "Strictest level": exact(spec.alpha),
                "Fewest units": needed,
            }
            rows[spec.family, spec.pocket] = rows[tuple(row.values())] | margin
    note = "The strictest level is the one that a finding must reach when it is the only effect in its family."
    table = Table(rows.values(), "The fewest units with which each test can reach its level.", "tbl-minimums", note)
    return Blocks(table, Prose(bullets(obstacles(study))))


def curves(study: Study) -> Figure | None:
    if not (found := study.power_curves):
        return None
    frame = pd.DataFrame(found.curves).assign(Effect=lambda own: own.effect.map(lambda d: f"{d:g} SD"))
    figure, grid = canvas(2.1, columns=len(found.alphas), sharey=True, squeeze=False)
    wanted = study.plan.power.wanted if study.plan.power else 0.8
    for axes, alpha in zip(grid[0], found.alphas, strict=True):
        sns.lineplot(
            frame[frame.alpha == alpha],
            x="pairs",
            y="power",
            hue="Effect",
            style="Effect",
            palette=PALETTE[:3],
            estimator=None,
            legend=axes is grid[0, -1],
            ax=axes,
        )
        axes.axhline(wanted, color=GREY, linewidth=0.7, linestyle=":")
        title = f"Level {number(alpha)}" + when(alpha != found.alphas[0], ", after correction")
        xlabel = f"Units ({terms.unit_noun(study)}s{when(found.test == 'welch', ' an arm')})"
        axes.set(title=title, xlabel=xlabel, ylabel="Power", ylim=(0, 1.02), xlim=(0, None))
    how = f"from {found.curve_studies:,} simulated studies a point" if found.test == "wilcoxon" else "computed exactly"
    caption = f"Power of one {TEST_NAMES[found.test]} on normal values, {how}. The dotted line is {exact(wanted)}."
    return Figure(figure, caption, "fig-power-curves")


def at_counts(study: Study) -> Table | None:
    """One test's power at each number of seeds that the plan names."""
    if not (study.power_curves and study.power_curves.counts):
        return None
    rows: dict[int, dict[str, object]] = {}
    for point in study.power_curves.counts:
        rows.setdefault(point.pairs, {"Seeds": point.pairs})[f"Power at level {number(point.alpha)}"] = number(
            point.power, 3
        )
    note = when(
        study.power_curves.test == "wilcoxon",
        "From 20,000 simulated studies each, so the Monte Carlo error is at most 0.004.",
    )
    caption = (
        f"What the plan's numbers of seeds give{when(terms.has_tasks(study), ' on a single task')}: power for an effect"
        " of one SD."
    )
    return Table(rows.values(), caption, "tbl-power-counts", note)


def audit(study: Study) -> Blocks | None:
    """The powers that the plan states, against those simulated."""
    if not study.audit:
        return None
    rows = [
        {"Pairs": own.stated.pairs, "Effect (SD)": exact(own.stated.effect), "Level": exact(own.alpha)}
        | {"Stated": exact(own.stated.power.value)}
        | ({"Stated on": str(own.stated.power.date)} if own.stated.power.date else {})
        | {"Simulated": f"{own.computed.power:.3f} ± {own.computed.mc_error:.3f}", "Agrees": own.agrees}
        for own in study.audit
    ]
    wrong, flips = sum(not own.agrees for own in study.audit), sum(own.flips for own in study.audit)
    reading = (
        f"**{count(wrong, 'stated power')} of {len(rows)} cannot be reproduced.**"
        if wrong
        else "Every stated power is confirmed."
    )
    reading += when(flips, f" For {flips}, that changes whether the wanted power is reached.")
    note = "A figure agrees if it is within 1% or three Monte Carlo errors."
    return Blocks(
        Table(rows, "Stated powers of the signed-rank test, audited.", "tbl-power-audit", note), Prose(reading)
    )


def scenarios(study: Study) -> Table | None:
    return chances.scenarios(study.plan, study.simulation) if study.simulation else None


def verdict_bars(study: Study) -> Figure | None:
    if not (study.simulation and study.plan.confirmatory):
        return None
    found = study.simulation.scenarios
    labels = [label(own.name, 30) for own in found]
    figure, axes = canvas(0.75 + sum(0.14 + 0.12 * (own.count("\n") + 1) for own in labels))
    left, handles = np.zeros(len(found)), []
    for verdict, colour in VERDICT_COLOURS.items():
        shares = np.array([100 * own.trials.verdicts[verdict].value for own in found])
        if not shares.any():
            continue
        bars = axes.barh(range(len(found)), shares, left=left, color=colour, height=0.72, edgecolor="white")
        ink = INK if colour in (LIGHT, ORANGE) else "white"
        axes.bar_label(
            bars, [when(own >= 4, f"{own:.0f}") for own in shares], label_type="center", color=ink, fontsize=7
        )
        handles.append(Patch(color=colour, label=terms.verdict_name(verdict)))
        left += shares
    axes.set_yticks(range(len(found)), labels)
    axes.set(xlim=(0, 100), ylim=(len(found) - 0.5, -0.5), xlabel="Simulated studies (%)")
    axes.tick_params(axis="y", length=0)
    figure.legend(handles=handles, loc="outside upper right", ncols=5)
    return Figure(figure, "The chance of each verdict in each scenario.", "fig-verdict-chances")


def verdicts(study: Study) -> Table | None:
    return chances.verdicts(study.plan, study.simulation) if study.simulation else None


def findings(study: Study) -> Blocks | None:
    return chances.findings(study.plan, study.simulation) if study.simulation else None


def grid(study: Study) -> Figure | None:
    """Each design's chance of success and its price."""
    if not (study.simulation and (search := study.simulation.search) and search.grid):
        return None
    tasks, seeds = (list(dict.fromkeys(getattr(own, key) for own in search.grid)) for key in ("tasks", "seeds"))
    shares = np.full((len(tasks), len(seeds)), np.nan)
    for own in search.grid:
        shares[tasks.index(own.tasks), seeds.index(own.seeds)] = own.success.value
    figure, axes = canvas(0.5 + 0.42 * len(tasks))
    shades = LinearSegmentedColormap.from_list("chance", ["#F4F7FA", BLUE])
    sns.heatmap(
        shares, vmin=0, vmax=1, cmap=shades, cbar=False, linewidths=1.5, xticklabels=False, yticklabels=False, ax=axes
    )
    for own in search.grid:
        x, y, ink = seeds.index(own.seeds), tasks.index(own.tasks), "white" if own.success.value > 0.7 else INK
        price = (
            chances.price(own)
            if len(seeds) <= 3
            else chances.price(own).replace(" million", "M").replace(" tokens", " tok.")
        )
        axes.text(x + 0.5, y + 0.46, percent(own.success.value), ha="center", color=ink, fontweight="bold")
        axes.text(
            x + 0.5, y + 0.78, price if len(seeds) <= 4 else f"{own.runs:,}", ha="center", color=ink, fontsize=6.5
        )
        if own == search.cheapest:
            axes.add_patch(Rectangle((x + 0.015, y + 0.05), 0.97, 0.9, fill=False, edgecolor=ORANGE, linewidth=2))
    axes.set_xticks(np.arange(len(seeds)) + 0.5, [f"{own:,}" for own in seeds])
    axes.set_xlabel("Seeds")
    if tasks != [None]:
        axes.set_yticks(np.arange(len(tasks)) + 0.5, [f"{own:,}" for own in tasks])
        axes.set_ylabel("Tasks")
    axes.tick_params(length=0)
    caption = (
        f"The chance of {chances.goal(study.plan)} under {name(search.scenario)} for each design, above its price in "
        f"runs of the arms compared. Each is from {search.studies:,} simulated studies, so its Monte Carlo error is at "
        f"most {number(50 / search.studies**0.5, 1)} points."
    )
    caption += when(
        search.cheapest, f" The cheapest design that reaches {percent(study.simulation.wanted)} is outlined."
    )
    return Figure(figure, caption, "fig-design-grid")


def advice(study: Study) -> Prose | None:
    return chances.advice(study.plan, study.simulation) if study.simulation else None
