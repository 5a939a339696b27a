import json
import math
import pickle
import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import sapkit
from sapkit.analyses.sizing.questions import grade
from sapkit.data.manifest import sizing_files

Z = (stats.norm.ppf(0.975) + stats.norm.ppf(0.8)) ** 2
ITEMS = """item,template,domain,level,origin,secret
a,t1,law,easy,original,x
b,t1,law,easy,original,x
c,t1,law,hard,original,x
d,t2,code,easy,original,x
e,,code,easy,original,x
f,,code,easy,original,x
g,t1,law,easy,paraphrase,x
"""


@pytest.fixture
def size(tmp_path):
    def size(block, **files):
        for name, content in ({"items": ITEMS} | files).items():
            text = content if isinstance(content, str) else content.to_csv(index=False)
            (tmp_path / f"{name}.csv").write_text(text)
        (tmp_path / "plan.yaml").write_text(f"sizing: {{{block}}}")
        return sapkit.analyze(tmp_path / "plan.yaml").to_dict()

    return size


def asking(extra="", strata="s: 1000"):
    return f"strata: {{{strata}}}, questions: {{q: {{stratum: s, baseline: 0.5, deltas: [0.2, 0.05], {extra}}}}}"


def test_the_example():
    results = sapkit.analyze(sapkit.example("benchmark-sizing"))
    assert pickle.loads(pickle.dumps(results.sizing)).to_dict() == results.sizing.to_dict()
    content = json.loads(results.to_json())
    rows = {(row["question"], row["delta"]): row for row in content["sizing"]}
    assert [rows["RQ1", delta]["required"] for delta in (-0.15, -0.1, -0.05, -0.03)] == [118, 291, 1248, 3551]
    five = rows["RQ2", 0.05]
    assert (five["required"], five["grade"]) == (1562, "marginal")
    assert (five["required_corrected"], five["grade_corrected"]) == (2220, "short")
    audit = [row for row in content["sizing_audit"] if row["kind"] == "count"]
    assert len({row["stated"] for row in audit}) == 8
    assert {row["stated"] for row in audit if not row["agrees"]} == {138, 1075, 2800, 97}
    assert [(row["of"], row["at"], row["conclusion"]) for row in audit if row["flips"]] == [("RQ4", -0.05, "short")]


