"""The findings that a plan registers, each with every default resolved."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING, Literal

from sapkit.plan.endpoints import Test
from sapkit.plan.experiment import Correction, Role, Unit
from sapkit.plan.looks import Look

if TYPE_CHECKING:
    from sapkit.plan.schema import Plan


@dataclass(frozen=True)
class FindingSpec:
    """One comparison, endpoint and pocket in one family, and how it is to be analysed."""

    family: str
    comparison: str
    endpoint: str
    pocket: str
    role: Role
    alpha: float
    """The level of its test and its interval: the family's, or an interim look's share of that."""
    correction: Correction
    treatment: str
    comparator: str
    paired: bool
    unit: Unit
    """The plan's, or the pair in a study without tasks."""
    seeds: int | None
    """For each task and arm, where the plan writes them out."""
    binary: bool
    given: str | None
    ratio: bool
    sign: Literal[1, -1]
    """Multiplies a difference so that positive favours the treatment."""
    test: Test
    reduce: Literal["median", "mean"]
    margin: float | None
    """Set when the finding is under the non-inferiority rule: a negative gain, in logarithms for a ratio."""
    reads: Literal["bound", "estimate"]
    """What must clear `margin`."""
    equivalence: float | None
    """Set when the finding tests for equivalence within this margin, in place of a difference."""
    look: Look | None = None
    """Set by `decision.levels.at_look`, with the family's level as `overall_alpha`."""
    overall_alpha: float | None = None
    seeds_by_arm: tuple[int | None, int | None] = (None, None)
    """`seeds` for the treatment and for the comparator, either of which may have its own count."""
    grouping: Literal["clusters", "benchmarks"] | None = None
    """What the tasks are grouped in."""
    levels: tuple[str, ...] = ()
    """The levels of a second factor that it reads, where the plan names them."""
    between: bool = False
    """It compares the arms' difference at its first level with that at its second."""

    judged: bool = False
    """Its values are a judge's, and reference labels correct them."""

    @property
    def design(self) -> str:
        """The key of its design, which says what is independent and how much each task weighs."""
        if self.judged:
            return "judged"
        return "runs" if self.unit == "run" else "between" if self.between else self.grouping or "plain"

    @property
    def family_alpha(self) -> float:
        """What an adjusted p must reach."""
        return self.overall_alpha or self.alpha

    @property
    def interim(self) -> bool:
        """It is analysed at a look before the last."""
        return self.look is not None and not self.look.last

    @property
    def bad(self) -> float:
        """A binary endpoint's bad outcome."""
        return float(self.sign < 0)

    @property
    def key(self) -> tuple[str, str, str, str]:
        return self.family, self.comparison, self.endpoint, self.pocket


def expand(plan: "Plan") -> Iterator[FindingSpec]:
    """Each family's product of comparisons, endpoints and pockets, in the plan's order."""
    margins = {rule.endpoint: rule for rule in plan.rules.margins}
    for family_name, family in plan.families.items():
        for comparison_name, endpoint_name, pocket in product(family.comparisons, family.endpoints, family.pockets):
            comparison, endpoint = plan.comparisons[comparison_name], plan.endpoints[endpoint_name]
            test = endpoint.test_for(comparison.paired, of_means=plan.reads_means)
            veto = margins.get(endpoint_name) if family.role == "confirmatory" and not comparison.between else None
            yield FindingSpec(
                family=family_name,
                comparison=comparison_name,
                endpoint=endpoint_name,
                pocket=pocket,
                role=family.role,
                alpha=family.alpha or plan.alpha,
                correction=family.applied_correction,
                treatment=comparison.treatment,
                comparator=comparison.comparator,
                paired=comparison.paired,
                unit=plan.counted_unit,
                seeds=plan.written_seeds(pocket),
                binary=endpoint.kind == "binary",
                given=endpoint.given,
                ratio=endpoint.scale == "ratio",
                sign=1 if endpoint.better == "higher" else -1,
                test=test,
                reduce=endpoint.reduce_for(test),
                margin=veto.analysed(plan) if veto else None,
                reads=veto.reads if veto else "bound",
                equivalence=family.equivalence.get(endpoint_name),
                seeds_by_arm=(
                    plan.written_seeds(pocket, comparison.treatment),
                    plan.written_seeds(pocket, comparison.comparator),
                ),
                grouping="clusters" if plan.columns.cluster else "benchmarks" if plan.columns.benchmark else None,
                levels=comparison.between or plan.levels_in(pocket),
                between=bool(comparison.between),
                judged=bool(endpoint.reference),
            )
