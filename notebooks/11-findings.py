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
from sapkit.analyses.experiment.working import to_working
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
units[units["family"].isin(units["family"].head(1))]  # the first family's, in full if they are few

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
# median of all the averages $(d_i + d_j)/2$. An arm's figure in the Summary is a mean: over the finding's units, of its
# runs in each. Only a judge's is then corrected.

# %% [markdown] tags=["if-design-benchmarks"]
# When benchmarks weigh equally, each of these means is taken within a benchmark first.

# %%
tables.first_units(plan, units)

# %% [markdown] tags=["notebook-only"]
# The Summary's figures again, from the units. `mean_difference` and `sd_difference` are those of the $d_i$, and give
# the interval of a t test. Where a test reads each task's median, or logarithms, so do the $d_i$, and their mean is
# then not the gap between the two averages. Between two levels, an arm's average is its change from one to the other.
# These are plain means, before a judge is corrected or benchmarks are weighed.

# %% tags=["notebook-only"]
listed = first_page.listed(findings)  # the Summary's findings, here again from their units
paired = units.dropna(subset="difference").merge(listed[["family", "comparison", "endpoint", "pocket"]])
paired.groupby(["family", "comparison", "endpoint", "pocket"], sort=False).agg(
    units=("difference", "size"),
    average_treatment=("average_treatment", "mean"),
    average_comparator=("average_comparator", "mean"),
    mean_difference=("difference", "mean"),
    sd_difference=("difference", "std"),
)

# %% [markdown] tags=["notebook-only"]
# When paired rates or ranks are compared, the next cell has what their intervals are made from, at the `level`
# $\alpha$. For ranks, `low` and `high` are the `k`-th smallest and largest of the averages $(d_i + d_j)/2$ with
# $i \le j$. For rates, let $w$ and $l$ be the `wins` and `losses` as shares of the `pairs`, and $n$ the pairs over the
# `design_effect`. Then `low` and `high` are the two values of $\delta$ at which
#
# $$\frac{|w - l - \delta| \sqrt n}{\sqrt{q + \delta (1 - \delta)}}, \qquad
# q = \frac{\sqrt{B^2 + 8\, l\, \delta (1 - \delta)} - B}{2}, \qquad B = (2 - w + l)\, \delta - w - l,$$
#
# equals the two-sided critical value [@tango1998]: Student's on one fewer degrees of freedom than `units` when the
# unit is a task with repeats, and otherwise the normal one. A judge's interval is in its own chapter, and one between
# two levels is the t interval of the cell above.
#
# `ci_low` and `ci_high` are the limits as reported, and a ratio's are turned back from logarithms. They can be wider
# than the method's own. Where runs were lost, a rate takes the worse of the unfavourable limits `as observed` and
# `filled`. Where counts are uneven, a continuous finding also takes in each shift that the dominance test does not
# reject (@sec-corrections).

# %% tags=["notebook-only"]
working = to_working(plan, runs, listed)  # low and high are the method's own, and ci_low and ci_high as reported
working if len(working) else None

# %% [markdown]
# ## Each arm on its own
#
# These figures use all of an arm's runs.

# %% [markdown] tags=["if-experiment"]
# A paired finding uses only what both arms have, so its figures can differ. Whether two arms' intervals overlap is not
# a test of a difference.

# %% [markdown] tags=["notebook-only"]
# A rate's interval is that of @wilson1927, unless tasks are the unit and have repeats. Then it is that of @gaffke2005:
# one task with the rate 0 is added, all the tasks' rates are averaged with flat Dirichlet weights, and the lower limit
# is the $\alpha/2$ quantile of that average. The upper limit adds a task with the rate 1, and takes the $1 - \alpha/2$
# quantile. A mean's interval is Student's or the studentised bootstrap's, as its table says.

# %%
arms = sapkit.to_arms(plan, runs)
arm_tables.details(plan, arms)

# %%
figures.arms_compared(plan, arms)