def test_the_examples_half_widths_and_third_question():
    audit = sapkit.analyze(sapkit.example("benchmark-sizing")).sizing.audit
    widths = audit.query("kind == 'half_width'").set_index(["of", "at"])
    for label, items in (("THINKING", 60), ("DONE", 50)):
        low, high = stats.binomtest(items * 4 // 5, items).proportion_ci(method="wilson")
        assert widths.loc[(label, 0.8), "computed"] == pytest.approx((high - low) / 2)
        assert not widths.loc[(label, 0.8), "agrees"]
    assert widths.loc[("INVALID", 0.5), "agrees"]  # 3.34 is more than 1% from the stated 3.3, but rounds to it
    parts = audit.query("kind == 'part'")
    assert parts[["of", "computed", "agrees"]].to_numpy().tolist() == [
        ["demo", 225 // 3, False],
        ["capture", 188 // 3, False],
        ["mixed", 90 // 3, False],
    ]


def test_a_total_that_is_just_enough_for_its_parts(size):
    strata = "a: {items: 288, parts: 3, stated_part: 96}, b: {items: 287, parts: 3, stated_part: 96}"
    audit = size(f"strata: {{{strata}, c: {{items: 900, parts: 3, stated_part: 50}}}}")["sizing_audit"]
    assert [(row["agrees"], row["flips"]) for row in audit] == [(True, False), (False, False), (True, False)]


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        ({"stratum": "corpse"}, "Did you mean 'corpus'"),
        ({"delta": 5}, "five points"),
        ({"wanted_power": 80}, "between"),
    ],
)
def test_edited_questions_are_checked(edit, said):
    plan = sapkit.load_plan(sapkit.example("benchmark-sizing"))
    with pytest.raises(sapkit.InputError, match=said):
        sapkit.size_questions(plan, sapkit.to_strata(plan), sapkit.to_questions(plan).assign(**edit))


@pytest.mark.parametrize(
    ("available", "wanted"),
    [(99, "short"), (100, "marginal"), (124, "marginal"), (125, "sufficient"), (299, "sufficient"), (300, "ample")],
)
def test_grades(available, wanted):
    assert grade(available, 100) == wanted


def test_power_and_alpha_come_from_the_plan():
    results = sapkit.analyze(sapkit.example("benchmark-sizing"), overrides=["alpha=0.01", "sizing.power=0.9"])
    z = stats.norm.ppf(0.995) + stats.norm.ppf(0.9)
    assert results.sizing.to_frame()["required"][0] == math.ceil(z**2 * (0.21 + 0.1275) / 0.15**2)


def test_detectable_difference_takes_the_whole_stratum(size):
    delta = size(asking())["sizing"][0]["detectable"]
    assert Z * (0.25 + (0.5 + delta) * (0.5 - delta)) / delta**2 == pytest.approx(1000)


def test_paired_count_only_where_the_disagreement_allows(size):
    large, small = size(asking("disagreement: 0.12"))["sizing"]
    assert large["paired_required"] is None
    reach = stats.norm.ppf(0.975) * 0.12**0.5 + stats.norm.ppf(0.8) * (0.12 - 0.05**2) ** 0.5
    assert (small["paired_required"], small["paired_grade"]) == (math.ceil(reach**2 / 0.05**2), "sufficient")


def test_typed_clusters(size):
    content = size(asking(strata="s: {items: 1000, clusters: 200}") + ", icc: 0.25")
    assert content["sizing"][0]["required"] == math.ceil(2 * Z * 0.46 / 0.04)
    assert content["precision"][0]["half_width"] == size("strata: {s: 500}")["precision"][0]["half_width"]


def test_an_empty_stratum_is_short(size):
    row = size(asking(strata="s: 0"))["sizing"][0]
    assert (row["grade"], row["detectable"], row["agrees"]) == ("short", None, None)


def test_audit_of_each_kind(size):
    stratum = "s: {items: 1560, stated: 1565, stated_half_width: {value: 0.11, date: 2025-03-01}}"
    audit = size(asking("stated: [~, 1555], stated_power: [1, 0.7]", stratum))["sizing_audit"]
    assert [(row["kind"], row["agrees"], row["flips"], row["date"]) for row in audit] == [
        ("count", True, True, None),  # close to 1,562, but on the other side of the stratum's count
        ("power", True, False, None),
        ("power", False, False, None),
        ("items", True, True, None),
        ("half_width", False, True, "2025-03-01"),
    ]


def test_manifest_filters_and_clusters(size):
    block = "manifest: items.csv, where: {origin: original}, cluster: template"
    block += ", strata: {all: , law: {where: {domain: law}}}"
    assert size(block)["strata"] == [
        {"stratum": "all", "items": 6, "clusters": 4, "design_effect": 2},  # (9 + 1 + 1 + 1) / 6
        {"stratum": "law", "items": 3, "clusters": 1, "design_effect": 3},
    ]
    assert size(block + ", icc: 0")["strata"][0]["design_effect"] == 1


def test_only_the_plans_columns_are_read():
    plan = sapkit.load_plan(sapkit.example("benchmark-manifest"))
    assert {name: set(columns) for name, columns in sizing_files(plan.sizing).items()} == {
        "items.csv": {"item", "template", "domain", "difficulty", "origin"},
        "results.csv": {"item", "system", "correct"},
    }


def test_grid_from_the_manifest_keeps_empty_cells(size):
    grid = size("manifest: items.csv, strata: {all: }, grid: {rows: domain, columns: level}")["precision_grid"]
    assert [(cell["row"], cell["column"], cell["items"]) for cell in grid] == [
        ("law", "easy", 3),
        ("law", "hard", 1),
        ("code", "easy", 3),
        ("code", "hard", 0),
    ]


def test_grid_marks(size):
    grid = size("strata: {s: 1}, grid: {rows: a, columns: b, counts: {x: {p: 93, q: 92}, y: {p: 39, q: 38}}}")
    assert [cell["supports"] for cell in grid["precision_grid"]] == [0.1, 0.15, 0.15, None]


OBSERVED = asking(strata="s: ") + ", manifest: items.csv, cluster: template, results: {file: results.csv}"


def templated(seed, templates=120):
    rng = np.random.default_rng(seed)
    template = np.repeat(range(templates), rng.integers(1, 9, templates))
    correct = rng.random(len(template)) < rng.beta(1.5, 1, templates)[template]
    return pd.DataFrame({"item": range(len(template)), "template": template, "correct": correct.astype(int)})


def test_next_version_matches_scipys_cluster_bootstrap(size):
    rows = templated(0)
    content = size(OBSERVED, items=rows, results=rows)
    (seen,), count = content["observed_rates"], content["next_version"][1]
    by = rows.groupby("template").correct
    wanted = stats.bootstrap(
        (by.sum(), by.size()), lambda x, n, axis: x.sum(axis) / n.sum(axis), paired=True, method="percentile", rng=0
    )
    rate = rows.correct.mean()
    assert (seen["ci_low"], seen["ci_high"]) == pytest.approx(wanted.confidence_interval, abs=0.004)
    assert seen["design_effect"] == pytest.approx(wanted.standard_error**2 * len(rows) / rate / (1 - rate), rel=0.05)
    variance = rate * (1 - rate) + (rate + 0.05) * (0.95 - rate)
    assert count["required"] == math.ceil(seen["design_effect"] * Z * variance / 0.05**2)
    assert count["required_low"] < count["required"] < count["required_high"]


def test_row_order_changes_nothing(size):
    rows = templated(1)
    shuffled = size(OBSERVED, items=rows.sample(frac=1, random_state=1), results=rows.sample(frac=1, random_state=2))
    assert shuffled == size(OBSERVED, items=rows, results=rows)


def test_results_never_give_power_at_the_observed_effect(size):
    rows = templated(2)
    block = OBSERVED.replace("file: results.csv", "file: results.csv, comparator: old, treatment: new")
    contents = []
    for flipped in (1, 0):  # the same disagreement, with opposite observed effects
        new = rows.assign(arm="new")
        new.loc[new.index[new.correct == flipped][:60], "correct"] = 1 - flipped
        contents.append(size(block, items=rows, results=pd.concat([rows.assign(arm="old"), new])))
    assert contents[0] == contents[1]
    assert contents[0]["observed_rates"][0]["disagreement"] == pytest.approx(60 / len(rows))
    assert contents[0]["next_version"][1]["paired_required"] < contents[0]["next_version"][1]["required"]


def test_all_wrong_still_has_an_interval(size):
    rows = pd.DataFrame({"item": range(22), "template": range(22), "correct": ["0"] * 20 + [""] * 2})
    (seen,) = size(OBSERVED, items=rows, results=rows[:21])["observed_rates"]
    assert (seen["items"], seen["scored"], seen["rate"], seen["method"]) == (22, 20, 0, "Wilson")
    assert seen["ci_high"] == pytest.approx(0.161, abs=5e-4)


def test_a_rare_rate_is_not_given_too_narrow_an_interval(size):
    rows = pd.DataFrame({"item": range(20), "template": range(20), "correct": [1] + [0] * 19})
    (seen,) = size(OBSERVED, items=rows, results=rows)["observed_rates"]
    assert seen["ci_low"] == 0  # a third of resamples hold no success
    assert seen["ci_high"] == pytest.approx(stats.binomtest(1, 20).proportion_ci(method="wilson").high, abs=0.01)


def test_a_difference_past_the_ceiling_has_no_count(size):
    rows = pd.DataFrame({"item": range(20), "template": range(20), "correct": [1] * 18 + [0] * 2})
    large, small = size(OBSERVED, items=rows, results=rows)["next_version"]
    assert (large["required"], small["required"]) == (None, math.ceil(20 / 19 * Z * (0.09 + 0.0475) / 0.05**2))


@pytest.mark.parametrize(
    ("block", "files", "said"),
    [
        (asking(strata="ss: 5"), {}, "questions.q.stratum: there is no stratum 's'. Did you mean 'ss'?"),
        (asking().replace("0.2,", "20,"), {}, "Write 0.05 for five points"),
        (asking().replace("0.2,", "0,"), {}, "no count detects a difference of 0"),
        (asking().replace("0.2,", "0.050,"), {}, "listed twice"),
        (asking("stated: [1]"), {}, "it lists 1, not 2"),
        (asking("stated_power: [80, 80]"), {}, "80 is not between 0 and 1"),
        (asking("stated: [1, {value: 2, date: 2025}]"), {}, "'2025' is not a date"),
        (asking("disagreement: 0.01"), {}, "0.01 fits none of the deltas"),
        (asking() + ", power: 0.05", {}, "no more than alpha"),
        (asking(strata="s: -3"), {}, "'-3' is not allowed"),
        ("strata: {s: }", {}, "nothing counts this stratum"),
        ("strata: {s: {items: 3, clusters: 4}}", {}, "4 clusters need"),
        ("strata: {s: {items: 3, parts: 2}}", {}, "go together"),
        ("strata: {s: 3}, cluster: template", {}, "sizing.cluster: it needs a list of the items"),
        ("strata: {s: 3}, grid: {rows: a, columns: b}", {}, "nothing counts the grid"),
        ("manifest: items.csv, strata: {s: {items: 3, where: {a: b}}}", {}, "nothing is filtered"),
        ("manifest: items.csv, strata: {s: {where: {domain: lw}}}", {}, "Did you mean 'law'?"),
        ("manifest: items.csv, strata: {s: }, cluster: templte", {}, "templte"),
        ("manifest: none.csv, strata: {s: }", {}, "none.csv"),
        (OBSERVED, {"items": "item,template\na,t\na,t\n"}, "row 3: the item 'a' is also at"),
        (OBSERVED, {"items": "item,template,x\na,t,1\n,t,1\n"}, "row 3: item is blank"),
        (OBSERVED, {"results": "item,correct\na,1\nz,1\n"}, "row 3: the item 'z' is not in items.csv"),
        (OBSERVED, {"results": "item,arm,correct\na,x,1\na,y,0\n"}, "name one system as `comparator`"),
    ],
)
def test_bad_input(size, block, files, said):
    with pytest.raises(sapkit.InputError, match=re.escape(said)):
        size(block, **files)
