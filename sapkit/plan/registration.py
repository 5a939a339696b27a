"""The blocks that registration reads."""

from sapkit.plan.base import Block, Name, SomeNames

Sources = dict[Name, SomeNames]


class Shakedown(Block):
    pass
