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
# The report's folder holds the plan and the cells. To build it again, run this in that folder:
#
# ```sh
# sapkit report plan.yaml -o .
# ```
#
# Add `--notebooks DIR` if it has chapters of your own, or `--set KEY=VALUE` and another `-o` to try a different rule.
# Each chapter is also an executed notebook under `notebooks/`, which runs alone.
