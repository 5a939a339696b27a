"""What every block of a plan shares. A field's docstring is its entry in the plan reference."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic_core import PydanticCustomError

from sapkit.errors import suggest

if TYPE_CHECKING:
    from sapkit.plan.schema import Plan

T = TypeVar("T")

Problem = tuple[str, str]
"""A dotted key, and what is wrong there."""


def as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def distinct(values: tuple[T, ...]) -> tuple[T, ...]:
    seen = set()
    for value in values:
        if value in seen:
            raise ValueError(f"{value!r} is listed twice. Remove one.")
        seen.add(value)
    return values


Name = Annotated[str, Field(min_length=1)]
Names = Annotated[tuple[Name, ...], BeforeValidator(as_list), AfterValidator(distinct)]
SomeNames = Annotated[Names, Field(min_length=1)]
Filter = dict[Name, Annotated[tuple[str, ...], BeforeValidator(as_list), Field(min_length=1)]]
Level = Annotated[float, Field(gt=0, lt=1)]
Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=1, le=10**9)]


class Block(BaseModel):
    """A mapping in the plan. It is immutable, and refuses keys that it does not know."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        """Name the nearest key for an unknown one, and let an empty or null optional key take its default."""
        if given in ("", None):
            return {}
        if not isinstance(given, dict):
            return given
        for key in given:
            if key not in cls.model_fields:
                remedy = suggest(key, cls.model_fields)
                raise PydanticCustomError("unknown_key", "unknown key. {remedy}", {"key": key, "remedy": remedy})
        return {
            key: value
            for key, value in given.items()
            if value not in ("", "~", "null", None) or cls.model_fields[key].is_required()
        }

    def problems(self, plan: "Plan") -> Iterator[Problem]:
        """What is wrong between this block and the rest of the plan. Keys are relative to this block."""
        return iter(())


class Described(Block):
    """A named element of the plan."""

    description: str | None = None
    """What it is, in a sentence or two. The report prints it."""


class Labelled(Described):
    """An element that the report may call by another name."""

    label: Name | None = None
    """A short name for sentences, tables and figures, such as `Runs solved`."""


def unknown(key: str, names: Iterable[str | None], valid: Iterable[str], what: str) -> Iterator[Problem]:
    """A problem at `key` for each name that is not among the valid ones."""
    choices = list(valid)
    for name in names:
        if name is not None and name not in choices:
            yield key, f"there is no {what} {name!r}. {suggest(name, choices)}"
