"""What a column is, to judge by its name and its values."""

import re
from typing import Literal

import pandas as pd

from sapkit.plan.directions import ERRORS, SPENDING, suggests_lower, words_of
from sapkit.readers.values import MISSING, truth
from sapkit.readers.vocabulary import BASELINES, OUTCOMES, words_in

Kind = Literal["label", "number", "binary"]

STATES = ("state|status",)
_BOOKKEEPING = (
    r"unnamed|index|idx|id$|uuid|included|excluded|timestamp|date|created|updated|start(ed)?|end(ed)?|version|epoch|"
    r"step|std|stderr|stdev|sem|ci|year|epochs (completed|trained|run)|(completed|trained) epochs",
)
_SETTINGS = (
    r"^(params?|config|hparams|args)|lr|learning rate|temp(erature)?|top [pk]$|batch|n? ?shots?|fewshot|^k$|"
    r"^max|limit|budget|threshold|weight decay|dropout|epochs|layers|size|beams?|effort|^(use|with|enable)d?",
)
_NUMBER = r"(?!\d{1,4}\.\d\d?\.\d)['$€£+−-]*([1-9][\d.,\s]*|0?[.,]\d+|0\.?)([eE][+-]?\d+)? ?[%€]?"
_LONGEST_NAME = 80


def given(texts: pd.Series) -> pd.Series:
    return texts[~texts.str.lower().isin(MISSING)]


def kind_of(name: str, texts: pd.Series) -> Kind:
    """By most of the values, so that a stray word is reported when the column is read, and does not hide it."""
    texts = given(texts)
    numeric, outcomes = texts.str.fullmatch(_NUMBER), texts.map(truth).notna()
    if outcomes.any() and (outcomes.all() or (outcomes & ~numeric).mean() > 0.5):
        return "number" if numeric.all() and words_in(name, SPENDING) else "binary"
    return "number" if numeric.any() and numeric.mean() >= 0.5 else "label"


def is_clean(kind: Kind, texts: pd.Series) -> bool:
    """Whether every value is of the column's kind."""
    texts = given(texts)
    return bool((texts.map(truth).notna() if kind == "binary" else texts.str.fullmatch(_NUMBER)).all())


def is_prose(texts: pd.Series) -> bool:
    return bool(((texts.str.len() > _LONGEST_NAME) | texts.str.contains("\n")).mean() >= 0.5)


def is_bookkeeping(name: str) -> bool:
    return name.startswith("#") or bool(
        words_in(name, _BOOKKEEPING) and not re.search(r"per (step|epoch)", words_of(name))
    )


def is_setting(name: str) -> bool:
    return bool(words_in(name, _SETTINGS)) and not words_in(name, (*OUTCOMES, ERRORS[0]))


def is_baseline(level: str) -> bool:
    """Whether a level's whole name says that nothing was changed."""
    return bool(re.fullmatch(rf"({'|'.join(BASELINES)})|no|false|(no|without) .+", words_of(level).strip()))


def better(name: str) -> str | None:
    """The direction to write out, wherever a plan would be asked for one."""
    if not suggests_lower(name):
        return None
    speed_or_safety = words_in(name, (r"per (s|sec|second|minute|hour|dollar)|throughput|free|^no|without",))
    outcome = words_in(name, (OUTCOMES[0], r"acc(uracy)?|f 1|precision|recall|match"))
    return "higher" if speed_or_safety or (outcome and not words_in(name, (*ERRORS, "per|to|until"))) else "lower"
