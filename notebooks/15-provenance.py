# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Provenance {#sec-provenance}

# %%
import sapkit
from sapkit.present import provenance

# %% tags=["parameters"]
plan = sapkit.example("documentation-experiment")
data = ""
overrides = ""

# %%
study = sapkit.open_study(plan, data, overrides)

# %%
provenance.inputs(study)

# %% [markdown]
# The report's folder holds the plan, any results, and each chapter as a notebook that runs alone. This command, run
# there, builds it again. Add `--notebooks DIR` for chapters of your own, or `--set KEY=VALUE` and another `-o` to try a
# different rule.
#
# ```sh
# sapkit report plan.yaml -o .
# ```
