import csv
import io
import itertools
import re
import subprocess

import numpy as np
import pandas as pd
import pypandoc
import pytest
from scipy import stats
from studies import agent_cells, agent_plan, plan, seeds

import sapkit
from sapkit.cli import main
from sapkit.export.files import extra_files
from sapkit.export.latex import latex
from sapkit.export.paper import PARTS

AWKWARD = ["a_b*c $5 <b> #x @y", "_ctl", "- x", "=1+1", r"[50%] \relax & {x} ~^ --β", "a|b &amp; <1"]


@pytest.fixture(scope="module")
def paper():
    return sapkit.open_study(sapkit.example("paper-claims"))


@pytest.fixture(scope="module")
def awkward():
    rng = np.random.default_rng(0)
    runs = pd.DataFrame(
        {"arm": arm, "seed": seed, "f1_%": 9 * i + rng.normal()} for i, arm in enumerate(AWKWARD) for seed in range(6)
    )
    return sapkit.open_study(plan({"f1_%": {"test": "t"}}, comparisons={"primary": {"all_pairs": AWKWARD}}), runs)


def main_table(study, **options):
    return sapkit.paper_table(study.plan, study.findings, study.arms, **options)


def test_the_main_table_agrees_with_scipy_from_either_side(paper):
    accuracy = paper.runs.pivot(index="seed", columns="arm", values="accuracy")
    for arm, baseline in itertools.permutations(["full", "no_decay"]):
        row = main_table(paper, baseline=baseline).data.set_index(["arm", "endpoint"]).loc[arm, "accuracy"]
        differences = accuracy[arm] - accuracy[baseline]
        assert row["cohens_d"] == pytest.approx(differences.mean() / differences.std())
        assert row["gain"] == pytest.approx(differences.mean() / accuracy[baseline].mean())
        assert row["p_adjusted"] == pytest.approx(stats.ttest_1samp(differences, 0).pvalue)  # the last of Holm's steps


def test_the_best_follows_the_direction_and_a_single_run_does_not_compete(paper):
    table, means = main_table(paper), paper.runs.groupby("arm")[["accuracy", "log_loss"]].mean()
    assert (means["accuracy"].idxmax(), means["log_loss"].idxmin()) == ("wide", "wide")
    assert table.data.query("best")["arm"].tolist() == ["full", "full"]
    assert (table.data.query("endpoint == 'log_loss' and arm == 'forest'")["gain"] < 0).item()


def test_a_test_of_equivalence_is_not_given_as_one_of_difference(paper):
    assert main_table(paper).data.query("arm == 'half_width'")["p_adjusted"].isna().all()


def test_arms_that_tie_are_both_best_unless_all_do():
    described, tied = {"endpoints": {"score": {}}}, seeds([1, 2, 3, 4], [4, 3, 2, 1])
    assert not main_table(sapkit.open_study(described, tied)).data["best"].any()
    runs = pd.concat([tied, seeds([0, 1, 2, 3], []).assign(arm="third")])
    assert main_table(sapkit.open_study(described, runs)).data.query("best")["arm"].tolist() == ["new", "old"]


def test_the_command_takes_decimals_and_parts(paper, capsys):
    options = ["--decimals", "1", "--decimals", "log_loss=2", "--show", "sd", "--baseline", "logistic"]
    assert main(["table", str(paper.plan.path), *options]) == 0
    full = paper.runs.query("arm == 'full'")
    cells = [
        f"**{full[name].mean():.{places}f}** ± {full[name].std():.{places}f}"
        for name, places in (("accuracy", 1), ("log_loss", 2))
    ]
    assert f"| Network | {' | '.join(cells)} |" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--baseline", "ful"], "Did you mean 'full'?"),
        (["--decimals", "acuracy=1"], "Did you mean 'accuracy'?"),
        (["--show", "sd,ci"], "no part 'ci'"),
        (["--pocket", "hard"], "no pocket 'hard'"),
        (["--set", "data=[]"], "no results"),
    ],
)
def test_bad_options(paper, capsys, options, said):
    assert main(["table", str(paper.plan.path), *options]) == 2
    assert said in capsys.readouterr().err


