"""A `cached_property` for the objects that a simulation's threads each make for themselves."""

import functools
import sys
from contextlib import nullcontext
from typing import TYPE_CHECKING

if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property
else:

    class cached_property(functools.cached_property):
        """Python 3.11's holds one lock for all instances while it computes, so the threads would take turns."""

        lock = property(lambda self: nullcontext(), lambda self, lock: None)


__all__ = ["cached_property"]
