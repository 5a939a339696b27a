"""One line of a plan that stands for many comparisons. It is expanded on loading, so a frozen plan lists them all."""

from itertools import combinations
from typing import Annotated, Any, NoReturn

from pydantic import Field, ValidationError
from pydantic_core import PydanticCustomError

from sapkit.plan.base import Described, Name, Names
from sapkit.plan.experiment import Arm


class ComparisonSet(Described):
    """Several comparisons, each named `TREATMENT_vs_COMPARATOR`. A family lists the set by its own name."""

    each_against: Name | None = None
    """Every other arm under `arms` that is not retired is a treatment, and this arm the comparator."""
    all_pairs: Annotated[Names, Field(max_length=200)] = ()
    """Every two of these arms, the earlier as the treatment."""
    paired: bool = True
    """As for one comparison."""


def _refuse(name: str, message: str) -> NoReturn:
    raise PydanticCustomError("inconsistent", "{message}", {"key": f"comparisons.{name}", "message": message})


def _members(name: str, given: dict[str, Any], arms: Any) -> dict[str, dict[str, Any]]:
    try:
        chosen = ComparisonSet.model_validate(given)
        active = [arm for arm in arms if not Arm.model_validate(arms[arm]).retired] if isinstance(arms, dict) else []
    except ValidationError as error:
        first = error.errors()[0]
        _refuse(name, f"{first.get('ctx', {}).get('key', '.'.join(map(str, first['loc'])))}: {first['msg']}")
    if chosen.each_against and chosen.all_pairs:
        _refuse(name, "it has both `each_against` and `all_pairs`. Keep one.")
    base = chosen.each_against
    pairs = [(arm, base) for arm in active if arm != base] if base else list(combinations(chosen.all_pairs, 2))
    if not pairs:
        _refuse(name, "it needs two arms or more. `each_against` takes them from the plan's `arms`.")
    return {f"{a}_vs_{b}": {"treatment": a, "comparator": b, "paired": chosen.paired} for a, b in pairs}


def expand_comparisons(plan: Any) -> Any:
    """Replace each set by its members, under `comparisons` and in the families that list it."""
    given = plan.get("comparisons") if isinstance(plan, dict) else None
    if not isinstance(given, dict):
        return plan
    sets = {
        name: _members(name, entry, plan.get("arms"))
        for name, entry in given.items()
        if isinstance(entry, dict) and entry.keys() & {"each_against", "all_pairs"}
    }
    if not sets:
        return plan
    comparisons = {name: entry for name, entry in given.items() if name not in sets}
    for name, members in sets.items():
        for member, entry in members.items():
            if comparisons.setdefault(member, entry) != entry:
                _refuse(name, f"it makes {member!r}, which is already another comparison. Rename that one.")

    def expanded(family: Any) -> Any:
        names = family.get("comparisons") if isinstance(family, dict) else None
        names = [names] if isinstance(names, str) else names
        if not (isinstance(names, list) and all(isinstance(name, str) for name in names)):
            return family
        return family | {"comparisons": [member for name in names for member in sets.get(name, [name])]}

    families = plan.get("families", {})
    if isinstance(families, dict):
        families = {name: expanded(family) for name, family in families.items()}
    return plan | {"comparisons": comparisons, "families": families}
