"""The `layout` block."""

from sapkit.plan.base import Block


class Layout(Block):
    pass