def test_the_table_of_tasks_has_each_arms_mean():
    runs = agent_cells(tasks=4)
    files = extra_files(sapkit.open_study(agent_plan(), runs))
    table = pd.read_csv(io.StringIO(files["tables/tasks.csv"]), index_col=["endpoint", "task"])
    for endpoint, rows, column in (("reliability", runs, "success"), ("cost", runs[runs["success"]], "tokens")):
        wanted = rows.pivot_table(column, "task", "arm")[["new", "old"]]
        assert table.loc[endpoint].to_numpy() == pytest.approx(wanted.to_numpy())
    stems = ("main", "results", "findings", "tasks")
    assert set(files) == {f"tables/{stem}.{suffix}" for stem in stems for suffix in ("tex", "md", "csv")}


def test_a_narrow_table_takes_one_column_and_a_wide_one_two(paper):
    narrow, wide = (latex(main_table(paper, endpoints=["accuracy"], parts=parts)) for parts in (["sd"], PARTS))
    assert (r"\begin{table}" in narrow, r"\begin{table*}" in wide) == (True, True)


def test_markdown_has_no_needless_escape(paper):
    files = extra_files(paper)
    assert [name for name, text in files.items() if name.endswith(".md") and re.search(r"\\|\]\{|\]\(#", text)] == []


@pytest.mark.parametrize("reader", ["gfm", "markdown-smart"])
def test_names_stay_text_in_markdown(awkward, reader):
    html = pypandoc.convert_text(extra_files(awkward)["tables/main.md"], "html", reader, ["--wrap=none"])
    cells = re.findall(r"<tr[^>]*>\s*<td[^>]*>(.*?)</td>", html)
    assert sorted(cells) == sorted(
        name.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;") for name in AWKWARD
    )


def test_names_stay_text_in_a_spreadsheet(awkward):
    for stem in ("main", "results"):
        arms = {row["arm"] for row in csv.DictReader(io.StringIO(extra_files(awkward)[f"tables/{stem}.csv"]))}
        assert {"'=1+1", "'- x", "_ctl"} <= arms


def crowded():
    rng, arms = np.random.default_rng(0), [f"Model_{index}_" + "WITHAVERYLONGNAME_" * 3 + "end" for index in range(14)]
    runs = pd.DataFrame(itertools.product(arms, [f"repo__issue-{n}" for n in range(60)]), columns=["arm", "task"])
    endpoints = {f"an_endpoint_with_a_long_name_{index}": {"test": "t"} for index in range(5)}
    runs = runs.assign(**{name: rng.lognormal(11, 1, len(runs)) for name in endpoints})
    keys = {"arms": dict.fromkeys(arms), "comparisons": {"primary": {"each_against": arms[0]}}}
    return sapkit.open_study(plan(endpoints, **keys), runs)


def compiled(study, folder, preamble):
    """The log and the text of an article that holds every table."""
    tables = [text for name, text in extra_files(study).items() if name.endswith(".tex")]
    assert all(text.count(r"\label{tab:") == text.count(r"\begin{table") > 0 for text in tables)
    body = "\n".join(f"Text.\n\n{text}\\clearpage" for text in tables)
    (folder / "paper.tex").write_text(f"{preamble}\\usepackage{{booktabs}}\\begin{{document}}\n{body}\\end{{document}}")
    subprocess.run(["pdflatex", "-halt-on-error", "-interaction=batchmode", "paper.tex"], cwd=folder, check=True)
    text = subprocess.run(["pdftotext", "paper.pdf", "-"], cwd=folder, capture_output=True, text=True).stdout
    return (folder / "paper.log").read_text(errors="replace"), text


@pytest.mark.full
@pytest.mark.parametrize("name", ["paper", "awkward", "agents", "crowded"])
@pytest.mark.parametrize(
    "preamble", [r"\documentclass[twocolumn,a4paper]{article}", r"\documentclass{article}\usepackage{graphicx}"]
)
def test_the_latex_fits_the_page(name, preamble, request, tmp_path):
    made = {"agents": lambda: sapkit.open_study(sapkit.example("documentation-experiment")), "crowded": crowded}
    log, text = compiled(made[name]() if name in made else request.getfixturevalue(name), tmp_path, preamble)
    assert re.findall(r"Overfull.*|Float too large.*", log) == []
    assert ("continued" in text) == (name == "crowded")
    if name == "awkward":
        assert [part for part in ("$5 <b> #x @y", "=1+1", r"[50%] \relax & {x}", "--β") if part not in text] == []
