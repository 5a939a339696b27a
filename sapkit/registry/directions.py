"""A direction is never assumed where an endpoint's name suggests the opposite, unless it is already on record."""

from collections.abc import Mapping

from sapkit.errors import InputError
from sapkit.plan import Plan, load_plan
from sapkit.plan.directions import suggests_lower
from sapkit.plan.endpoints import Endpoint
from sapkit.registry.archive import Archive, carried_overrides
from sapkit.registry.record import Record


def assumed_directions(plan: Plan) -> dict[str, str]:
    """The endpoints that leave `better` out although a word suggests `lower`, each with that word."""
    unwritten = {name: each for name, each in plan.endpoints.items() if "better" not in each.model_fields_set}
    return _doubtful(unwritten)


def require_directions(plan: Plan, record: Record, archive: Archive | None) -> None:
    """Refuse such an endpoint, unless the plan was frozen with it or a report was built with it."""
    assumed = assumed_directions(plan)
    settled = _settled(plan, record, archive) if assumed else set()
    for name, word in assumed.items():
        if name not in settled:
            raise InputError(
                f"{plan.path or 'the plan'}: endpoints.{name}: {word!r} suggests that lower is better, and the "
                "default is higher. Add `better: lower`, or `better: higher` if more really is better."
            )


def _settled(plan: Plan, record: Record, archive: Archive | None) -> set[str]:
    settled: set[str] = set()
    if record.entries:
        frozen = record.versions[-1].plan.get("endpoints", {})
        settled.update(_doubtful({name: Endpoint.model_validate(rules) for name, rules in frozen.items()}))
    if archive and plan.path:
        settled.update(assumed_directions(load_plan(plan.path, carried_overrides(plan.folder))))
    return settled


def _doubtful(endpoints: Mapping[str, Endpoint]) -> dict[str, str]:
    higher = {name: endpoint for name, endpoint in endpoints.items() if endpoint.better == "higher"}
    words = {name: suggests_lower(name, *endpoint.added(name), endpoint.units) for name, endpoint in higher.items()}
    return {name: word for name, word in words.items() if word}
