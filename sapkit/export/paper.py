"""A paper's main table: a row for each arm, and for each endpoint its figures against a baseline."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from sapkit.analyses.experiment.arms import FEW_UNITS
from sapkit.analyses.experiment.finding import Finding, rows_of
from sapkit.analyses.frames import records, tidy
from sapkit.errors import InputError, suggest
from sapkit.export.latex import PAGE, fits, latex
from sapkit.plan import Plan, PlanLike, as_plan
from sapkit.present.blocks import Markdown, Table, literal
from sapkit.words import terms
from sapkit.words.numbers import ABSENT, count, level, number, p_equals, p_value, series, signed_percent, when
from sapkit.words.scale import Scale

PARTS = ("sd", "n", "interval", "gain", "effect", "p")

_OF_ARM = dict.fromkeys(["arm", "endpoint", "pocket", "over"], "str") | {"units": "int"}
_OF_ARM |= dict.fromkeys(["mean", "sd", "minimum", "maximum", "ci_low", "ci_high"], "float") | {"best": "bool"}
_AGAINST = dict.fromkeys(["baseline", "family", "role", "method"], "str")
_AGAINST |= dict.fromkeys(["gain", "cohens_d", "cliffs_delta", "p_adjusted", "alpha"], "float")


def paper_table(
    plan: PlanLike,
    findings: pd.DataFrame,
    arms: pd.DataFrame,
    *,
    baseline: str | None = None,
    endpoints: Sequence[str] | None = None,
    pocket: str | None = None,
    parts: Sequence[str] = PARTS,
    decimals: int | Mapping[str, int] | None = None,
    stacked: bool = False,
) -> Table:
    """Make a paper's main table. It makes no test of its own: each p and effect size is one of the plan's findings.

    Parameters
    ----------
    plan : The plan.
    findings, arms : From `sapkit.correct` and `sapkit.to_arms`.
    baseline : The arm that the others are set against. By default the one in most comparisons.
    endpoints : Those to show, in order. By default all.
    pocket : By default that of the first decisive finding.
    parts : What stands beside each mean: any of `sd`, `n`, `interval`, `gain`, `effect` and `p`.
    decimals : For the means, SDs and limits, of every endpoint or by endpoint. By default as in the report.
    stacked : Give each endpoint one column and each arm up to three lines, which is narrower.

    Returns
    -------
    The table. Its `.data` has a row for each `arm` and `endpoint`, unrounded, with the figures of `to_arms` and:

    - `best`: whether it has the best mean, among the arms with more than one value if there are any.
    - `baseline`, `gain`: the change from the baseline's mean as a share of it, positive when it is better.
    - `family`, `role`, `method`, `alpha`, `p_adjusted`: of the plan's test between the arm and the baseline.
    - `cohens_d`, `cliffs_delta`: that finding's effect size, for the arm minus the baseline.

    Examples
    --------
    >>> import sapkit
    >>> study = sapkit.open_study(sapkit.example("paper-claims"))
    >>> options = {"baseline": "logistic", "endpoints": ["accuracy"], "parts": ["sd", "gain"], "decimals": 1}
    >>> sapkit.paper_table(study.plan, study.findings, study.arms, **options).header
    ['Arm', 'accuracy (points) ↑', 'Gain']
    """
    plan = as_plan(plan)
    if arms.empty:
        raise InputError("there are no results to put in a table. Name them with --data.")
    pocket, endpoints = pocket or arms["pocket"].iloc[0], list(dict.fromkeys(endpoints or plan.endpoints))
    _require("pocket", [pocket], arms["pocket"])
    arms = arms[arms["pocket"] == pocket]
    _require("arm", [baseline] if baseline else [], arms["arm"])
    _require("endpoint", [*endpoints, *(decimals if isinstance(decimals, Mapping) else ())], plan.endpoints)
    _require("part", parts, PARTS)
    tests = [finding for finding in rows_of(plan, findings) if finding.pocket == pocket]
    baseline = baseline or _most_compared(tests)
    data = tidy(
        (row for key in endpoints for row in _against(plan, arms[arms["endpoint"] == key], tests, baseline)),
        _OF_ARM | _AGAINST,
    )
    places = decimals if isinstance(decimals, Mapping) else dict.fromkeys(endpoints, decimals)
    cells = pd.DataFrame([_cells(plan, row, places.get(row["endpoint"])) for row in records(data)], dtype=object)
    cells["mean"] = _with_best(cells, data, with_sd="sd" in parts)
    chosen = [part for part in PARTS[1:] if part in parts and cells[part].notna().any()]
    if same := "n" in chosen and data["units"].nunique() == 1:
        chosen.remove("n")
    shown = (_stacked if stacked else _side_by_side)(plan, cells, chosen)
    note = _note(plan, data, [*chosen, *({"sd"} & set(parts))], same_n=same)
    caption = "Each arm's results" + when(pocket != "all", f" on {literal(terms.pocket(plan, pocket))}") + "."
    return Table(shown, caption, "tbl-main", note, data=data)


def paper_latex(plan: Plan, findings: pd.DataFrame, arms: pd.DataFrame, *, remark: str = "", **options: Any) -> str:
    """`paper_table` as LaTeX, stacked if it would not fit across a page. The `remark` ends its caption."""
    table = paper_table(plan, findings, arms, **options)
    if not fits(table, PAGE):
        options["stacked"] = True
        table = paper_table(plan, findings, arms, **options)
    table.caption += remark
    return latex(table)


def _require(what: str, given: Iterable[str], known: Iterable[str]) -> None:
    known = list(dict.fromkeys(known))
    for name in given:
        if name not in known:
            raise InputError(f"the table has no {what} {name!r}. {suggest(name, known)}")


def _most_compared(tests: list[Finding]) -> str | None:
    """A tie goes to a comparator."""
    pairs = dict.fromkeys((finding.comparator, finding.treatment) for finding in tests)
    counts = Counter(arm for side in zip(*pairs, strict=True) for arm in side)
    return max(counts, key=counts.__getitem__, default=None)


def _against(plan: Plan, arms: pd.DataFrame, tests: list[Finding], baseline: str | None) -> list[dict[str, Any]]:
    """One endpoint's rows."""
    key, rows = arms["endpoint"].iloc[0], records(arms)
    sign = 1 if plan.endpoints[key].better == "higher" else -1
    rivals = arms[arms["units"] >= min(2, arms["units"].max())]
    base = next((row["mean"] for row in rows if row["arm"] == baseline), None)
    tests = [
        finding for finding in tests if finding.endpoint == key and finding.tested and not finding.spec.equivalence
    ]
    # Of two tests of one pair, the confirmatory one is read last, and so is kept.
    tests.sort(key=lambda finding: finding.role == "confirmatory")
    test_of = {frozenset((finding.treatment, finding.comparator)): finding for finding in tests}
    best = set(
        rivals.loc[sign * rivals["mean"] == (sign * rivals["mean"]).max(), "arm"]
        if rivals["mean"].nunique() > 1
        else ()
    )
    for row in rows:
        row |= {"best": row["arm"] in best, "baseline": baseline, "method": None}
        if base and row["mean"] is not None and row["arm"] != baseline:
            row["gain"] = sign * (row["mean"] - base) / abs(base)
        if finding := test_of.get(frozenset((row["arm"], str(baseline)))):
            row |= {name: getattr(finding, name) for name in ("family", "role", "method", "alpha", "p_adjusted")}
            for name in ("cohens_d", "cliffs_delta"):
                size = getattr(finding, name)
                row[name] = size if size is None or finding.treatment == row["arm"] else -size
    return rows


