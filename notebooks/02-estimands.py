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
from sapkit.analyses.protocol import estimands
from sapkit.present.blocks import Prose
from sapkit.words import rules

# %% tags=["parameters"]
plan = sapkit.example("documentation-experiment")
data = ""
overrides = ""

# %%
study = sapkit.open_study(plan, data, overrides)
plan = study.plan

# %% [markdown]
# An *arm* is one of the models, agents or methods under study, a *run* is one attempt by one arm, and an *endpoint* is
# something measured on each run. A *finding* compares a treatment arm with a comparator on one endpoint. The plan
# lists every finding.

# %% tags=["notebook-only"]
registered = plan.to_frame()  # one row for each finding, with every default resolved
registered

# %% [markdown]
# A finding's *estimand* is the quantity that it estimates. Following ICH E9(R1) [@ich2019], five attributes fix each
# one: the population, the contrast, the outcome, the handling of *intercurrent events* (what happens to a run and
# changes or removes its value), and the summary. @fig-estimand shows how they fit together.

# %%
attributes = estimands.to_estimands(plan)
estimands.tables(attributes)

# %%
estimands.diagram(plan)

# %% [markdown]
# ## The unit
#
# The *unit* is what a test counts as one independent piece of evidence, and it sets how far a claim can reach.

# %%
Prose(f"**In this study:** {rules.unit_rule(plan).sentence}")

# %% [markdown] tags=["if-by-task"]
# When the unit is the task, repeats add no units: runs of one task resemble each other, and say little about other
# tasks [@miller2024]. A claim can reach beyond the tasks that were run, as far as they stand for their kind.

# %% [markdown] tags=["if-tasks", "unless-by-task", "unless-design-runs"]
# When the unit is the *pair*, two arms' runs with the same task and seed, there are many units, at a price: the claim
# is about the tested tasks only, and says nothing of others.

# %% [markdown] tags=["if-design-runs"]
# When the unit is the run, the tasks are taken as fixed, and only the variation between runs of one task and arm
# counts. The arms may have different numbers of runs. The claim is about the tested tasks, and says nothing of others.

# %% [markdown] tags=["if-unpaired"]
# When a comparison is unpaired, the arms share nothing, and each arm's units are an independent sample.

# %% [markdown]
# ## What is compared
#
# Each comparison is analysed on its own, so runs that are missing from one arm cannot affect a comparison of two
# others.

# %%
compared = registered.groupby("comparison", sort=False).agg(
    treatment=("treatment", "first"),
    comparator=("comparator", "first"),
    paired=("paired", "first"),
    roles=("role", "unique"),
)
estimands.comparisons(plan, compared)

# %%
estimands.arms(plan)

# %% [markdown] tags=["if-pockets"]
# When a finding is about a subset of the tasks, a *pocket*, the plan names that subset so that it cannot be chosen
# after the results are seen.

# %%
estimands.pockets(plan)
