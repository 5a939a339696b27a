"""The `claims` block."""

from sapkit.plan.base import Block


class Claim(Block):
    pass