def _cells(plan: Plan, row: dict[str, Any], places: int | None) -> dict[str, Any]:
    """A row's parts as text. One that it lacks is None."""
    scale = Scale.of(plan, row["endpoint"])
    mean, sd, least, most, low, high = (
        scale.level(row[name], row["mean"], places)
        for name in ("mean", "sd", "minimum", "maximum", "ci_low", "ci_high")
    )
    spread = f" ({least} to {most})" if row["sd"] is None else f" ± {sd}"
    symbol, size = ("d", row["cohens_d"]) if row["cliffs_delta"] is None else ("δ", row["cliffs_delta"])
    mark, p = when(row["role"] == "exploratory", "†"), row["p_adjusted"]
    return {
        "arm": row["arm"],
        "endpoint": row["endpoint"],
        "mean": mean,
        "sd": when(row["units"] > 1 and not (scale.binary and row["over"] == "runs"), spread),
        "n": f"{row['units']:,}",
        "interval": None if row["ci_low"] is None else f"{low} to {high}",
        "gain": None if row["gain"] is None else signed_percent(row["gain"]),
        "effect": None if size is None else number(size, 2),
        "symbol": None if size is None else symbol,
        "p": None if p is None else p_value(p, row["alpha"]) + mark,
        "p equals": None if p is None else p_equals(p, row["alpha"]) + mark,
    }


