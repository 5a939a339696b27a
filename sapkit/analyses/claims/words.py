"""A paper's claims in sentences: what is wrong with each, and their part of the first page."""

from collections.abc import Iterator

import pandas as pd

from sapkit.analyses.claims.multiplicity import MOST_UNPOOLED
from sapkit.analyses.claims.standing import SOUND, Claims
from sapkit.analyses.frames import records
from sapkit.plan import Plan
from sapkit.present import show
from sapkit.present.blocks import Prose, literal
from sapkit.present.links import link
from sapkit.words import terms
from sapkit.words.numbers import count, exact, name, names, number, when

_MOST_NAMED = 4

QUANTITIES = {
    "ci_low": "lower limit",
    "ci_high": "upper limit",
    "p_adjusted": "adjusted p",
    "cohens_d": "Cohen's d",
    "cliffs_delta": "Cliff's delta",
    "relative_improvement": "relative improvement",
    "sd": "SD",
    "runs": "number of runs",
}
_PLAINLY = {
    "contradicted": "The data show the opposite.",
    "withheld": "The result is clear, but rests on runs that are missing or do not count yet.",
    "trend": "The result could be chance, given how many comparisons were made.",
    "not shown": "The data do not show this.",
    "no claim": "It rests on one run or none.",
}


def computed(value: float | None) -> str:
    """An audited number, on the scale on which a claim states it."""
    return "none" if value is None else number(value)


def wrong_numbers(numbers: pd.DataFrame) -> Iterator[tuple[str, str]]:
    """Each claim of `audit_numbers` that states a wrong number, and a clause of plain text that says which."""
    for row in records(numbers[~numbers["agrees"]]):
        stated = f"{QUANTITIES.get(row['quantity'], row['quantity'])} as {exact(row['stated'])}"
        dated = when(row["date"], f" (on {row['date']})")
        found = "no such number" if row["computed"] is None else computed(row["computed"])
        yield row["claim"], f"gives the {stated}{dated}, where the data give {found}"


def corrections(numbers: pd.DataFrame, claim: str) -> str:
    """Markdown: a sentence for each wrong number in a claim."""
    return " ".join(f"It {literal(text)}." for _, text in wrong_numbers(numbers[numbers["claim"] == claim]))


def split_test_sets(plan: Plan, together: pd.DataFrame) -> Iterator[tuple[str, int, list[str]]]:
    """Each test set of `correct_together` that no one correction covers: its name, comparisons and families."""
    for (endpoint, pocket), rows in together[together["split"]].groupby(["endpoint", "pocket"], sort=False):
        yield test_set(plan, endpoint, pocket), (~rows["repeat"]).sum(), rows["family"].unique().tolist()


def test_set(plan: Plan, endpoint: str, pocket: str) -> str:
    return terms.endpoint(plan, endpoint) + when(pocket != "all", f" in {terms.pocket(plan, pocket)}")


def multiplicity(plan: Plan, together: pd.DataFrame) -> Prose | None:
    """The reading of `correct_together`."""
    warnings = [
        f"**{count(size, 'comparison')} share the test set {name(title)}, and no one correction covers them.** "
        f"They are in {names(families)}."
        for title, size, families in split_test_sets(plan, together)
    ]
    clear = f"No test set has more than {MOST_UNPOOLED} comparisons without one correction over them."
    return show.sentences(*warnings) or (Prose(clear) if len(together) else None)


def unsound(found: Claims | None) -> int:
    """How many claims say more than their evidence."""
    return int((~found.claims["standing"].dropna().isin(SOUND)).sum()) if found else 0


def summary(found: Claims | None) -> Prose | None:
    """The first page: the claims that say more than their evidence, each with the reason."""
    if not found or (claims := found.claims.dropna(subset="standing")).empty:
        return None
    weak = claims[~claims["standing"].isin(SOUND)].sort_values(
        "standing", key=lambda standing: ~standing.isin(["misstated", "contradicted"]), kind="stable"
    )
    sound = len(claims) - len(weak)
    lead = f"Of the paper's {len(claims):,} claims, {sound or 'none'} can stand as written."
    if len(claims) == 1:
        lead = f"The paper's claim {'can' if sound else 'cannot'} stand as written."
    said = [
        " ".join(
            filter(
                None,
                [
                    link(f"“{literal(row.text)}”", "claim", row.claim),
                    _PLAINLY.get(row.standing),
                    corrections(found.numbers, row.claim),
                ],
            )
        )
        for row in weak.head(_MOST_NAMED).itertuples()
    ]
    more = when(len(weak) > len(said), f"{count(len(weak) - len(said), 'more claim')} cannot stand either.")
    return show.sentences(
        *said, more, lead=f"**{lead}**" + when(sound, " These cannot:" if len(weak) > 1 else " This one cannot:")
    ) or Prose(f"**{lead}**")
