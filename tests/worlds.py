"""Scenarios for the simulation's tests."""

import numpy as np

from sapkit.plan.power import Scenario
from sapkit.simulation.scenarios import world_of

AGENTS = {
    "reliability": {"baseline": 0.8, "effect": 0.03, "task_sd": 0.15, "effect_sd": 0.1},
    "cost": {"baseline": 1000, "effect": -0.1, "relative": True, "sd": 0.3, "task_sd": 0.5, "outliers": 0.05},
}


def world(plan, **scenario):
    return world_of(plan, Scenario.model_validate(scenario))


def draw(plan, studies=1, **scenario):
    return world(plan, **scenario).draw(np.random.default_rng(0), studies)


def near(share, value, studies, slack=0.0):
    return abs(share - value) <= 3.5 * np.sqrt(value * (1 - value) / studies) + slack
