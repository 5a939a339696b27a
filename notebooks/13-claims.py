# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown] tags=["if-claims"]
# # Claims {#sec-claims}

# %%
import sapkit
from sapkit.present import claims

# %% tags=["parameters"]
plan = sapkit.example("paper-claims")
data = ""
overrides = ""

# %%
study = sapkit.open_study(plan, data, overrides)

# %% [markdown]
# Each sentence of the paper is tied to a finding, or to one arm's summary. A claim is classed as *requiring analysis*
# if its finding is confirmatory, and is *supporting* if it is exploratory. It is *descriptive only* if no test is made.
# A *single run* has no variance, and supports no claim.

# %%
claims.overview(study)

# %% [markdown]
# ## Claim by claim
#
# Each card says how its claim is judged, and depends on the plan alone. sapkit does not read the sentence: it checks
# the direction that the plan says the sentence asserts.

# %%
claims.cards(study)

# %% [markdown] tags=["if-tests"]
# ## Multiplicity
#
# Splitting comparisons into small families makes each correction milder. So here all comparisons on one *test set*,
# which is one endpoint on the same cells, are corrected together [@holm1979; @dunn1961]. An exploratory result that
# loses its significance is worded as a trend. A confirmatory family keeps its own registered correction.

# %% tags=["if-tests"]
claims.multiplicity(study)

# %% [markdown] tags=["if-cells"]
# ## Checklist
#
# Every answer is computed from the plan and the results.

# %% tags=["if-cells"]
claims.checks(study)
