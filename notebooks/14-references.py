# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # References {#sec-references}

# %%
import sapkit
from sapkit.present import glossary

# %% tags=["parameters"]
plan = sapkit.example("documentation-experiment")
data = ""
overrides = ""

# %%
study = sapkit.open_study(plan, data, overrides)

# %% [markdown]
# ::: {#refs}
# :::
#
# ## Glossary

# %%
glossary.table(study)
