# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Summary {#sec-summary}

# %%
import sapkit
from sapkit.present import arms, claims, contract, forest, sizing, summary, verdict

# %% tags=["parameters"]
plan = sapkit.example("documentation-experiment")
data = ""
overrides = ""

# %%
study = sapkit.open_study(plan, data, overrides)

# %%
verdict.question(study)

# %%
verdict.box(study)

# %% tags=["if-cells", "if-experiment"]
verdict.findings(study)

# %% tags=["if-cells", "if-confirmatory"]
verdict.qualifications(study)

# %% tags=["if-cells", "if-experiment"]
verdict.vocabulary(study)

# %% tags=["if-cells", "if-claims"]
claims.summary(study)

# %% tags=["if-cells", "if-experiment"]
forest.summary(study)

# %% tags=["if-cells"]
arms.table(study)

# %% tags=["if-cells"]
summary.cost_against_success(study)

# %% tags=["if-experiment", "unless-cells"]
summary.plan_at_a_glance(study)

# %% tags=["if-experiment", "unless-cells"]
verdict.prospects(study)

# %% tags=["if-contract"]
contract.summary(study)

# %% tags=["if-sizing"]
sizing.summary(study)
