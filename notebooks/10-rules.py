# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown] tags=["if-rules"]
# # Rules {#sec-rules}

# %%
import sapkit
from sapkit.present import decision, registration, rules

# %% tags=["parameters"]
plan = sapkit.example("documentation-experiment")
data = ""
overrides = ""

# %%
study = sapkit.open_study(plan, data, overrides)

# %% [markdown]
# An analysis plan should leave no choice to be made once the results are in [@gamble2017]. @tbl-rules has every rule,
# in one place.

# %%
rules.table(study)

# %% tags=["if-sources"]
registration.cited_lines(study)

# %% [markdown] tags=["if-confirmatory"]
# ## The decision
#
# The verdict reads the *confirmatory* findings alone. The questions of @fig-decision are asked in order, and the first
# "yes" decides.

# %% tags=["if-confirmatory"]
decision.flow_chart(study)
