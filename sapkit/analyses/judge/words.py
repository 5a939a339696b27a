"""The judge and its labels in sentences, tables and a figure."""

import pandas as pd

from sapkit.analyses.experiment.finding import KEY
from sapkit.plan import Plan
from sapkit.present import show
from sapkit.present.blocks import Blocks, Figure, Prose, Table, literal
from sapkit.words import terms
from sapkit.words.numbers import ABSENT, capital, count, exact, level, name, number, percent, when
from sapkit.words.scale import Scale

_MOST_FINDINGS = 8


def references(plan: Plan) -> Prose | None:
    """What the plan registers for each judged endpoint."""
    return show.sentences(
        *(
            f"{name(terms.endpoint(plan, key))} is scored by a judge. Every run of {count(reference.tasks, 'task')}, "
            f"drawn with the seed {reference.seed}, gets a reference label. {literal(terms.labellers(plan, key))}"
            for key, reference in plan.references.items()
        )
    )


def precision(plan: Plan, sized: pd.DataFrame) -> Blocks:
    """From `size_labels`: a table for each endpoint."""
    groups = enumerate(sized.groupby("endpoint", sort=False), 1)
    return Blocks(*(_precision(plan, str(key), rows, f"tbl-labels-{index}") for index, (key, rows) in groups))


def _precision(plan: Plan, key: str, sized: pd.DataFrame, label: str) -> Table:
    scale, first = Scale.of(plan, key), sized.iloc[0]

    def width(value: float) -> str:
        return f"±{number(100 * value, 1) if scale.binary else number(value)}"

    def heading(agreement: float) -> str:
        return f"{exact(100 * agreement)}% agree" if scale.binary else f"Correlation {exact(agreement)}"

    rows = [
        {"Labelled tasks": f"{size:,}" + when(group["planned"].any(), " (planned)"), "Runs": f"{group['runs'].max():,}"}
        | {"Labels alone": width(group["labels_alone"].max())}
        | {
            heading(agreement): width(half)
            for agreement, half in zip(group["agreement"], group["half_width"], strict=True)
        }
        for size, group in sized.groupby("labelled")
    ]
    units = (
        scale.difference_units or scale.currency if scale.binary or first["measured"] else "SDs of a task's difference"
    )
    basis = "Tasks are taken to vary as the judge's results do."
    if not first["measured"]:
        basis = when(scale.binary, "Rates are taken to be near one half, in independent arms, which is cautious.")
    tasks = "many more tasks than are labelled" if pd.isna(first["tasks"]) else count(first["tasks"], "task")
    caption = f"What labels buy on {name(terms.endpoint(plan, key))}: the half-width of its interval"
    caption += f"{when(units, f', in {literal(units)}')}, if the judge agrees with the labels as assumed."
    return Table(rows, caption, label, f"The judge scores {tasks}. {basis}".strip(), data=sized)


def progress(plan: Plan, labels: pd.DataFrame) -> Prose | None:
    """From `to_labels`: the labels that are there, still to come, or not used."""
    said = []
    for key, rows in labels.groupby("endpoint", sort=False):
        due, spare = rows[rows["drawn"]], int((~rows["drawn"]).sum())
        have = int(due["label"].notna().sum())
        text = f"On {name(terms.endpoint(plan, str(key)))}, {have:,} of the {count(len(due), 'drawn run')} "
        text += f"{'has' if have == 1 else 'have'} a label."
        text += when(have < len(due), " It is not tested until all do.")
        said.append(text + when(spare, f" Labels on other runs are not used ({spare:,} in all)."))
    return show.sentences(*said)


def _shown(estimates: pd.DataFrame) -> pd.DataFrame:
    return estimates.merge(estimates[KEY].drop_duplicates().head(_MOST_FINDINGS))


def _finding(plan: Plan, row: pd.Series) -> str:
    return terms.finding_name(plan, plan.finding_by_key[tuple(row[KEY])])


