"""What researchers usually call things. In each list the likeliest comes first."""

import re
from collections.abc import Sequence

from sapkit.plan.directions import ERRORS, SPENDING, words_of
from sapkit.readers.sheet import fold

ROLES = {
    "arm": (
        "arm condition treatment intervention ablation method variant strategy algorithm algo approach scenario "
        "system agent scaffold harness model llm classifier estimator policy optimizer optimiser config configuration "
        "prompt solver setting mode experiment group"
    ),
    "task": (
        "task instance problem question item sample example doc case testcase test query dataset environment env game "
        "benchmark corpus suite promptid scenario"
    ),
    "seed": "seed randomseed randomstate trial repeat repetition rep replicate attempt run fold resample epoch",
}
SEED_WORD = r"(?:seed|run|trial|fold|resample|rep(?:eat)?|s)[ _=-]?"
_QUALIFIED_SEED = re.compile(r"(?!(best|per|by|n|num) )[a-z]+ (seed|fold)")
OUTCOMES = (
    "success(ful)?|succeeded|resolved|solved|pass(ed)?|correct(ness)?",
    "score|acc(uracy)?|reward|return",
    r"f ?1|auc|auroc|bleu|rouge|match|em|m ?ap ?\d*|m? ?io ?u|dice|ndcg|mrr|rating|grade",
    "precision|recall|outcome|result",
)
COSTS = (*SPENDING, *ERRORS)
"""Measurements of which less is better."""
SPLITS = (r"train(ing)?|val(id|idation)?|dev|test|eval|top ?\d|best|final|mean|total|input|output|macro|micro",)
"""What tells two measurements apart, and not two arms."""
BASELINES = (
    "baseline|control|ctl",
    "vanilla|default|reference|zero ?shot|base|old|before|none|off|without|original|standard",
)


def words_in(name: str, kinds: Sequence[str]) -> tuple[int, str] | None:
    """The first of the kinds that has a word in a name, by its place, and that word."""
    spaced = words_of(name)
    found = (re.search(rf"\b({words})\b", spaced) for words in kinds)
    return next(((place, match[0]) for place, match in enumerate(found) if match), None)


def outcome_rank(name: str) -> int:
    """Lower for a name that is likelier to be a study's main outcome."""
    return (words_in(name, OUTCOMES) or (len(OUTCOMES),))[0]


def named_for(role: str, names: Sequence[str]) -> list[str]:
    """The names that are usual for a role, such as `params.model_name` for the arm or `training_seed` for the seed."""
    usual = [
        name
        for word in ROLES[role].split()
        for name in names
        if re.fullmatch(rf"(.*[./])?{word}(id|name|idx|index|no|num|number|type)?", fold(name))
    ]
    qualified = [name for name in names if role == "seed" and _QUALIFIED_SEED.fullmatch(words_of(name).strip())]
    return list(dict.fromkeys(usual + qualified))
