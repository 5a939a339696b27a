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
from sapkit.analyses.experiment.first_page import obstacles
from sapkit.analyses.forecast import figures, scenarios, tables, words
from sapkit.analyses.forecast.minimums import to_minimums
from sapkit.decision.feasibility import check_plan
from sapkit.present import show
from sapkit.simulation.curves import audit_power, power_at_seeds, power_curves

# %% tags=["parameters"]
plan = sapkit.example("documentation-experiment")
data = ""
overrides = ""

# %%
plan = sapkit.open_study(plan, data, overrides).plan

# %% [markdown]
# A test's *level* is the tolerated chance of a significant result when the arms do not differ. Its *power* is the
# chance of one when they differ by an assumed amount. Many comparisons of models have too little [@card2020].
# Everything in this chapter follows from the plan and its assumptions, because power computed from an observed effect
# only restates the p-value [@hoenig2001].
#
# ## Repetition counts

# %%
words.repetitions(plan)

# %% [markdown]
# Below some number of units a test cannot be significant, whatever the results. An exact test of $n$ paired units, for
# example, cannot give a p-value below $2/2^n$.

# %%
minimums = to_minimums(plan)  # one row for each test and margin: level, fewest, registered
tables.minimums(plan, minimums)

# %%
show.sentences(*obstacles(check_plan(plan)))

# %% [markdown] tags=["if-curves"]
# ## The power of one test
#
# When the test is a signed-rank or t test, an effect is measured in standard deviations (SD) of the values that the
# test reads. Its power curves are a best case: they assume that every unit has a value, and that no other rule stands
# in the way.

# %%
curves = power_curves(plan, effects=[0.5, 0.8, 1])  # effect, units, level, power
figures.curves(plan, curves)

# %% tags=["notebook-only"]
curves.head()

# %%
at_seeds = power_at_seeds(plan, effect=1)
tables.at_seeds(plan, at_seeds)

# %%
audit = audit_power(plan)  # each power that the plan states, beside the simulated one
tables.audit(audit)

# %%
words.audit(audit)

# %% [markdown]
# ## The power of the whole plan
#
# A significant test is not enough for a verdict: every rule of the plan must be met at once. So its chance is found by
# simulating whole studies under stated *scenarios* [@blair2019].

# %%
assumptions = sapkit.to_assumptions(plan)  # one row for each scenario, endpoint and arm; all that follows reads it

# %% tags=["notebook-only"]
assumptions

# %%
scenarios.table(plan, assumptions) or words.no_scenario(assumptions)

# %%
words.confounding(assumptions)

# %% [markdown] tags=["if-simulation"]
# When the plan has scenarios, each simulated study is judged by the same code that judges real results. A chance is the
# share $\hat\pi$ of the $S$ studies that ended in some way, and its *Monte Carlo error* is
# $\sqrt{\hat\pi(1 - \hat\pi)/S}$. A supported study with tasks also has a *scope*: its evidence speaks for tasks in
# general, or only for those tested.

# %%
simulation = sapkit.simulate(plan, assumptions)
studies = simulation.studies  # one row for each simulated study: scenario, verdict, scope, decided_by

# %% tags=["notebook-only"]
studies.head()

# %%
ending = studies["scope"].astype(object).fillna(studies["verdict"].astype(object))
shares = ending.groupby(studies["scenario"], sort=False).value_counts(normalize=True).unstack(fill_value=0)
figures.verdicts(shares)

# %%
chances = simulation.to_frame()  # the same shares, one row for each scenario
tables.verdicts(plan, chances)

# %% [markdown] tags=["if-simulation"]
# When a verdict reads several findings, their own chances show which rule holds a plan back.

# %%
tables.decisive_findings(plan, simulation.power)

# %%
tables.other_findings(plan, simulation.power)

# %% [markdown] tags=["if-simulation"]
# ## What another design would buy
#
# When the plan has scenarios, one is simulated again with other numbers of tasks and seeds. A design's price is its
# runs, times the mean cost of a run where the scenario has one.

# %%
designs = sapkit.compare_designs(plan, assumptions, simulation)  # tasks, seeds, runs, tokens, money, success
figures.designs(plan, designs)

# %% tags=["notebook-only"]
designs

# %%
words.advice(plan, designs)

# %% [markdown] tags=["if-simulation"]
# Given a scenario, the simulation can be turned round to find the effect that the planned design can detect. One
# endpoint's effect is moved, with the others at zero, until its finding has the wanted power.

# %%
effects = sapkit.detectable_effects(plan, assumptions)
words.detectable(plan, effects)
