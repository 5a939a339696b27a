"""Keys that shape the runs before any test, and those that only change the words."""

import pandas as pd
import pytest
from studies import RELIABILITY, agent_cells, agent_plan, plan, seeds

import sapkit
from sapkit.analyses.experiment import effects


def values(endpoint, **columns):
    """The endpoint's value on each run, through the units of a comparison with itself."""
    runs = pd.DataFrame(columns).rename_axis("seed").reset_index()
    runs = pd.concat([runs.assign(arm="new"), runs.assign(arm="old")])
    return sapkit.to_units(plan({"x": endpoint}), runs).set_index("seed")["treatment"].to_dict()


@pytest.mark.parametrize(
    ("when", "x", "wanted"),
    [
        ({"at_least": 0.3}, [0.7 - 0.4, 0.29, None, 1], {"0": 1, "1": 0, "3": 1}),
        ({"above": 0.3}, [0.1 + 0.2, 0.31], {"0": 0, "1": 1}),
        ({"above": 0, "below": 1}, [0, 0.5, 1], {"0": 0, "1": 1, "2": 0}),
        ({"at_most": 0}, [0, -1, 1], {"0": 1, "1": 1, "2": 0}),
        ({"equals": "1"}, [1, 0.5, 0], {"0": 1, "1": 0, "2": 0}),
        ({"equals": ["pass", "flaky"]}, ["pass", "fail", "", "flaky"], {"0": 1, "1": 0, "3": 1}),
    ],
)
def test_when_makes_a_binary_endpoint_and_leaves_a_blank_blank(when, x, wanted):
    assert values({"when": when}, x=x) == wanted


def test_when_refuses_a_word_that_is_almost_the_plans():
    with pytest.raises(sapkit.InputError, match="only in case"):
        values({"when": {"equals": "pass"}}, x=["pass", "Pass", "fail"])


def test_normalise_rescales_by_each_rows_references():
    columns = {"x": [5, 150, 3], "random": [0, 100, 4], "human": [10, 200, 2]}
    assert values({"normalise": {"low": "random", "high": "human"}}, **columns) == {"0": 0.5, "1": 0.5, "2": 0.5}
    assert values({"normalise": {"high": "human"}}, **columns) == {"0": 0.5, "1": 0.75, "2": 1.5}


@pytest.mark.parametrize("high", [0, None])
def test_normalise_refuses_references_that_span_nothing(high):
    with pytest.raises(sapkit.InputError, match=r"position 1.*blank or span nothing"):
        values({"normalise": {"high": "human"}}, x=[5, 6], human=[10, high])


def retried():
    """The comparator solves half of the tasks. So does the treatment, whose failures are then run until they pass."""
    first = seeds([1, 0] * 8, [1, 0] * 8, "success").rename(columns={"seed": "task"}).assign(seed=0)
    return pd.concat([first, first.query("arm == 'new' and success == 0").assign(success=1)], ignore_index=True)


def test_duplicates_are_refused_by_default():
    for keys in ({}, {"duplicates": "error"}):
        with pytest.raises(sapkit.InputError, match=r"(?s)8 runs have more than one row.*duplicates: first"):
            sapkit.analyze(plan({"reliability": RELIABILITY}, **keys), retried())


@pytest.mark.parametrize(("kept", "estimate", "voided"), [("first", 0, 0), ("last", 0.5, 8)])
def test_running_failures_again_wins_under_neither_choice_of_duplicates(kept, estimate, voided):
    results = sapkit.analyze(plan({"reliability": RELIABILITY}, duplicates=kept), retried())
    found = results.finding()
    assert (found.estimate, found.voided_treatment, found.p, results.verdict) == (estimate, voided, 1, "inconclusive")


def test_duplicates_follow_the_start_times_where_there_are_any():
    runs = retried().assign(at=lambda f: pd.Timestamp("2025-01-01", tz="UTC") + pd.to_timedelta(f.index, "min"))
    planned = plan({"reliability": RELIABILITY}, duplicates="first", columns={"started": "at"})
    assert sapkit.analyze(planned, runs[::-1]).finding().estimate == 0


def test_a_label_changes_the_words_and_no_name():
    planned = plan({"reliability": RELIABILITY | {"label": "Runs solved"}}, arms={"new": {"label": "With docs"}})
    found = sapkit.analyze(planned, agent_cells()).finding(endpoint="reliability", treatment="new")
    assert all(label in effects.sentence(planned, found) for label in ("Runs solved", "With docs"))


def test_notes_are_outside_the_digest_and_rules_inside():
    def digest(**keys):
        return sapkit.open_study(agent_plan(**keys)).digest

    assert digest() == digest(notes={"discussion": "It went well."}) == digest(duplicates="error")
    assert len({digest(), digest(duplicates="first"), digest(duplicates="last")}) == 3


def test_a_dict_is_checked_as_a_file_is_and_takes_overrides():
    keys = agent_plan().model_dump(exclude_unset=True)
    assert sapkit.load_plan(keys | {"tasks": range(3)}).tasks == ("0", "1", "2")
    assert sapkit.analyze(keys, agent_cells(), ["unit=pair"]).findings[0].units == 60
    assert "unit" not in keys
    with pytest.raises(sapkit.InputError, match=r"alhpa: unknown key. Did you mean 'alpha'"):
        sapkit.analyze(keys | {"alhpa": 0.1}, agent_cells())
