"""The Endpoints chapter: exact definitions, and the outcomes that count against the treatment."""

from sapkit.present import terms
from sapkit.present.blocks import Prose, Table, bullets, literal
from sapkit.present.rules import failure_condition
from sapkit.present.topics import needs
from sapkit.present.wording import count, name, names, when
from sapkit.readers.table import CACHE_READS
from sapkit.study import Study


@needs("endpoints")
def definitions(study: Study) -> Table:
    plan = study.plan
    described = any(own.description for own in plan.endpoints.values())
    rows = [
        {"Endpoint": key, "Kind": own.kind, "Better": own.better, "From the columns": terms.definition(plan, key)}
        | ({"Meaning": own.description or ""} if described else {})
        for key, own in plan.endpoints.items()
    ]
    return Table(rows, "The endpoints.", "tbl-endpoints")


@needs("budget")
def budgets(study: Study) -> Prose:
    plan, items = study.plan, []
    for key in (key for key, own in plan.endpoints.items() if own.within):
        text = f"{name(key)} counts a success only if {literal(terms.budget(plan, key))}."
        if cells := study.cells:
            over = int((cells.included & (cells.raw[key] == 1) & (cells.values[key] == 0)).sum())
            text += f" That turned {count(over, 'analysed success', 'analysed successes')} into failures."
        items.append(text)
    return Prose(bullets(items))


@needs("tokens")
def tokens(study: Study) -> Prose:
    """Which columns each token count adds and leaves out."""
    items = []
    for key, own in study.plan.endpoints.items():
        if own.counts_tokens(key):
            text = f"{name(key)} adds {names(own.added(key), most=None)}"
            text += f", and takes off {names(own.subtract, most=None)}." if own.subtract else "."
            if CACHE_READS in own.added(key):
                text += " **It includes cache reads.**"
            elif study.cells and CACHE_READS in study.cells.frame and CACHE_READS not in own.subtract:
                text += f" The results also have {name(CACHE_READS)}, which it does not add."
            items.append(text)
    return Prose(bullets(items))


@needs("confirmatory")
def against(study: Study) -> Prose:
    plan = study.plan
    items = [
        f"Significantly {'lower' if sign > 0 else 'higher'} {name(endpoint)} with the treatment."
        for endpoint, sign in {spec.endpoint: spec.sign for spec in plan.confirmatory}.items()
    ]
    if any(spec.equivalence for spec in plan.confirmatory):
        items.append("Where equivalence is tested, the harm must lie beyond its margin.")
    for key in plan.rules.failure_conditions:
        holds = study.analysis is not None and key in study.analysis.failures
        items.append(f"The condition {name(key)}: {failure_condition(study, key)}" + when(holds, " **This holds.**"))
    return Prose(bullets(items))
