# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown] tags=["if-sensitivity", "unless-only-ranked"]
# # Sensitivity {#sec-sensitivity}

# %%
import sapkit
from sapkit.analyses.experiment import arm_tables
from sapkit.analyses.sensitivity import fragility, selection, words
from sapkit.analyses.sensitivity.variations import other_rules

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

# %% [markdown]
# This chapter asks how far the results can be trusted. Nothing in it is registered, and nothing in it changes a
# verdict.

# %% [markdown] tags=["if-variations"]
# ## Other reasonable choices
#
# When a plan gives a verdict, its analysis is run again with one thing changed at a time.

# %% [markdown] tags=["notebook-only"]
# Each variation that the runs allow goes through the plan's tests, checks, correction and rules. Its estimates are in
# the endpoints' own units, with rates as shares.
#
# - `other unit`: a plan that counts tasks counts each pair of runs with one task and seed, and any other plan counts
#   each task once.
# - `tasks ungrouped`: the tasks are independent and weigh equally, whatever their clusters or benchmarks.
# - `lost runs fail`: a rate has the bad outcome for each lost run, and for each failure that was run again.
# - `all runs`: a continuous endpoint that has a `given`, such as a cost among successes, takes the value of every
#   included run, failed ones too.
# - `cache reads`: a count of tokens that leaves out the tokens read from a cache has them added to each run. A budget
#   still reads the plan's own count, so the successes do not change.

# %%
findings = sapkit.correct(plan, sapkit.test(plan, runs))
verdict = sapkit.to_verdict(plan, findings, runs)
variations = sapkit.vary(plan, runs)
words.overview(plan, findings, verdict, variations)

# %%
words.variations(plan, verdict, variations)

# %% tags=["notebook-only"]
tested = variations[["variation", "comparison", "endpoint", "units", "p_alone", "p_dominance", "p_lost", "p"]]
tested.head(40) if len(tested) else None  # p is the largest of the test's own and its checks', before the correction

# %%
alternatives = other_rules(plan, findings, variations)
words.what_if(alternatives)

# %% [markdown] tags=["if-variations"]
# If a small part of the results could change a verdict, it is fragile.

# %% tags=["notebook-only"]
without = fragility.leave_one_out(plan, runs)
without.groupby(["comparison", "endpoint"])["estimate"].agg(["min", "max"])

# %%
words.left_out(plan, verdict, without)

# %%
fewest = fragility.fewest_flips(plan, runs)
words.flips(plan, verdict, fewest)

# %% [markdown] tags=["if-selection"]
# ## The cost of success, and of failure
#
# When a cost is compared among successes, that leaves out all that was spent on failures. The pairs fall into four
# *strata*, by which arms succeeded [@frangakis2002].

# %%
strata = selection.success_strata(plan, runs)
words.strata(plan, strata)

# %% [markdown] tags=["if-selection"]
# For such a cost, two measures need no selection: the mean over all runs, and the total spent for each success.
# *Trimming bounds* [@lee2009] bracket the mean difference among runs that would succeed in either arm. They drop the
# better arm's surplus successes, first as its dearest and then as its cheapest, and assume that it would also solve
# whatever the other solves.

# %%
costs = selection.costs_three_ways(plan, runs)
words.costs(plan, costs)

# %%
curve = selection.success_within_budget(plan, runs)
words.budget_curve(plan, curve)

# %% [markdown] tags=["if-pass-k"]
# ## Repeated attempts
#
# When tasks are run several times, *pass\@k* is the chance that at least one of $k$ runs succeeds, and *pass\^k* is the
# chance that all $k$ do. For a task with $c$ successes in $n$ runs they are $1 - \binom{n-c}{k} / \binom{n}{k}$ and
# $\binom{c}{k} / \binom{n}{k}$, and tasks are then averaged.

# %%
arms = sapkit.to_arms(plan, runs)
arm_tables.pass_k(plan, arms)

# %% [markdown] tags=["if-variance"]
# ## Tasks and seeds
#
# Where most of the variance lies between tasks, another seed adds little to what is known about an arm.

# %%
arm_tables.variance_shares(plan, arms)
