"""The terms that a report uses. Each appears only with its topic."""

from sapkit.present.blocks import Table
from sapkit.present.topics import applies
from sapkit.study import Study

_TERMS = (
    ("Arm", "endpoints", "One model, agent or method under study."),
    ("Attrition", "continuous", "Attempted cells that have no value on an endpoint."),
    ("Axis", "contract", "One way in which a benchmark's items get harder, in ordered levels."),
    ("Cell", "endpoints", "One run of one arm."),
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
    ("Margin", "veto", "The largest loss that still counts as no worse."),
    ("Monte Carlo error", "simulated-power", "The standard error that a figure has because it is simulated."),
    ("Pair", "paired", "Two arms' cells that were run under the same conditions and seed."),
    ("Pocket", "pockets", "A subset of the tasks, named beforehand."),
    ("Power", "tests", "The chance of a significant result when an assumed effect is real."),
    ("Registered", "registration", "Frozen before the results, and unchanged since."),
    ("Segment", "boundaries", "Runs made with one version of the instrument."),
    ("Shakedown", "shakedown", "Trial runs that test the instrument and do not count as data."),
    ("Stratum", "sizing", "A named subset of a benchmark's items."),
    ("Unit", "experiment", "What a test counts as one independent piece of evidence."),
    ("Veto", "veto", "The rule that withholds support unless the margin is cleared."),
)


def table(study: Study) -> Table:
    rows = [{"Term": term, "Meaning": meaning} for term, topic, meaning in _TERMS if applies(study, topic)]
    return Table(rows, "The terms that this report uses.", "tbl-glossary")
