"""Each endpoint's exact definition, and the outcomes that count against the treatment."""

from collections.abc import Collection

import pandas as pd

from sapkit.analyses.experiment.analysis import failures_met
from sapkit.analyses.experiment.finding import rows_of
from sapkit.analyses.experiment.reasons import interaction
from sapkit.data.runs import Runs, cells_of, is_empty
from sapkit.plan import Plan
from sapkit.present import show
from sapkit.present.blocks import Prose, literal
from sapkit.readers.table import CACHE_READS
from sapkit.words import rules, terms
from sapkit.words.numbers import capital, count, name, names, when


def definitions(plan: Plan) -> pd.DataFrame:
    """One row for each endpoint."""
    rows = [
        (terms.endpoint(plan, key), endpoint.kind, endpoint.better, terms.definition(plan, key), endpoint.description)
        for key, endpoint in plan.endpoints.items()
    ]
    frame = pd.DataFrame(rows, columns=["endpoint", "kind", "better", "from the columns", "meaning"])
    return frame.set_index("endpoint").dropna(axis=1, how="all")


def over_budget(plan: Plan, runs: Runs) -> pd.Series:
    """For each endpoint with a budget, the included successes that it turned into failures. Blank without runs."""
    keys = [key for key, endpoint in plan.endpoints.items() if endpoint.within]
    if not keys or is_empty(runs):
        return pd.Series(index=keys, dtype=float, name="over_budget")
    cells = cells_of(plan, runs)
    over = [(cells.included & (cells.raw[key] == 1) & (cells.values[key] == 0)).sum() for key in keys]
    return pd.Series(over, keys, name="over_budget")


def budgets(plan: Plan, over: pd.Series) -> Prose | None:
    return show.sentences(
        *(
            f"{name(terms.endpoint(plan, key))} counts a success only if {literal(terms.budget(plan, key))}."
            + (
                ""
                if pd.isna(size)
                else f" That turned {count(size, 'analysed success', 'analysed successes')} into failures."
            )
            for key, size in over.items()
        )
    )


def tokens(plan: Plan, columns: Collection[str]) -> Prose | None:
    """Which of the results' columns each count of tokens adds and leaves out."""
    items = []
    for key, endpoint in plan.endpoints.items():
        if endpoint.counts_tokens(key):
            text = f"{name(terms.endpoint(plan, key))} adds {names(endpoint.added(key), most=None)}"
            text += f", and takes off {names(endpoint.subtract, most=None)}." if endpoint.subtract else "."
            if CACHE_READS in endpoint.added(key):
                text += " **It includes cache reads.**"
            elif CACHE_READS in columns and CACHE_READS not in endpoint.subtract:
                text += f" It does not add {name(CACHE_READS)}."
            items.append(text)
    return show.sentences(*items)


def against(plan: Plan, tests: pd.DataFrame) -> Prose | None:
    """The outcomes that would give the verdict `against`. A failure condition that holds in `tests` is marked."""
    items = [
        f"Significantly {'lower' if sign > 0 else 'higher'} {name(terms.endpoint(plan, key))} with "
        f"{terms.arms_named(plan, plan.treatments, last='or')}."
        for key, sign in {spec.endpoint: spec.sign for spec in plan.confirmatory if not spec.between}.items()
    ]
    items += [
        f"{capital(interaction(plan, spec, 'is significantly smaller'))}." for spec in plan.confirmatory if spec.between
    ]
    if plan.rules.success == "non_inferior":
        items.append("Where there is a margin, the whole interval must lie beyond it.")
    if any(spec.equivalence for spec in plan.confirmatory):
        items.append("Where equivalence is tested, the harm must lie beyond its margin.")
    holding = failures_met(plan, rows_of(plan, tests))
    for key in plan.rules.failure_conditions:
        items.append(
            f"The condition {name(key)}: {rules.failure_condition(plan, key)}"
            + when(key in holding, " **This holds.**")
        )
    return show.sentences(*items)
