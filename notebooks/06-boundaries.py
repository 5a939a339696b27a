# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown] tags=["if-endpoints"]
# # Boundaries {#sec-boundaries}

# %%
import sapkit
from sapkit.present import boundaries

# %% tags=["parameters"]
plan = sapkit.example("documentation-experiment")
data = ""
overrides = ""

# %%
study = sapkit.open_study(plan, data, overrides)

# %% [markdown]
# This chapter says which rows of the results count. Each row gets one *disposition*: it is analysed, excluded, or kept
# for description. A blank value is missing, and is never read as zero. Two included rows for one cell stop the
# analysis.

# %% [markdown] tags=["if-boundaries"]
# ## Segments
#
# When the instrument changes, earlier and later runs measure different things. Each version is a *segment*. Only one is
# analysed, and segments are never pooled.

# %% tags=["if-boundaries"]
boundaries.segments(study)

# %% [markdown] tags=["if-inclusion"]
# ## Inclusion
#
# A cell is analysed only if it meets all of these conditions. One that does not still counts as attempted.

# %% tags=["if-inclusion"]
boundaries.inclusion(study)

# %% [markdown] tags=["if-conditional"]
# ## Selection by success
#
# An endpoint that exists only for successful runs is observed in a group that the treatment helps to select. Success is
# a *collider*: both the arm and the difficulty of the run cause it, and conditioning on it links the two, as
# @fig-collider shows [@cole2010]. A better arm also solves harder runs, and can look dearer for that reason alone. The
# attrition rule limits this bias, and does not remove it.

# %% tags=["if-conditional"]
boundaries.collider(study)

# %% [markdown]
# ## The flow of cells
#
# As in the flow diagram of a trial [@hopewell2025], @fig-flow accounts for every row.

# %%
boundaries.flow(study)

# %% tags=["if-cells"]
boundaries.dispositions(study)

# %% tags=["if-cells"]
boundaries.reader_notes(study)
