# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown] tags=["if-endpoints"]
# # Endpoints {#sec-endpoints}

# %%
import sapkit
from sapkit.analyses.protocol import endpoints
from sapkit.present import show

# %% tags=["parameters"]
plan = sapkit.example("documentation-experiment")
data = ""
overrides = ""

# %%
study = sapkit.open_study(plan, data, overrides)
plan = study.plan

# %% [markdown]
# Each endpoint is computed from named columns of the results, and from nothing else.

# %%
definitions = endpoints.definitions(plan)
show.table(definitions, "The endpoints.", "tbl-endpoints")

# %% [markdown] tags=["if-budget"]
# ## Budget
#
# When an endpoint has a budget, an arm cannot buy success with unlimited effort. A run that spends exactly the budget
# is within it. A success whose spending is blank has no value.

# %%
runs = study.runs
over_budget = endpoints.over_budget(plan, runs)
endpoints.budgets(plan, over_budget)

# %% [markdown] tags=["if-tokens"]
# ## What tokens count
#
# When an endpoint counts tokens as work done, it should leave out those read from a cache, which cost little and mostly
# reflect the length of a conversation. Some harnesses fold them into the input count, from which they must be taken
# off.

# %%
endpoints.tokens(plan, runs.columns)

# %% [markdown] tags=["if-confirmatory"]
# ## What counts against the treatment
#
# When a plan gives a verdict, some result must be able to contradict it. Any one of these outcomes would give the
# verdict *against*, whatever else is found.

# %%
endpoints.against(plan, sapkit.test(plan, runs))
