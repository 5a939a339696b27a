"""Which measurements a draft tests, and how."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from sapkit.drafting.columns import better, given, is_bookkeeping, is_clean, is_setting
from sapkit.drafting.factors import Design
from sapkit.drafting.guessing import Guess
from sapkit.errors import InputError, listed
from sapkit.plan.directions import ERRORS, SPENDING
from sapkit.readers.numbers import rough_numbers
from sapkit.readers.vocabulary import COSTS, OUTCOMES, outcome_rank, words_in

Endpoints = dict[str, dict[str, Any]]

_TOKENS = (
    ("input_tokens", "output_tokens", "cache_creation_tokens"),
    ("prompt_tokens", "completion_tokens"),
)
_MOST_ENDPOINTS = 3
_COARSE = 11
"""A score with at most this many values, such as 0 to 10, ties too often for a test of ranks."""


def measurements(design: Design) -> list[str]:
    """The columns that could be endpoints, the likeliest main one first. None is a constant or a setting."""
    guess = design.guess
    names = [name for name in guess.spare("binary", "number") if name not in design.factors and name != "repeat"]
    names = [name for name in names if not is_setting(name) and not is_bookkeeping(name)]
    return sorted((name for name in names if _is_measured(guess, name)), key=lambda name: _rank(guess, name))


def choose_endpoints(design: Design, told: str | None) -> Endpoints:
    """The likeliest outcome, then some costs."""
    guess, measures = design.guess, measurements(design)
    main = _told(guess, told, measures) if told else _likeliest(guess, measures)
    costs = [name for name in measures if name != main and better(name) == "lower"]
    costs = sorted((name for name in costs if is_clean(guess.kinds[name], _distinct(guess, name))), key=_cost_rank)
    endpoints = {name: _endpoint(guess, name, main) for name in (main, *costs)}
    if not (told and "token" in main) and (total := _token_total(guess, list(endpoints))):
        parts = [name for name in endpoints if "token" in name.lower() and better(name) == "lower"]
        merged = {"tokens" if name in parts else name: endpoint for name, endpoint in endpoints.items()}
        endpoints = merged | {"tokens": endpoints[parts[0]] | total}
    endpoints = dict(list(endpoints.items())[:_MOST_ENDPOINTS])
    first = next(iter(endpoints))
    rivals = [name for name in measures if name != main and name not in costs and not _is_copy(guess, name)]
    choice = f" --endpoint names another, such as {listed(rivals, 4)}." * bool(rivals and not told)
    guess.doubts.append(f"The main endpoint is {first!r}, and {better(main) or 'higher'} is better.{choice}")
    if endpoints[first].get("test") and not guess.harness:
        guess.doubts.append(f"Many values of {first!r} are equal, so its mean is tested, and not its ranks.")
    if "sum" in endpoints.get("tokens", ()) and not guess.harness:
        parts = [" + ".join(endpoints["tokens"]["sum"]), *endpoints["tokens"].get("subtract", ())]
        guess.doubts.append(f"Tokens are {' - '.join(parts)}. Cache reads should not be among them.")
    for name in (name for name, endpoint in endpoints.items() if "given" in endpoint):
        guess.doubts.append(f"Failed runs have no {name!r}, so it is compared among successes.")
    return endpoints


def _told(guess: Guess, told: str, measures: list[str]) -> str:
    if (name := guess.column(told, "--endpoint")) not in guess.spare("number", "binary"):
        raise InputError(f"--endpoint: {told!r} holds no measurements. The choices are {listed(measures)}.")
    return name


def _likeliest(guess: Guess, measures: list[str]) -> str:
    """A harness's own score, or else the first of the measures. If nothing varies, an outcome is still described."""
    if guess.harness:
        headline = f"score.{guess.sheets[0].headline}"
        names = [headline] if better(headline) == "lower" else ["success", "score", headline]
        leading = [name for name in names if name in guess.kinds]
        if leading and measures and set(leading).isdisjoint(measures):
            guess.doubts.append(f"Every run has the same {leading[0]!r}, so it is no endpoint.")
        measures = [name for name in leading if name in measures] + measures + leading
    outcomes = [name for name in guess.spare("number", "binary") if words_in(name, OUTCOMES + COSTS)]
    if not (measures := measures or [name for name in outcomes if not is_setting(name)]):
        raise InputError(
            f"{guess.sheets[0].name}: no column holds numbers, or passes and fails, that were measured on each run. "
            f"The columns with values in every file are {listed(guess.kinds)}. Name one with --endpoint, or name only "
            "the files that hold results."
        )
    return measures[0]


