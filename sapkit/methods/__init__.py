"""The tests that a plan can name. Each has a module that declares all its facts, and a line in `METHODS`."""

from sapkit.methods import bootstrap, iqm, mann_whitney, mcnemar, permutation, student, two_proportions, wilcoxon
from sapkit.methods.base import Method
from sapkit.methods.designs import DESIGNS
from sapkit.plan import FindingSpec

METHODS = {
    method.key: method
    for method in (
        mcnemar.METHOD,
        two_proportions.METHOD,
        wilcoxon.METHOD,
        mann_whitney.METHOD,
        student.PAIRED,
        student.WELCH,
        permutation.METHOD,
        bootstrap.METHOD,
        iqm.METHOD,
    )
}


def method_of(spec: FindingSpec) -> Method:
    """The method that analyses a finding: its test, or what stands in for that in its design."""
    return DESIGNS[spec.design].methods.get(spec.test) or METHODS[spec.test]
