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
from sapkit.present.topics import applies
from sapkit.words import glossary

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
glossary.table(lambda topic: applies(study, topic))