def three_ways(plan: Plan, estimates: pd.DataFrame) -> Table | None:
    """From `correct_judge`."""
    rows, shown = [], _shown(estimates)
    for _, group in shown.groupby(KEY, sort=False):
        corrected = group.iloc[-1]
        scale = Scale.of(plan, corrected["endpoint"]).for_interval(corrected["ci_low"], corrected["ci_high"])
        for _, row in group.iterrows():
            ends = when(pd.notna(row["ci_low"]), " ({} to {})")
            ends = ends and ends.format(scale.bare(row["ci_low"]), scale.bare(row["ci_high"]))
            rows.append(
                ({"Finding": _finding(plan, row)} if len(shown) > len(group) else {})
                | {"By": capital(row["source"]), "Tasks": f"{row['tasks']:,}"}
                | {side.title(): scale.level(row[side]) for side in ("treatment", "comparator")}
                | {"Difference": ABSENT if pd.isna(row["estimate"]) else scale.difference(row["estimate"]) + ends}
            )
    if not rows:
        return None
    levels = " or ".join({level(plan.finding_by_key[key].alpha): None for key in shown[KEY].itertuples(index=False)})
    note = "Only the corrected result counts. The judge's own interval does not allow for its errors."
    note += when(len(shown) < len(estimates), f" These are the first {_MOST_FINDINGS} judged findings.")
    caption = f"The judge alone, the labels alone and the corrected result, with {levels} intervals."
    return Table(rows, caption, "tbl-judge", note, data=estimates)


def forest(plan: Plan, estimates: pd.DataFrame) -> Figure | None:
    from sapkit import plot  # the terminal shows the tables, and does without the libraries that draw

    rows = _shown(estimates).dropna(subset="estimate")
    if rows.empty:
        return None
    scales = [Scale.of(plan, key) for key in rows["endpoint"]]
    panels = [
        _finding(plan, row) + when(scale.difference_units, f" ({scale.difference_units})")
        for (_, row), scale in zip(rows.iterrows(), scales, strict=True)
    ]
    drawn = rows[["estimate", "ci_low", "ci_high"]].mul([scale.factor for scale in scales], axis=0)
    axes = plot.forest(drawn.assign(label=rows["source"].map(capital), panel=panels))
    return show.figure(axes, "The same differences, treatment minus comparator, with their intervals.", "fig-judge")


def agreement(plan: Plan, labelled: pd.DataFrame) -> Blocks:
    """From the drawn rows of `to_labels` that have a label: for each endpoint, a table with a row for each arm."""
    tables = []
    for index, (key, runs) in enumerate(labelled.groupby("endpoint", sort=False), 1):
        scale = Scale.of(plan, str(key))
        rows = [
            {"Arm": terms.arm(plan, str(arm)), "Runs": f"{len(group):,}"}
            | (_counts(group) if scale.binary else _scores(scale, group))
            for arm, group in runs.groupby("arm", sort=False)
        ]
        caption = f"How the judge and the labels agree on {name(terms.endpoint(plan, str(key)))}, in each arm."
        note = "A judge that errs alike in both arms blurs a difference. One that errs more in one arm makes one."
        tables.append(Table(rows, caption, f"tbl-agreement-{index}", note, data=runs))
    return Blocks(*tables)


def _counts(runs: pd.DataFrame) -> dict[str, str]:
    cases = {"Both yes": (1, 1), "Only the judge yes": (1, 0), "Only the label yes": (0, 1), "Both no": (0, 0)}
    found = {case: ((runs["judge"] == a) & (runs["label"] == b)).sum() for case, (a, b) in cases.items()}
    return {case: f"{size:,}" for case, size in found.items()} | {
        "Agree": percent((runs["judge"] == runs["label"]).mean())
    }


def _scores(scale: Scale, runs: pd.DataFrame) -> dict[str, str]:
    errors = runs["judge"] - runs["label"]
    return {
        "Mean by the judge": scale.level(runs["judge"].mean()),
        "Mean label": scale.level(runs["label"].mean()),
        "Mean error": scale.bare(errors.mean()),
        "Mean absolute error": scale.size(errors.abs().mean()),
    }
