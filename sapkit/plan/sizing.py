"""The `sizing` block."""

from sapkit.plan.base import Block


class Sizing(Block):
    pass
