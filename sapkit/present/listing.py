"""Cited lines of a file, which the page numbers so that each has an address."""

from collections.abc import Sequence
from typing import Any

from sapkit.present.blocks import Quote


class Listing(Quote):
    """Lines shown exactly, the first of which is line `first` of its file. Line 12 is at `#PLACE-L12` in the page."""

    def __init__(self, lines: Sequence[str], first: int, place: str) -> None:
        super().__init__("\n".join(" ".join(line.splitlines()) for line in lines))  # a form feed starts no new line
        self.first, self.place = first, place

    def parts(self) -> dict[str, Any]:
        return super().parts() | {"attributes": f'{{first={self.first} place="{self.place}"}}'}
