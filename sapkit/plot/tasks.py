"""Each task's value in two arms."""

from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns

from sapkit.plot.axes import AxesLike, column, drawing, lines_in, named_rows, panels, plain_ticks, returned
from sapkit.present.style import BLUE, GREY, INK, label


@drawing
def by_task(units: pd.DataFrame, names: tuple[str, str] = ("treatment", "comparator"), *, ax: AxesLike = None) -> Any:
    """Draw a row for each task, with a line from the comparator's value to the treatment's.

    Parameters
    ----------
    units : From `sapkit.to_units`, for one comparison and pocket, with the task as the unit. Tasks are drawn in the
        order in which they first appear. There is a panel for each `endpoint`, or each `panel` if that column exists.
    names : What to call the two arms.
    ax : Axes to draw on, one for each panel.

    Returns
    -------
    The axes, or an array of them.

    Examples
    --------
    >>> import sapkit
    >>> study = sapkit.open_study(sapkit.example("documentation-experiment"), overrides="unit=task")
    >>> units = sapkit.to_units(study.plan, study.runs, "confirmatory")
    >>> len(by_task(units.query("endpoint == 'cost'")).get_yticks())
    7
    """
    tasks = pd.Index(units["task"].unique())
    texts = [label(task, 30) for task in tasks]
    groups = list(units.groupby(column(units, "panel", column(units, "endpoint", "value")), sort=False))
    every = panels(ax, 0.8 + len(tasks) * (0.015 + 0.12 * lines_in(texts)), columns=len(groups), sharey=True)
    for axes, (title, rows) in zip(every, groups, strict=True):
        y, new, old = tasks.get_indexer(rows["task"]), np.asarray(rows["treatment"]), np.asarray(rows["comparator"])
        axes.hlines(y, new, old, color=GREY, linewidth=0.8, zorder=1)
        hollow = {"facecolor": "white", "edgecolor": INK, "linewidth": 0.8}
        sns.scatterplot(x=old, y=y, s=32, label=label(names[1], 30), legend=False, ax=axes, **hollow)
        sns.scatterplot(x=new, y=y, s=15, color=BLUE, linewidth=0, label=label(names[0], 30), legend=False, ax=axes)
        named_rows(axes, texts)
        axes.set_xlabel(label(title, 60 // len(groups)))
        axes.grid(axis="y")
        plain_ticks(axes, most=max(2, 5 - len(groups)))
    handles, keys = every[0].get_legend_handles_labels()
    if ax is None:
        every[0].figure.legend(handles[::-1], keys[::-1], loc="outside upper right", ncols=2)
    else:
        every[0].legend(handles[::-1], keys[::-1])
    return returned(every)
