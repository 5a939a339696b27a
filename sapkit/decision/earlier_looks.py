"""Harm that an earlier look showed. The study should have stopped there, so later runs cannot undo it."""

import numpy as np

from sapkit.data.cells import Cells
from sapkit.data.samples import Samples
from sapkit.decision.evidence import Evidence, Weighed
from sapkit.decision.verdict import Decision


def first_harms(cells: Cells) -> dict[tuple[str, ...], int]:
    """By its key, the first look before the latest at which each confirmatory finding was significantly harmful."""
    plan, harms = cells.plan, dict[tuple[str, ...], int]()
    for number in range(1, cells.look.number if cells.look else 0):
        samples = Samples(cells.at_look(number))
        weighed = [Weighed(plan, spec, samples.of(spec)) for spec in plan.confirmatory]
        decision = Decision(plan, [one.spec for one in weighed], Evidence.stack(weighed))
        harmful = (decision.standing.harmful & ~decision.tolerated)[0]
        harms = {plan.confirmatory[column].key: number for column in np.flatnonzero(harmful)} | harms
    return harms
