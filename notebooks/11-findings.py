# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown] tags=["if-cells"]
# # Findings {#sec-findings}

# %%
from IPython.display import display

import sapkit
from sapkit.present import arms, findings, forest, worked

# %% tags=["parameters"]
plan = sapkit.example("documentation-experiment")
data = ""
overrides = ""

# %%
study = sapkit.open_study(plan, data, overrides)

# %% [markdown] tags=["if-confirmatory"]
# ## Confirmatory findings
#
# These are the findings that the verdict reads. A finding is significant if its adjusted p-value is at or below its
# family's level.

# %% tags=["if-confirmatory"]
findings.tables(study, "confirmatory")

# %% tags=["if-confirmatory"]
findings.sentences(study, "confirmatory")

# %% [markdown] tags=["if-confirmatory"]
# A summary can hide a few units that carry the whole effect, so the data are drawn too.

# %% tags=["if-confirmatory"]
forest.with_data(study, "confirmatory")

# %% tags=["if-confirmatory", "if-tasks"]
forest.by_task(study)

# %% [markdown] tags=["if-exploratory"]
# ## Exploratory findings
#
# These suggest what to test next. They have no say in a verdict.

# %% tags=["if-exploratory"]
findings.tables(study, "exploratory")

# %% tags=["if-exploratory"]
findings.sentences(study, "exploratory")

# %% tags=["if-exploratory"]
forest.with_data(study, "exploratory")

# %% [markdown] tags=["if-descriptive"]
# ## Descriptive findings
#
# These are estimated and not tested.

# %% tags=["if-descriptive"]
findings.tables(study, "descriptive")

# %% tags=["if-descriptive"]
forest.with_data(study, "descriptive")

# %% [markdown] tags=["if-worked"]
# ## One finding, step by step
#
# The cells are joined by their labels into units, and each unit gives one difference.

# %% tags=["if-worked"]
if finding := worked.example(study):
    units = study.units(finding)
    display(worked.units(study, finding, units))

# %% [markdown] tags=["if-worked"]
# The test and the interval are computed from those differences.

# %% tags=["if-worked"]
if finding:
    test = sapkit.signed_rank(units["difference"])
    shift = sapkit.hodges_lehmann(units["difference"], alpha=finding.alpha)
    display(worked.ranks(study, finding, test, shift))

# %% [markdown]
# ## Each arm on its own
#
# These figures describe single arms. Whether two of their intervals overlap is not a test of a difference.

# %%
arms.details(study)

# %% tags=["if-experiment"]
findings.ranking(study)
