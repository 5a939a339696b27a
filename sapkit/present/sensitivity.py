"""The confirmatory findings under other choices."""

import numpy as np

from sapkit.analysis.fragility import MOST_FLIPS, Flips, LeftOut
from sapkit.plan import FindingSpec
from sapkit.present import terms
from sapkit.present.blocks import Figure, Prose, bullets, literal
from sapkit.present.effects import Scale
from sapkit.present.forest import effect_axis, key, mark, plain_ticks
from sapkit.present.style import GREY, INK, RED, canvas, label
from sapkit.present.wording import count, name, names, series, when
from sapkit.study import Study

_MOST_PANELS = 2


def overview(study: Study) -> Figure | None:
    """The first confirmatory findings under each variation, with the verdict that it would give."""
    found, analysis = study.sensitivity, study.analysis
    if not (found and analysis and (found.variations or found.left_out)):
        return None
    rows = {"As planned": analysis} | found.variations
    verdicts = [terms.verdict_name(own.verdict) for own in rows.values()]
    titles, specs = list(rows), study.plan.confirmatory[:_MOST_PANELS]
    if left := found.left_out:
        titles.append("One task left out")
        verdicts.append(f"changes for {len(left.changes)} of {left.tried}" if left.changes else verdicts[0])
    captions = [label(_axis_title(study, spec), 56 // len(specs)) for spec in specs]
    lines = max(own.count("\n") for own in captions)
    figure, grid = canvas(0.6 + 0.13 * lines + 0.3 * len(titles), columns=len(specs), sharey=True, squeeze=False)
    for axes, spec, caption in zip(grid[0], specs, captions, strict=True):
        scale = Scale.of(study, spec)
        effect_axis(axes, study, spec)
        axes.set_xlabel(caption)
        plain_ticks(axes, most=6 // len(specs))
        for y, own in enumerate(rows.values()):
            mark(axes, study, own.finding(spec), y)
        if left:
            ends = scale.factor * np.array(left.estimates[spec])
            axes.plot(ends, [len(rows)] * 2, color=GREY, linewidth=5, solid_capstyle="projecting")
    grid[0, 0].set_yticks(range(len(titles)), [label(title, 20) for title in titles])
    grid[0, 0].set_ylim(len(titles) - 0.5, -0.5)
    for y, verdict in enumerate(verdicts):
        moved = verdict != verdicts[0]
        place = {"xycoords": ("axes fraction", "data"), "va": "center", "fontsize": 7}
        grid[0, -1].annotate(
            label(verdict, 14), (1.04, y), color=RED if moved else INK, weight="bold" if moved else "normal", **place
        )
    shown = [own.finding(spec) for own in rows.values() for spec in specs]
    caption = (
        f"The {when(len(study.plan.confirmatory) > len(specs), 'first ')}confirmatory findings under other choices, "
    )
    caption += f"with the verdict that each would give; one that differs is bold. {key(shown)}"
    return Figure(figure, caption + when(left, " A grey bar is the range of the estimates."), "fig-sensitivity")


def _axis_title(study: Study, spec: FindingSpec) -> str:
    units = Scale.of(study, spec).units
    return terms.finding_name(study.plan, spec) + when(units, f" ({units})")


def reading(study: Study) -> Prose | None:
    found, analysis = study.sensitivity, study.analysis
    if not (found and analysis):
        return None
    items = [
        f"{title}: the verdict would be **{terms.verdict_name(own.verdict)}**. {literal(own.reason)}"
        for title, own in found.variations.items()
        if own.verdict != analysis.verdict
    ]
    if steady := [title.lower() for title, own in found.variations.items() if own.verdict == analysis.verdict]:
        items.append(f"The verdict is the same under: {'; '.join(steady)}.")
    items += [_left_out(found.left_out)] if found.left_out else []
    items += [_flips(found.flips)] if found.flips else []
    return Prose(bullets(items))


def _left_out(left: LeftOut) -> str:
    which = (
        f"any one of the {left.tasks:,} tasks"
        if left.tried == left.tasks
        else f"any one of the {left.tried} most extreme tasks"
    )
    if not left.changes:
        return f"Leaving out {which} does not change the verdict."
    groups: dict[str, list[str]] = {}
    for task, verdict in left.changes:
        groups.setdefault(terms.verdict_name(verdict), []).append(task)
    changes = series(f"**{verdict}** without {names(tasks, 'or', 5)}" for verdict, tasks in groups.items())
    return f"One task can decide it: the verdict would be {changes}."


def _flips(flips: Flips) -> str:
    endpoint = name(flips.spec.endpoint)
    if flips.cells is None or flips.verdict is None:
        return (
            f"No way was found to change the verdict by reversing up to {MOST_FLIPS} of one arm's outcomes on"
            f" {endpoint}."
        )
    outcomes = count(flips.available, "good outcome" if flips.were_good else "bad outcome")
    return (
        f"Reversing {flips.cells:,} of the {outcomes} of {name(flips.arm)} on {endpoint} would make the verdict "
        f"**{terms.verdict_name(flips.verdict)}**." + when(flips.cells > 1, " Fewer, chosen otherwise, might do too.")
    )