def _is_copy(guess: Guess, name: str) -> bool:
    return guess.harness and name in ("score", f"score.{guess.sheets[0].headline}")


def _distinct(guess: Guess, name: str) -> pd.Series:
    return given(guess.runs.frame[name].cat.categories.to_series())


def _values(guess: Guess, name: str) -> np.ndarray:
    column = guess.runs.frame[name].cat
    return rough_numbers(pa.chunked_array([pa.array(column.categories, pa.string())]))[0][column.codes]


def _is_measured(guess: Guess, name: str) -> bool:
    """It varies; and unless its name says that it is an outcome, not only with the arm or only with the task."""
    frame = guess.runs.frame
    if len(_distinct(guess, name)) < 2:
        return False
    for keys in filter(None, [guess.roles["arm"], guess.roles.get("task")] * (not words_in(name, OUTCOMES + COSTS))):
        groups = frame.groupby(keys, observed=True)[name]
        if groups.ngroups <= len(frame) / 2 and groups.nunique().max() == 1:
            return False
    return True


def _rank(guess: Guess, name: str) -> tuple[float, int, bool]:
    """Named outcomes, measures of error, whatever else is no cost, and then mistakes and costs."""
    place: float = outcome_rank(name)
    if better(name) == "lower" and not (words_in(name, OUTCOMES) and not words_in(name, SPENDING)):
        error = words_in(name, ERRORS)
        place = len(OUTCOMES) + (-0.5 if error and error[0] == 0 else 1 if error else 2 + _cost_rank(name))
    split = bool(words_in(name, ("train(ing)?",))) - bool(words_in(name, ("test",)))
    return place, split, guess.kinds[name] != "binary"


def _cost_rank(name: str) -> int:
    return (words_in(name, COSTS) or (len(COSTS),))[0]


def _endpoint(guess: Guess, name: str, main: str) -> dict[str, Any]:
    endpoint: dict[str, Any] = {"kind": "binary" if guess.kinds[name] == "binary" else "continuous"}
    if direction := better(name):
        endpoint["better"] = direction
    if endpoint["kind"] == "binary":
        return endpoint
    values = _values(guess, name)
    if guess.harness and name.startswith("score"):  # a harness reports the mean, or for a perplexity the geometric one
        return endpoint | ({"scale": "ratio"} if "perplexity" in name else {}) | {"test": "t"}
    counts = pd.Series(values).value_counts()
    if counts.sum() >= 3 * len(counts) and (len(counts) <= _COARSE or counts[:2].sum() >= counts.sum() / 2):
        endpoint["test"] = "t"
    if name != main and guess.kinds[main] == "binary" and better(main) != "lower" and words_in(name, SPENDING):
        outcome, spent = _values(guess, main), np.nan_to_num(values) != 0
        if (outcome == 0).any() and not spent[outcome == 0].any() and spent[outcome == 1].mean() > 0.9:
            endpoint["given"] = main
    return endpoint


def _token_total(guess: Guess, names: list[str]) -> dict[str, list[str]]:
    """Uncached input, cache creation and output. A column of cached input is taken to be part of the input."""
    numbers = guess.spare("number")
    for classes in _TOKENS:
        parts = [name for each in classes for name in numbers if name.rpartition(".")[2] == each]
        cached = [name for name in numbers if "input" in name and "cached" in name and "uncached" not in name][:1]
        if len(parts) > 1 and set(parts) & set(names):
            return {"sum": parts} | ({"subtract": cached} if cached else {})
    return {}
