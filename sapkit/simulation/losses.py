"""The ways in which a simulated arm loses runs: crashes, hidden failures, blank values, missing rows and re-runs."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from sapkit.plan import Plan
from sapkit.plan.power import Scenario
from sapkit.simulation.outcomes import Drawn
from sapkit.stats.arrays import Bools, Floats, only


@dataclass(frozen=True)
class Losses:
    """What became of one arm's runs. A kind of loss that the scenario lacks is None."""

    attempted: Bools
    """The runs that left a row."""
    crashed: Bools | None = None
    """The row is excluded, and holds no value."""
    first_tries: dict[str, Floats] | None = None
    """By binary endpoint: the outcome in the excluded row of each run that was made again, and NaN elsewhere."""

    def voided(self, endpoint: str, bad: float) -> Floats | None:
        """`ArmRuns.voided`. Without re-runs no excluded row holds an outcome, so there is nothing to say."""
        if self.first_tries is None:
            return None
        first = self.first_tries[endpoint]
        return np.where(
            np.isnan(first), np.where(self.crashed, 0, np.nan) if self.crashed is not None else first, first == bad
        )


def lose(
    rng: np.random.Generator, plan: Plan, scenario: Scenario, arm: str, drawn: dict[str, Drawn], planned: Bools
) -> tuple[dict[str, Floats], Losses]:
    """Each endpoint's raw values after the arm's losses."""
    raw = {name: runs.values for name, runs in drawn.items()}
    shape = next(iter(raw.values())).shape
    binary = [name for name in raw if plan.endpoints[name].kind == "binary"]

    def some(share: float) -> Bools:
        return rng.random(shape, dtype=np.float32) < share

    def failed() -> Bools:
        return np.any([raw[name] == (plan.endpoints[name].better == "lower") for name in binary], axis=0)

    crashed, attempted, first_tries = None, planned, None
    if share := scenario.crashes_in(arm):
        crashed = some(share)
    if share := scenario.lost_failures.get(arm, 0):
        crashed = (some(share) & failed()) | (False if crashed is None else crashed)
    if share := scenario.rerun_failures.get(arm, 0):
        again = some(share) & failed() & planned & (True if crashed is None else ~crashed)
        first_tries = {name: np.where(again, raw[name], np.nan) for name in binary}
        luck = rng.random(shape, dtype=np.float32)
        raw |= {name: np.where(again, luck < drawn[name].task_means, raw[name]) for name in binary}
    if share := scenario.blank_worst.get(arm, 0):
        for name, runs in drawn.items():
            if runs.badness is not None:
                raw[name] = np.where(runs.badness > special.ndtri(1 - share), np.nan, raw[name])
    absent = ~planned if crashed is None else crashed | ~planned
    if crashed is not None:
        attempted = planned & ~(crashed & some(share)) if (share := scenario.unlogged.get(arm, 0)) else planned
        crashed &= attempted
    if absent.any():
        raw = {name: only(values, ~absent) for name, values in raw.items()}
    return raw, Losses(attempted, crashed, first_tries)
