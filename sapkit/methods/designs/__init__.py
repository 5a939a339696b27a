"""The designs: what is independent in a finding's runs, and how much each task weighs.

Each has a module with its `Design` and the methods that stand in for the usual ones, a line in `DESIGNS`, and a line in
`sapkit.plan.designs.CALIBRATED`. Averaging over a second factor changes neither, so `Units` does that.
"""

from sapkit.methods.designs.base import Design
from sapkit.methods.designs.benchmarks import Benchmarks
from sapkit.methods.designs.between import Between
from sapkit.methods.designs.clusters import Clusters
from sapkit.methods.designs.judged import Judged
from sapkit.methods.designs.runs import IndependentRuns
from sapkit.methods.units import Units

DESIGNS: dict[str, type[Design]] = {
    "plain": Design,
    "runs": IndependentRuns,
    "clusters": Clusters,
    "benchmarks": Benchmarks,
    "between": Between,
    "judged": Judged,
}


def design_of(units: Units) -> Design:
    return DESIGNS[units.spec.design](units)
