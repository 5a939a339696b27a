"""The `contract` block."""

from sapkit.plan.base import Block


class Contract(Block):
    pass
