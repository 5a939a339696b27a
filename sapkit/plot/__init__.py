"""Figures. Each function takes a frame and an optional `ax`, and returns the axes that it drew on.

None knows a plan, computes a statistic, or changes matplotlib's settings. Given an empty frame, each returns None.
"""

from sapkit.plot.bars import shares
from sapkit.plot.grids import heat_grid
from sapkit.plot.intervals import arms, forest
from sapkit.plot.lines import curves
from sapkit.plot.points import cost_against_success
from sapkit.plot.ranks import ranking
from sapkit.plot.tasks import by_task

__all__ = ["arms", "by_task", "cost_against_success", "curves", "forest", "heat_grid", "ranking", "shares"]
