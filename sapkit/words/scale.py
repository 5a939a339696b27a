"""How one endpoint's numbers are written: rates in points, money with its sign, and all to a fitting precision."""

from dataclasses import dataclass, replace
from typing import Self

from sapkit.plan import Plan
from sapkit.words import terms
from sapkit.words.numbers import ABSENT, decimals, number, percent


@dataclass(frozen=True)
class Scale:
    binary: bool
    ratio: bool
    units: str
    currency: str
    places: int | None = None
    """For a difference. None gives three digits."""

    @classmethod
    def of(cls, plan: Plan, key: str) -> Self:
        endpoint = plan.endpoints[key]
        currency = endpoint.currency(key) or ""
        units = "" if currency else terms.units_of(plan, key)
        return cls(endpoint.kind == "binary", endpoint.scale == "ratio", units, currency)

    def for_interval(self, low: float | None, high: float | None) -> Self:
        """With two digits of the interval's width. They depend on nothing else, so a number reads alike everywhere."""
        return replace(
            self, places=decimals(high - low, 2) if low is not None and high is not None and high > low else None
        )

    def as_difference(self) -> Self:
        """For a figure that is a plain difference, even where the findings are ratios."""
        return replace(self, ratio=False)

    @property
    def factor(self) -> float:
        """From a value to its place on an axis."""
        return 100 if self.binary else 1

    @property
    def difference_units(self) -> str:
        return "points" if self.binary else "" if self.ratio else self.units

    def bare(self, value: float | None) -> str:
        """A difference or a ratio, without its units."""
        if value is None:
            return ABSENT
        if self.ratio:
            return f"×{number(value, self.places)}"
        return self._with_currency(number(self.factor * value, 1 if self.binary else self.places, signed=True))

    def difference(self, value: float | None) -> str:
        return ABSENT if value is None else f"{self.bare(value)} {self.difference_units}".rstrip()

    def size(self, value: float) -> str:
        """A difference without its sign."""
        return self.difference(abs(value)).lstrip("+")

    def level(self, value: float | None, like: float | None = None, places: int | None = None) -> str:
        """One arm's value. A spread or a limit takes its precision from the value that it is `like`."""
        if value is None or value != value:
            return ABSENT
        if self.binary:
            return percent(value, 1 if places is None else places)
        fitting = decimals(like or value, 3 if self.currency else 4)
        return self._with_currency(number(value, fitting if places is None else places))

    def _with_currency(self, text: str) -> str:
        digits = text.lstrip("+−")
        return text[: len(text) - len(digits)] + self.currency + digits
