"""What researchers usually call things. In each list the likeliest comes first."""

import re
from collections.abc import Sequence

from sapkit.plan.directions import ERRORS, SPENDING, words_of
from sapkit.readers.sheet import fold

ROLES = {
    "arm": (
        "arm condition treatment method variant strategy algorithm algo approach system agent model classifier "
        "estimator policy optimizer optimiser config configuration prompt solver group"
    ),
    "task": (
        "task instance problem question item sample example doc case dataset environment env game benchmark corpus"
        " suite"
    ),
    "seed": "seed randomseed trial repeat repetition rep replicate attempt run fold resample epoch",
}
SEED_WORD = r"(?:seed|run|trial|fold|resample|rep(?:eat)?|s)[ _=-]?"
OUTCOMES = (
    "success|resolved|solved|pass(ed)?|correct",
    "score|acc(uracy)?|reward|return",
    "f1|auc|bleu|rouge|match|precision|recall",
)
COSTS = (*SPENDING, *ERRORS)
"""Measurements of which less is better."""
SPLITS = (r"train(ing)?|val(id|idation)?|dev|test|eval|top ?\d|best|final|mean|total|input|output|macro|micro",)
"""What tells two measurements apart, and not two arms."""
BASELINES = ("baseline|control|vanilla|default|reference|zero ?shot|base|old|before|none|off|without|ctl",)
STATES = ("state|status",)
FINISHED = ("finished", "complete", "completed", "done")
BOOKKEEPING = ("unnamed|index|valid|included|excluded|timestamp|date|created|params|version|epoch|step|lr",)


def words_in(name: str, kinds: Sequence[str]) -> tuple[int, str] | None:
    """The first of the kinds that has a word in a name, by its place, and that word."""
    spaced = words_of(name)
    found = (re.search(rf"\b({words})\b", spaced) for words in kinds)
    return next(((place, match[0]) for place, match in enumerate(found) if match), None)


def named_for(role: str, names: Sequence[str]) -> list[str]:
    """The names that are usual for a role, such as `params.model_name` for the arm."""
    return [
        name
        for word in ROLES[role].split()
        for name in names
        if re.fullmatch(rf"(.*[./])?{word}(id|name|idx|index|no|number)?", fold(name))
    ]
