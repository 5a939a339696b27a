# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown] tags=["if-tests"]
# # Power {#sec-power}

# %%
import sapkit
from sapkit.present import power

# %% tags=["parameters"]
plan = sapkit.example("documentation-experiment")
data = ""
overrides = ""

# %%
study = sapkit.open_study(plan, data, overrides)

# %% [markdown]
# A test's *level* is the tolerated chance of a significant result when the arms do not differ. Its *power* is the
# chance of one when they differ by an assumed amount. Many comparisons of models have too little [@card2020].
# Everything in this chapter follows from the plan and its assumptions, because power computed from an observed effect
# only restates the p-value [@hoenig2001].
#
# ## Repetition counts

# %%
power.repetitions(study)

# %% [markdown]
# Below some number of units a test cannot be significant, whatever the results. An exact test of $n$ paired units, for
# example, cannot give a p-value below $2/2^n$.

# %%
power.minimums(study)

# %% [markdown] tags=["if-curves"]
# ## The power of one test
#
# An effect is measured here in standard deviations (SD) of the values that the test reads. The curves of
# @fig-power-curves are a best case: they assume that every unit has a value, and that no other rule stands in the way.

# %% tags=["if-curves"]
power.curves(study)

# %% tags=["if-curves"]
power.at_counts(study)

# %%
power.audit(study)

# %% [markdown] tags=["if-simulation"]
# ## The power of the whole plan
#
# A verdict needs more than one significant test: every rule of the plan must be met at once. So whole studies are
# simulated under stated *scenarios*, and each is judged by the same code that judges the real results [@blair2019]. A
# simulated figure has a *Monte Carlo error*, which is its standard error over repeated simulations.

# %% tags=["if-simulation"]
power.scenarios(study)

# %% tags=["if-simulation", "if-confirmatory"]
power.verdict_bars(study)

# %% tags=["if-simulation", "if-confirmatory"]
power.verdicts(study)

# %% [markdown] tags=["if-simulation"]
# Each finding's own chances show which rule holds a plan back.

# %% tags=["if-simulation"]
power.findings(study)

# %% [markdown] tags=["if-simulation"]
# ## What another design would buy
#
# The same simulation is repeated at other sizes, and each is priced.

# %% tags=["if-simulation"]
power.grid(study)

# %% tags=["if-simulation"]
power.advice(study)
