"""A figure that was published or promised, which sapkit audits against its own."""

import datetime
from typing import Any

from pydantic import field_validator, model_validator

from sapkit.plan.base import Block


class Stated(Block):
    """A stated figure: a bare number, or `{value, date}`."""

    value: float
    """The figure as it was stated."""
    date: datetime.date | None = None
    """When it was stated, as YYYY-MM-DD."""

    @model_validator(mode="before")
    @classmethod
    def _bare_number(cls, given: Any) -> Any:
        return given if isinstance(given, dict | Stated) else {"value": given}

    @field_validator("date", mode="before")
    @classmethod
    def _calendar_date(cls, given: Any) -> Any:
        """Pydantic alone would read a bare number as seconds since 1970."""
        try:
            return datetime.date.fromisoformat(given) if isinstance(given, str) else given
        except ValueError:
            raise ValueError(f"{given!r} is not a date. Write it as YYYY-MM-DD.") from None
