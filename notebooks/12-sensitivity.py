# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown] tags=["if-sensitivity"]
# # Sensitivity {#sec-sensitivity}

# %%
import sapkit
from sapkit.present import repeats, selection, sensitivity

# %% tags=["parameters"]
plan = sapkit.example("documentation-experiment")
data = ""
overrides = ""

# %%
study = sapkit.open_study(plan, data, overrides)

# %% [markdown]
# This chapter asks how far the results can be trusted. Nothing in it is registered, and nothing in it changes the
# verdict.

# %% [markdown] tags=["if-variations"]
# ## Other reasonable choices
#
# The confirmatory analysis is run again with one thing changed at a time.

# %% tags=["if-variations"]
sensitivity.overview(study)

# %% tags=["if-variations"]
sensitivity.reading(study)

# %% [markdown] tags=["if-selection"]
# ## The cost of success, and of failure
#
# A comparison among successes leaves out all that was spent on failures. The pairs fall into four *strata*, by which
# arms succeeded [@frangakis2002].

# %% tags=["if-selection"]
selection.strata(study)

# %% [markdown] tags=["if-selection"]
# Two measures need no selection: the mean over all cells, and the total spent for each success. *Trimming bounds*
# [@lee2009] bracket the difference among runs that would succeed in either arm. They drop the better arm's surplus
# successes, first as its dearest and then as its cheapest, and assume that it would also solve whatever the other
# solves.

# %% tags=["if-selection"]
selection.costs(study)

# %% tags=["if-selection"]
selection.budget_curve(study)

# %% [markdown] tags=["if-pass-k"]
# ## Repeated attempts
#
# *pass\@k* is the chance that at least one of $k$ runs of a task succeeds, and *pass\^k* is the chance that all $k$ do.
# For a task with $c$ successes in $n$ runs they are $1 - \binom{n-c}{k} / \binom{n}{k}$ and $\binom{c}{k} /
# \binom{n}{k}$, and tasks are then averaged.

# %% tags=["if-pass-k"]
repeats.pass_k(study)

# %% [markdown] tags=["if-variance"]
# ## Tasks and seeds
#
# Where most of the variance lies between tasks, another seed adds little to what is known about an arm.

# %% tags=["if-variance"]
repeats.variance(study)