def _with_best(cells: pd.DataFrame, data: pd.DataFrame, *, with_sd: bool) -> list[str | Markdown]:
    return [
        Markdown(f"**{literal(mean)}**{literal(sd) and ' '}{literal(sd)}") if best else mean + sd
        for mean, sd, best in zip(
            cells["mean"], cells["sd"] if with_sd else [""] * len(cells), data["best"], strict=True
        )
    ]


def _heading(plan: Plan, key: str) -> str:
    title = terms.endpoint(plan, key) if plan.endpoints[key].kind == "binary" else terms.with_units(plan, key)
    return f"{title} {'↑' if plan.endpoints[key].better == 'higher' else '↓'}"


def _side_by_side(plan: Plan, cells: pd.DataFrame, parts: list[str]) -> pd.DataFrame:
    """A column for each endpoint's mean, followed by one for each of its parts."""
    columns = [pd.Series([terms.arm(plan, arm) for arm in cells["arm"].unique()], name="Arm")]
    for key, rows in cells.groupby("endpoint", sort=False):
        headings = {"mean": _heading(plan, key), "interval": f"{level(plan.alpha)} interval", "gain": "Gain"}
        headings["effect"] = series(rows["symbol"].dropna().unique(), "or")
        columns += [
            pd.Series(rows[part].fillna(ABSENT).tolist(), name=headings.get(part, part), dtype=object)
            for part in ("mean", *parts)
            if rows[part].notna().any()
        ]
    return pd.concat(columns, axis="columns")


def _stacked(plan: Plan, cells: pd.DataFrame, parts: list[str]) -> pd.DataFrame:
    """A column for each endpoint. An arm's lines give its mean, its interval and n, and how it compares."""
    lines = []
    for arm, rows in cells.groupby("arm", sort=False):
        named = [
            row
            | {
                "n": f"n = {row['n']}",
                "effect": row["effect"] and f"{row['symbol']} = {row['effect']}",
                "p": row["p equals"],
            }
            for row in records(rows)
        ]
        lines.append([terms.arm(plan, arm), *rows["mean"]])
        for group in (("interval", "n"), ("gain", "effect", "p")):
            texts = [", ".join(row[part] for part in group if part in parts and row[part]) for row in named]
            lines += [["", *texts]] if any(texts) else []
    return pd.DataFrame(
        lines, columns=["Arm", *(_heading(plan, key) for key in cells["endpoint"].unique())], dtype=object
    )


def _note(plan: Plan, data: pd.DataFrame, parts: list[str], *, same_n: bool) -> str:
    first, tested = data.iloc[0], data.dropna(subset="p_adjusted")
    unit = first["over"].removesuffix("s")
    over = count(first["units"], unit) if same_n else f"{when('n' in parts, 'n ')}{unit}s"
    ranged = "sd" in parts and data["units"].between(2, FEW_UNITS).any()
    sizes = {"cohens_d": "d is Cohen's d", "cliffs_delta": "δ is Cliff's delta"}
    tests = "; ".join(tested["method"].unique())
    against = [
        when("gain" in parts, "gain is the relative change in the mean, positive when better"),
        *(text for name, text in sizes.items() if "effect" in parts and data[name].notna().any()),
        when("p" in parts, f"p is adjusted within its family ({tests})"),
    ]
    spread, single = when("sd" in parts and data["sd"].notna().any(), " ± SD"), data["units"] == 1
    sentences = [
        f"Mean{spread} over {over}{when('interval' in parts, f', with its {level(plan.alpha)} interval')}.",
        when(ranged, f"With {FEW_UNITS} or fewer, the range is given."),
        *(
            f"For {terms.endpoint(plan, key)}, only {terms.runs_where(plan, given)} count."
            for key in data["endpoint"].unique()
            if (given := plan.endpoints[key].given)
        ),
        when(data["best"].any(), "Bold marks the best mean, which need not be significantly better."),
        when(data["best"].any() and single.any() and not single.all(), "A single value is never marked."),
        when(any(against), f"Against {terms.arm(plan, first['baseline'])}: {'; '.join(filter(None, against))}."),
        when("p" in parts and plan.looks, "A confirmatory p also allows for the study's interim looks."),
        when("p" in parts and (tested["role"] == "exploratory").any(), "† Exploratory."),
    ]
    return literal(" ".join(filter(None, sentences)))
