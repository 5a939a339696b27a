"""The terms that a report uses. Each appears only with its topic."""

from collections.abc import Callable

from sapkit.present.blocks import Table

_TERMS = (
    ("Arm", "endpoints", "One model, agent or method under study."),
    ("Attrition", "continuous", "Attempted runs that have no value on an endpoint."),
    ("Axis", "contract", "One way in which a benchmark's items get harder, in ordered levels."),
    ("Confirmatory", "confirmatory", "Named beforehand as deciding the verdict."),
    ("Disposition", "endpoints", "What became of a row: analysed, excluded, or kept for description."),
    ("Endpoint", "endpoints", "A measured outcome."),
    ("Estimand", "experiment", "The quantity that a finding estimates."),
    ("Exploratory", "exploratory", "Tested and reported, with no say in the verdict."),
    ("Family", "experiment", "Findings whose p-values are corrected together."),
    ("Finding", "experiment", "One comparison on one endpoint, in one family."),
    ("Form", "contract", "One of two disjoint sets of items on which a signal must be confirmed."),
    ("Half-width", "sizing", "Half the width of a confidence interval."),
    ("Level", "tests", "The tolerated chance of a significant result when there is no effect."),
    ("Lost run", "guards", "A run that an arm owes, and that has no value or left no row."),
    ("Margin", "veto", "The largest loss that still counts as no worse."),
    ("Monte Carlo error", "simulated-power", "The standard error that a figure has because it is simulated."),
    ("Pair", "paired", "Two arms' runs that were made under the same conditions and seed."),
    ("Pocket", "pockets", "A subset of the tasks, named beforehand."),
    ("Power", "tests", "The chance of a significant result when an assumed effect is real."),
    ("Registered", "registration", "Frozen before the results, and unchanged since."),
    ("Run", "endpoints", "One attempt by one arm."),
    ("Scope", "scope", "Whether support is for tasks in general, or for the tested tasks."),
    ("Segment", "boundaries", "Runs made with one version of the instrument."),
    ("Shakedown", "shakedown", "Trial runs that test the instrument and do not count as data."),
    ("Stratum", "sizing", "A named subset of a benchmark's items."),
    ("Unit", "experiment", "What a test counts as one independent piece of evidence."),
    ("Veto", "veto", "The rule that withholds support unless the margin is cleared."),
)


def table(applies: Callable[[str], bool]) -> Table:
    """`applies` says whether a topic is part of the study."""
    rows = [{"Term": term, "Meaning": meaning} for term, topic, meaning in _TERMS if applies(topic)]
    return Table(rows, "The terms that this report uses.", "tbl-glossary")
