"""Each figure that the `sizing` block states, beside the computed one, and whether a conclusion turns on it."""

import datetime
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

from sapkit.analyses.sizing.items import ItemSet, supported
from sapkit.analyses.sizing.questions import SizedDelta
from sapkit.plan import Plan
from sapkit.plan.sizing import Sizing
from sapkit.plan.stated import Stated
from sapkit.stats.stated import agrees

Kind = Literal["count", "power", "items", "half_width"]


@dataclass(frozen=True)
class AuditedFigure:
    kind: Kind
    of: str
    """The question of a count or a power; the stratum of a number of items or a half-width."""
    at: float | None
    """The difference, or for a half-width the rate."""
    stated: float
    date: datetime.date | None
    computed: float
    agrees: bool
    stated_conclusion: str
    conclusion: str

    @property
    def flips(self) -> bool:
        """Whether the stated figure leads to another conclusion. It can, even when the two agree."""
        return self.stated_conclusion != self.conclusion


def _audited(
    kind: Kind, of: str, at: float | None, stated: Stated, computed: float, conclude: Callable[[float], str]
) -> AuditedFigure:
    close = agrees(stated.value, computed, count=kind in ("count", "items"))
    return AuditedFigure(
        kind, of, at, stated.value, stated.date, computed, close, conclude(stated.value), conclude(computed)
    )


def _enough(has: float, needs: float) -> str:
    return "powered" if has >= needs else "short"


def _answers(rows: Sequence[SizedDelta], items: float) -> str:
    powered = sum(items >= row.binding.required for row in rows)
    return f"powered for {powered} of its {len(rows)} differences" if rows else "used by no question"


def _quotable(sizing: Sizing, half_width: float) -> str:
    wanted = supported(half_width, sizing)
    return f"within ±{100 * wanted:g} points" if wanted else "description only"


def audit(plan: Plan, strata: dict[str, ItemSet], rows: Sequence[SizedDelta]) -> Iterator[AuditedFigure]:
    """Counts and powers are audited at the plan's alpha, uncorrected, as they are usually published."""
    assert plan.sizing
    sizing = plan.sizing
    for name, question in sizing.questions.items():
        own = [row for row in rows if row.question == name]
        for row, stated in zip(own, question.stated, strict=False):
            if stated:
                yield _audited("count", name, row.delta, stated, row.single.required, partial(_enough, row.available))
        for row, stated in zip(own, question.stated_power, strict=False):
            if stated:
                yield _audited("power", name, row.delta, stated, row.single.power, partial(_enough, needs=sizing.power))
    for name, stratum in sizing.strata.items():
        if stratum.stated:
            answers = partial(_answers, [row for row in rows if row.stratum == name])
            yield _audited("items", name, None, stratum.stated, strata[name].items, answers)
        for rate, stated in zip(sizing.precision_at, stratum.stated_half_width, strict=False):
            if stated:
                computed = strata[name].half_width(rate, plan.alpha)
                yield _audited("half_width", name, rate, stated, computed, partial(_quotable, sizing))
