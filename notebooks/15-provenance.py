# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Provenance {#sec-provenance}
#
# A SHA-256 *digest* identifies each input. It covers meaning, so comments and the order of keys or rows do not change
# it. The web page also gives the versions of Python and its libraries.

# %%
import pandas as pd

import sapkit
from sapkit.present import show
from sapkit.registration import provenance

# %% tags=["parameters"]
plan = sapkit.example("documentation-experiment")
data = ""
overrides = ""

# %%
study = sapkit.open_study(plan, data, overrides)
sources = pd.concat([provenance.inputs(study), provenance.software(study.registration.record)])
show.table(sources, "What this report was made from.", "tbl-provenance")

# %%
provenance.environment()

# %% [markdown]
# The report's folder holds the plan, any results, and each chapter as a notebook that runs alone. This command, run
# there, builds it again. Add `--notebooks DIR` for chapters of your own, or `--set KEY=VALUE` and another output folder
# to try a different rule.
#
# ```sh
# sapkit report plan.yaml -o .
# ```
