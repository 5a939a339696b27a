"""A simulated judge. The scenario describes the truth, which the labels give and the judge gives with errors."""

import numpy as np

from sapkit.plan import Plan
from sapkit.plan.drawing import drawn_order
from sapkit.plan.endpoints import Endpoint
from sapkit.plan.power import Outcome
from sapkit.simulation.design import Design
from sapkit.stats.arrays import Bools, Floats


def drawn_in(plan: Plan, design: Design, endpoint: str) -> Bools:
    """Which of a design's tasks get labels. A design of pockets alone has only their share of the listed tasks."""
    reference, tasks = plan.references[endpoint], [task for group in design.groups for task in group.labels]
    listed = () if "all" in design.members else plan.pocket("all").task_ids
    return np.isin(tasks, drawn_order(listed or tasks, reference.seed)[: reference.tasks])


def judged(rng: np.random.Generator, endpoint: Endpoint, outcome: Outcome, truth: Floats) -> Floats:
    """It errs alike in both arms, as much as `reference.agreement` assumes."""
    assert endpoint.reference
    agreement = endpoint.reference.agreement
    if endpoint.kind == "binary":
        return np.where(rng.random(truth.shape, dtype=np.float32) < agreement, truth, 1 - truth)
    errors = rng.standard_normal(truth.shape) * outcome.sd * np.sqrt(agreement**-2 - 1)
    return truth * np.exp(errors) if outcome.relative else truth + errors
