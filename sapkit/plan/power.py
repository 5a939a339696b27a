"""The `power` block."""

from sapkit.plan.base import Block


class Power(Block):
    pass
