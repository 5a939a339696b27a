# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown] tags=["if-discussion"]
# # Discussion {#sec-discussion}

# %%
import sapkit
from sapkit.present import show

# %% tags=["parameters"]
plan = sapkit.example("documentation-experiment")
data = ""
overrides = ""

# %%
study = sapkit.open_study(plan, data, overrides)
plan = study.plan

# %% [markdown]
# These are the authors' own words, from the plan's `notes`. They are outside its digest, and may have been written
# after the results.

# %%
show.paragraphs(plan.notes.discussion)

# %%
show.paragraphs(plan.notes.threats, lead="**Threats to the conclusion**")

# %%
show.paragraphs(plan.notes.limits, lead="**Limits**")
