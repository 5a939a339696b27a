# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown] tags=["if-experiment"]
# # Estimands {#sec-estimands}

# %%
import sapkit
from sapkit.present import estimands

# %% tags=["parameters"]
plan = sapkit.example("documentation-experiment")
data = ""
overrides = ""

# %%
study = sapkit.open_study(plan, data, overrides)

# %% [markdown]
# An *arm* is one of the models, agents or methods under study, a *cell* is one run of one arm, and an *endpoint* is
# something measured on each cell. A *finding* compares a treatment arm with a comparator on one endpoint. Its
# *estimand* is the quantity that it estimates. Following ICH E9(R1) [@ich2019], five attributes fix each one: the
# population, the contrast, the outcome, the handling of *intercurrent events* (what happens to a run and changes or
# removes its value), and the summary. @fig-estimand shows how they fit together.

# %%
estimands.table(study)

# %%
estimands.figure(study)

# %% [markdown] tags=["if-by-task"]
# The *unit*, which is what a test counts as one independent piece of evidence, is the task. Runs of one task resemble
# each other and say little about other tasks, so each arm is first reduced to one value a task, and tasks weigh equally
# [@miller2024]. The claim then reaches beyond the tasks that were run, as far as they stand for their kind.

# %% [markdown] tags=["if-tasks", "unless-by-task"]
# The *unit*, which is what a test counts as one independent piece of evidence, is the seed within a task. Two arms'
# cells with the same task and seed make a *pair*. This gives many units, at a price: the claim is about these tasks
# only, and says nothing of others.

# %% [markdown] tags=["unless-tasks", "if-paired"]
# The *unit*, which is what a test counts as one independent piece of evidence, is the *pair*: the two arms' cells that
# share a seed.

# %% [markdown] tags=["if-unpaired"]
# In an unpaired comparison the arms share nothing, and each arm's units are an independent sample.

# %% [markdown]
# ## What is compared
#
# Each comparison is analysed on its own, so cells that are missing from one arm cannot affect a comparison of two
# others.

# %%
estimands.comparisons(study)

# %% tags=["if-arms"]
estimands.arms(study)

# %% [markdown] tags=["if-pockets"]
# A *pocket* is a subset of the tasks, named in the plan so that it cannot be chosen after the results are seen.

# %% tags=["if-pockets"]
estimands.pockets(study)
