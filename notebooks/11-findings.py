# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown] tags=["if-cells", "unless-only-ranked"]
# # Findings {#sec-findings}

# %%
import sapkit
from sapkit.analyses.experiment import arm_tables, figures, first_page, part_words, tables, task_table
from sapkit.analyses.experiment.remarks import remarks
from sapkit.analyses.experiment.tasks import task_register
from sapkit.present import show

# %% tags=["parameters"]
plan = sapkit.example("documentation-experiment")
data = ""
overrides = ""

# %%
study = sapkit.open_study(plan, data, overrides)
plan = study.plan

# %% tags=["notebook-only"]
runs = study.runs  # one row for each run. Edit it here, and run the rest again
runs.head()

# %% [markdown] tags=["if-experiment"]
# A *finding* compares two of the systems under study, or *arms*, on one measure, or *endpoint*. The runs are first
# joined into *units*, the independent pieces of evidence. Each gives one difference, treatment minus comparator:
# $d_i = t_i - c_i$.

# %% [markdown] tags=["if-experiment", "if-tasks"]
# When the unit is the task, each arm is reduced to one value within a task: its rate, its mean or, for a rank test, its
# median. When it is the pair, a unit is two runs with one task and seed.

# %% [markdown] tags=["if-design-runs"]
# When the unit is the run, the differences are still taken task by task, but their error comes from the runs within.

# %% tags=["notebook-only"]
units = sapkit.to_units(plan, runs)
units.head()

# %% [markdown] tags=["if-experiment"]
# A finding's test reads those differences, and the runs that an arm lost. Its p-value is then adjusted for the other
# findings in its *family*. It is *significant*, or clear, if the adjusted p is at or below the family's level.
# @sec-corrections explains each test.

# %% tags=["notebook-only"]
tests = sapkit.test(plan, runs)
findings = sapkit.correct(plan, tests)
# p is the largest of the finding's own test, the check for uneven counts and the checks for lost runs.
findings[["family", "endpoint", "estimate", "p_alone", "p_dominance", "p_lost", "p", "p_adjusted", "significant"]]

# %% [markdown] tags=["if-confirmatory"]
# ## Confirmatory findings
#
# When a finding is *confirmatory*, the verdict reads it.

# %%
confirmatory = findings.query("role == 'confirmatory'")
tables.families(plan, confirmatory)

# %%
tables.sentences(plan, confirmatory)

# %%
verdict = sapkit.to_verdict(plan, findings, runs)
tables.verdict_sentence(verdict)

# %%
lost = sapkit.to_lost_runs(plan, runs, "confirmatory")
alerts = study.table.alerts if study.table else ()
said = remarks(plan, findings, verdict, sapkit.vary(plan, runs), lost, task_register(plan, runs), alerts)
show.sentences(*said.loc[~first_page.leading(said), "text"])  # the first few are in the Summary

# %%
figures.forest(plan, confirmatory, units, "fig-confirmatory")

# %% [markdown] tags=["if-exploratory"]
# ## Exploratory findings
#
# When a finding is *exploratory*, it suggests what to test next, and has no say in a verdict.

# %%
exploratory = findings.query("role == 'exploratory'")
tables.families(plan, exploratory)

# %%
tables.sentences(plan, exploratory)

# %%
figures.forest(plan, exploratory, units, "fig-exploratory")

# %% [markdown] tags=["if-descriptive"]
# ## Descriptive findings
#
# When a finding is *descriptive*, it is estimated and not tested.

# %%
descriptive = findings.query("role == 'descriptive'")
tables.families(plan, descriptive)

# %%
figures.forest(plan, descriptive, units, "fig-descriptive")

# %% [markdown] tags=["if-parts"]
# ## Part by part
#
# When a plan has a second factor, benchmarks or clusters, a finding sums over them, and can hide how they differ.

# %%
parts = sapkit.to_parts(plan, runs)
part_words.tables(plan, findings, parts)

# %%
part_words.forest(plan, findings, parts)

# %% [markdown] tags=["if-guards"]
# ## Lost runs
#
# Unless the plan switches off its guards, a gain counts only if it survives the worst reading of the *lost* runs: those
# that an arm owes, and that have no value.

# %% tags=["notebook-only"]
lost.groupby(["endpoint", "arm", "why"]).size().to_frame("runs")

# %%
tables.lost_runs(plan, findings)

# %% [markdown] tags=["if-bounded"]
# ## Tasks in general
#
# When rates are compared task by task, the sample can miss a rare kind of task that the treatment breaks. The limits
# for tasks in general allow for one more task of that kind [@gaffke2005].

# %%
tables.general_limits(plan, findings)

# %% [markdown] tags=["if-task-by-task"]
# ## Task by task
#
# When the arms share their tasks, one is *fixed* if the comparator never succeeds on it and the treatment always does,
# and *broken* in the opposite case. One task's change is a description, and not a test.

# %% [markdown] tags=["if-design-judged"]
# Where a judge scores an endpoint, a single task's or unit's values are the judge's, throughout this chapter. Only a
# finding's estimate and its arms' means are corrected (@sec-judge).

# %%
tasks = sapkit.to_tasks(plan, runs)
task_table.explorer(plan, tasks, runs)

# %% [markdown] tags=["if-experiment", "if-paired"]
# ## From units to estimates
#
# When the arms are paired, a difference of rates or of means is the mean of the $d_i$, and a typical difference is the
# median of all the averages $(d_i + d_j)/2$. An arm's figure in the Summary is always a mean: over the finding's units,
# of its runs in each.

# %% [markdown] tags=["if-design-benchmarks"]
# When benchmarks weigh equally, each of these means is taken within a benchmark first.

# %%
tables.first_units(plan, units)

# %% tags=["notebook-only"]
# The Summary's figures again, from the units alone. The last four are a rank test's, before any check widens them.
first = units.dropna(subset="difference").merge(findings[["family", "comparison", "endpoint", "pocket"]].head(4))
first.groupby(["comparison", "endpoint", "pocket"], sort=False).agg(
    units=("difference", "size"),
    average_treatment=("average_treatment", "mean"),
    average_comparator=("average_comparator", "mean"),
    mean=("difference", "mean"),
    sd=("difference", "std"),
    shift=("difference", lambda d: sapkit.hodges_lehmann(d).estimate),
    low=("difference", lambda d: sapkit.hodges_lehmann(d, alpha=plan.alpha).ci_low),
    high=("difference", lambda d: sapkit.hodges_lehmann(d, alpha=plan.alpha).ci_high),
    signed_rank_p=("difference", lambda d: sapkit.signed_rank(d).p),
)

# %% [markdown]
# ## Each arm on its own
#
# These figures use all of an arm's runs.

# %% [markdown] tags=["if-experiment"]
# A paired finding uses only what both arms have, so its figures can differ. Whether two arms' intervals overlap is not
# a test of a difference.

# %%
arms = sapkit.to_arms(plan, runs)
arm_tables.details(plan, arms)

# %%
figures.arms_compared(plan, arms)
