# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Summary {#sec-summary}

# %%
import sapkit
from sapkit import summary
from sapkit.analyses.claims import words as claims
from sapkit.analyses.contract import words as contract
from sapkit.analyses.experiment import figures, first_page
from sapkit.analyses.experiment.remarks import remarks
from sapkit.analyses.experiment.tasks import task_register
from sapkit.analyses.forecast.words import outlook
from sapkit.analyses.leaderboard.first_page import leaders
from sapkit.analyses.sizing import words as sizing
from sapkit.present import show

# %% tags=["parameters"]
plan = sapkit.example("documentation-experiment")
data = ""
overrides = ""

# %%
study = sapkit.open_study(plan, data, overrides)
plan = study.plan

# %%
first_page.question(plan)

# %%
contract.question(plan)

# %%
# The Findings chapter explains these steps. The box shows the recorded verdict, if the plan has one.
runs = study.runs
findings = sapkit.correct(plan, sapkit.test(plan, runs))
verdict = sapkit.to_verdict(plan, findings, runs)
summary.answer(study)

# %%
# With a leaderboard, its chapter explains these steps. The ranking comes first, unless the plan has a verdict.
pairs = sapkit.compare_pairs(plan, runs)
ranks = sapkit.to_ranks(sapkit.to_scores(plan, runs), pairs)
ranking = leaders(plan, ranks, pairs, sapkit.size_leaderboard(plan, sapkit.to_gaps(plan, runs)))
None if plan.confirmatory else ranking

# %%
# The columns average_treatment, average_comparator, estimate, ci_low, ci_high and significant.
first_page.table(plan, findings)

# %%
tasks = sapkit.to_tasks(plan, runs)  # each arm's value on each task
figures.what_decided(plan, findings, tasks)

# %% tags=["notebook-only"]
variations = sapkit.vary(plan, runs)  # the Sensitivity notebook defines each
varied = variations[["variation", "verdict", "endpoint", "unit", "units", "estimate", "ci_low", "ci_high"]]
varied.assign(p_adjusted=variations["p_adjusted"].map("{:.3g}".format))

# %%
lost = sapkit.to_lost_runs(plan, runs, "confirmatory")
alerts = study.table.alerts if study.table else ()
first_page.also(remarks(plan, findings, verdict, variations, lost, task_register(plan, runs), alerts))

# %% tags=["notebook-only"]
# The fewest `units` at which a t test detects `effect` with `power` at `level`, by the noncentral t distribution, given
# the observed `sd` of a unit's difference. That approximates the plan's test: ranks take π/3 times as many, and no
# count is below what the test or the margin needs. For a gain, `level` is the strictest of the family's correction.
# Unless a scenario has `hoped` for another, the effect is 10 points or 10%; the power is `power.wanted`. The runs are
# at this study's runs a unit, and their price is at the two arms' mean spending on a run, failed ones too.
arms = sapkit.to_arms(plan, runs)
next_study = sapkit.size_next_study(plan, findings, arms)
next_study

# %%
first_page.to_settle_it(plan, verdict, next_study)

# %%
first_page.described(plan, arms)

# %%
None if plan.findings or plan.leaderboard else figures.arms(plan, arms, "fig-answer")  # it only describes its arms

# %%
first_page.plan_at_a_glance(plan, findings)

# %%
# Until there are results, the plan's chance of success. The Power chapter explains the simulation.
chances = outlook(plan, sapkit.simulate(plan, sapkit.to_assumptions(plan))) if findings.empty else None
first_page.prospects(plan, findings, study.feasibility, chances)

# %%
ranking if plan.confirmatory else None

# %%
# With claims: the standing of each, from sapkit.judge_claims. Their chapter shows the steps.
claims.summary(study.claims)

# %%
# With a contract: the outcome of each axis, from sapkit.judge_axes. Its chapter shows the steps.
contract.summary(plan, study.contract, post_hoc=bool(study.results.post_hoc_verdict))

# %%
# With a sizing: the columns required, available and missing of sapkit.size_questions. Its chapter shows the steps.
sizing.summary(study.sizing)

# %% tags=["not-brief"]
show.paragraphs(plan.notes.background, lead="**Background**")
