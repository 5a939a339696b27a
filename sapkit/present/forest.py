"""Findings drawn: estimates with their intervals, alone or over the units' own differences."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Drawing
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

from sapkit.analysis.finding import Finding
from sapkit.analysis.units import Units
from sapkit.data.samples import sampler
from sapkit.plan import FindingSpec, Plan
from sapkit.present import terms
from sapkit.present.blocks import Blocks, Figure
from sapkit.present.effects import Scale, null_value
from sapkit.present.findings import of_role
from sapkit.present.style import BLUE, GREEN, GREY, INK, RED, canvas, label
from sapkit.present.wording import count, exact, level, name, when
from sapkit.stats.arrays import Floats
from sapkit.study import Study

_LABEL_WIDTH = 42
_PAGE_INCHES = 7.5
_SUMMARY_INCHES = 3.6
_MOST_IN_SUMMARY = 8
_MOST_POINTS = 6_000

MARKS = {"better": (BLUE, "o"), "worse": (RED, "s"), "equivalent": (GREEN, "D"), None: (INK, "o")}
KEY = "A filled mark is significant after correction: a blue circle if better, an orange square if worse."


def plain_ticks(axes: Axes, which: str = "x", most: int = 6) -> None:
    axis = axes.xaxis if which == "x" else axes.yaxis
    axis.set_major_locator(MaxNLocator(most, steps=[1, 2, 2.5, 5, 10]))
    axis.set_major_formatter(FuncFormatter(lambda value, _: exact(float(f"{value:.9g}"))))
    axis.set_minor_formatter(NullFormatter())


def effect_axis(axes: Axes, study: Study, spec: FindingSpec) -> None:
    """The line of no difference, any margin, and a label that says which way is better."""
    scale = Scale.of(study, spec)
    axes.axvline(null_value(spec), color=GREY, linewidth=0.8, zorder=1)
    what = "ratio" if spec.ratio else "difference" + when(scale.units, f" ({scale.units})")
    axes.set_xlabel(label(f"{spec.endpoint}: {what}; {'higher' if spec.sign > 0 else 'lower'} is better", 70))
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    if spec.ratio:
        axes.set_xscale("log")
    plain_ticks(axes)


def mark(axes: Axes, study: Study, finding: Finding, y: float) -> None:
    """One estimate, its interval and its margins."""
    spec, factor = finding.spec, Scale.of(study, finding.spec).factor
    colour, marker = MARKS[finding.outcome]
    margins = [] if spec.margin is None else [spec.sign * spec.margin]
    if spec.equivalence:
        margins += [1 / spec.equivalence if spec.ratio else -spec.equivalence, spec.equivalence]
    for margin in margins:
        axes.plot([factor * margin] * 2, [y - 0.45, y + 0.45], color=RED, linestyle=(0, (2, 1.5)), linewidth=1)
    if finding.ci_low is not None and finding.ci_high is not None:
        axes.plot([factor * finding.ci_low, factor * finding.ci_high], [y, y], color=colour, zorder=4)
    if finding.estimate is not None:
        face = colour if finding.significant else "white"
        axes.plot(
            factor * finding.estimate, y, marker=marker if finding.tested else "x", color=colour, mfc=face, zorder=5
        )


def key(findings: Sequence[Finding]) -> str:
    text = KEY if any(own.outcome in ("better", "worse") for own in findings) else "A hollow mark is not significant."
    text += when(any(own.outcome == "equivalent" for own in findings), " A green diamond is equivalent.")
    text += when(any(not own.tested for own in findings), " A cross is not tested.")
    return text + when(any(own.spec.margin or own.spec.equivalence for own in findings), " Dashes mark a margin.")


def _against(findings: Sequence[Finding]) -> str:
    """For a caption: the comparator of many arms, which the rows then leave out."""
    shared = len({own.comparator for own in findings}) == 1 and len({own.treatment for own in findings}) > 2
    return when(shared, f" Each arm is compared with {name(findings[0].comparator)}.")


def _pages(
    plan: Plan, findings: Sequence[Finding], inches: float = _PAGE_INCHES
) -> list[list[list[tuple[str, Finding]]]]:
    """Labelled findings, in a panel for each endpoint, in figures that each fit a page."""
    order = list(plan.endpoints)
    shared = f" vs {findings[0].comparator}" if _against(findings) else ""
    rows = [
        (label(terms.finding_name(plan, own.spec, endpoint=False).replace(shared, ""), _LABEL_WIDTH), own)
        for own in sorted(findings, key=lambda own: order.index(own.endpoint))
    ]
    pages: list[list[tuple[str, Finding]]] = [[]]
    for row in rows:
        page = [*pages[-1], row]
        if len(page) * _row_inches(rows) + 0.55 * len({own.endpoint for _, own in page}) > inches:
            pages.append([])
        pages[-1].append(row)
    return [[list(panel) for _, panel in groupby(page, lambda row: row[1].endpoint)] for page in pages]


def _row_inches(rows: Sequence[tuple[str, Finding]]) -> float:
    return 0.12 + 0.12 * max(text.count("\n") + 1 for text, _ in rows)


def _draw(study: Study, panels: list[list[tuple[str, Finding]]], data: dict[FindingSpec, Floats]) -> Drawing:
    inches = _row_inches([row for panel in panels for row in panel]) + 0.04 * bool(data)
    heights = [len(panel) * inches + 0.1 for panel in panels]
    figure, grid = canvas(sum(heights) + 0.42 * len(panels), rows=len(panels), height_ratios=heights, squeeze=False)
    rng = np.random.default_rng(0)
    for axes, panel in zip(grid[:, 0], panels, strict=True):
        effect_axis(axes, study, panel[0][1].spec)
        drawn = [data.get(finding.spec, np.empty(0)) for _, finding in panel]
        if any(map(len, drawn)):
            jittered = np.concatenate([y + rng.uniform(-0.3, 0.3, len(own)) for y, own in enumerate(drawn)])
            sns.scatterplot(x=np.concatenate(drawn), y=jittered, ax=axes, s=7, color=GREY, alpha=0.4, linewidth=0)
        for y, (_, finding) in enumerate(panel):
            mark(axes, study, finding, y)
        axes.set_yticks(range(len(panel)), [text for text, _ in panel])
        axes.set_ylim(len(panel) - 0.5, -0.5)
    return figure


def summary(study: Study) -> Figure | None:
    """The decisive findings, or the first of them."""
    chosen = of_role(study, "confirmatory") or of_role(study, None)
    if not (shown := [finding for finding in chosen if finding.estimate is not None][:_MOST_IN_SUMMARY]):
        return None
    panels, against = _pages(study.plan, shown, _SUMMARY_INCHES)[0], _against(shown)
    shown = [finding for panel in panels for _, finding in panel]
    which = f"The first {len(shown)} of {count(len(chosen), 'finding')}" if len(chosen) > len(shown) else "The findings"
    which = which.replace("finding", "confirmatory finding") if study.plan.confirmatory else which
    levels = " or ".join(dict.fromkeys(level(finding.alpha) for finding in shown))
    return Figure(_draw(study, panels, {}), f"{which}, with {levels} intervals.{against} {key(shown)}", "fig-forest")


def with_data(study: Study, role: str) -> Blocks | None:
    """Every finding of a role, over the differences that it was computed from."""
    chosen = [finding for finding in of_role(study, role) if finding.estimate is not None]
    if not (chosen and study.cells):
        return None
    sample_of, most = sampler(study.cells), max(20, min(300, _MOST_POINTS // len(chosen)))
    data, thinned = {}, False
    for spec in (finding.spec for finding in chosen if finding.spec.paired):
        if spec.binary and not terms.has_tasks(study):
            continue
        sample = sample_of(spec)
        values = Units(spec, sample).differences[0]
        if spec.binary and sample.unit == "pair":
            values = np.ma.masked_invalid(values.reshape(sample.treatment.values.shape[1:])).mean(axis=1).filled(np.nan)
        values = np.sort(values[~np.isnan(values)])
        if spec.binary and len(values) > most and np.isin(values, (-1, 0, 1)).all():
            continue  # three piles of dots would only squeeze the interval
        thinned |= len(values) > most
        values = values if len(values) <= most else values[(2 * np.arange(most) + 1) * len(values) // (2 * most)]
        data[spec] = np.exp(values) if spec.ratio else values * Scale.of(study, spec).factor
    noun = terms.unit_noun(study)
    dots = f" Each grey dot is one {noun}'s difference" + when(
        noun == "pair" and any(spec.binary for spec in data), ", or one task's for a rate"
    )
    dots += f"; of more than {most}, evenly spaced quantiles are drawn." if thinned else "."
    pages = _pages(study.plan, chosen)
    figures = []
    for index, panels in enumerate(pages, start=1):
        part = when(len(pages) > 1, f", part {index} of {len(pages)}")
        shown = [finding for panel in panels for _, finding in panel]
        caption = f"The {role} findings with their intervals{part}.{_against(chosen)}{when(data, dots)} {key(shown)}"
        figures.append(Figure(_draw(study, panels, data), caption, f"fig-{role}-{index}"))
    return Blocks(*figures)


def by_task(study: Study) -> Blocks | None:
    """For the first confirmatory findings: each task's value in each arm, if there are few enough tasks to name."""
    cells, specs = study.cells, [spec for spec in study.plan.confirmatory if spec.paired]
    if not (cells and specs and cells.tasks is not None):
        return None
    specs = [own for own in specs if (own.comparison, own.pocket) == (specs[0].comparison, specs[0].pocket)][:3]
    samples = [sampler(cells, unit="task")(spec) for spec in specs]
    tasks = [label(task, 34) for task in samples[0].tasks]
    inches = 0.05 + 0.12 * max((task.count("\n") + 1 for task in tasks), default=1)
    if not 1 < len(tasks) <= _PAGE_INCHES / inches - 5:
        return None
    figure, grid = canvas(0.85 + inches * len(tasks), columns=len(specs), sharey=True, squeeze=False)
    place, arms = None, [label(arm, 30) for arm in (specs[0].treatment, specs[0].comparator)]
    for axes, spec, sample in zip(grid[0], specs, samples, strict=True):
        levels = np.concatenate(Units(spec, sample).reduced)
        a, b = np.exp(levels) if spec.ratio else levels * (100 if spec.binary else 1)
        place = np.argsort(np.argsort(-spec.sign * (a - b), kind="stable")) if place is None else place
        axes.hlines(place, a, b, color=GREY, linewidth=0.8, zorder=1)
        sns.scatterplot(
            x=b, y=place, ax=axes, facecolor="white", edgecolor=INK, s=34, linewidth=0.8, label=arms[1], legend=False
        )
        sns.scatterplot(x=a, y=place, ax=axes, color=BLUE, s=16, linewidth=0, label=arms[0], legend=False)
        units = "%" if spec.binary else terms.units_of(study.plan, spec.endpoint)
        what = "rate" if spec.binary else spec.reduce
        axes.set_xlabel(label(f"{spec.endpoint}: {what}" + when(units, f" ({units})"), 90 // len(specs)))
        axes.set_yticks(place, tasks)
        axes.set_ylim(len(tasks) - 0.4, -0.6)
        axes.tick_params(axis="y", length=0)
        axes.grid(axis="y")
        plain_ticks(axes, most=4)
    handles, names = grid[0, 0].get_legend_handles_labels()
    figure.legend(handles[::-1], names[::-1], loc="outside upper right", ncols=2)
    caption = (
        f"Each task in {name(specs[0].treatment)} and {name(specs[0].comparator)}, ordered by the gain in "
        f"{name(specs[0].endpoint)}. A task that lacks a value in either arm is left blank."
    )
    return Blocks(Figure(figure, caption, "fig-by-task"))
