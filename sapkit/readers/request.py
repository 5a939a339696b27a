"""What the readers need to know of a plan."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from sapkit.plan import Plan
from sapkit.plan.layout import Layout
from sapkit.readers.table import Column


@dataclass(frozen=True)
class Request:
    """The columns to read and how the files are arranged. With no columns, the files are being explored."""

    columns: Mapping[str, Column] = field(default_factory=dict)
    layout: Layout = field(default_factory=Layout)
    arms: tuple[str, ...] = ()
    """The arms that the plan names, unless it takes whichever there are."""
    real_names: frozenset[str] = frozenset()
    """Names that are never those of a summary row."""
    normalised: bool = False
    """sapkit laid the rows out, so each is a run."""

    @classmethod
    def of(cls, plan: Plan, columns: Mapping[str, Column]) -> "Request":
        tasks = (task for pocket in ("all", *plan.pockets) for task in plan.pocket(pocket).task_ids)
        ranked = plan.leaderboard.arms if plan.leaderboard else ()
        arms = tuple(dict.fromkeys((*plan.compared_arms, *ranked, *plan.arms)))
        real_names = frozenset((*plan.layout.keep, *tasks, *arms))
        return cls(columns, plan.layout, () if plan.uses_arm("") else arms, real_names)

    def role(self, name: str) -> str:
        """The key under the plan's `columns` that names a column, such as `arm`, or else a blank."""
        key = self.columns[name].key if name in self.columns else ""
        return key.removeprefix("columns.") if key.startswith("columns.") else ""

    def columns_for(self, role: str) -> list[str]:
        return [name for name in self.columns if self.role(name) == role]

    def column_for(self, role: str) -> str:
        return next(iter(self.columns_for(role)), role)

    @property
    def measures(self) -> list[str]:
        """The columns of numbers and outcomes that must be there."""
        return [name for name, each in self.columns.items() if each.required and each.kind in ("number", "binary")]
