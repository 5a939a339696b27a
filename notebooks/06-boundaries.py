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
from sapkit.analyses.protocol import boundaries
from sapkit.data.runs import tally_by
from sapkit.present import show
from sapkit.present.blocks import literal

# %% tags=["parameters"]
plan = sapkit.example("documentation-experiment")
data = ""
overrides = ""

# %%
study = sapkit.open_study(plan, data, overrides)
plan = study.plan

# %% [markdown]
# This chapter says which rows of the results count. Each row of the plan's arms gets one *disposition*: it is analysed,
# excluded, or kept for description. Rows of other arms are no part of the study. A blank value is missing, and is never
# read as zero. Two included rows for one run stop the analysis, unless the plan says which counts.

# %% [markdown] tags=["if-listed-tasks"]
# Where the plan lists its tasks, only those count.

# %% [markdown] tags=["if-boundaries"]
# ## Segments
#
# When the plan records a change of instrument, earlier and later runs measure different things. Each version is a
# *segment*. Only one is analysed, and segments are never pooled.

# %%
boundaries.segments(plan)

# %% [markdown] tags=["if-inclusion"]
# ## Inclusion
#
# When the plan sets conditions for inclusion, a run is analysed only if it meets them all. One that does not still
# counts as attempted.

# %%
boundaries.inclusion(plan)

# %% [markdown] tags=["if-conditional"]
# ## Selection by success
#
# When an endpoint exists only for successful runs, it is observed in a group that the treatment helps to select.
# Success is a *collider*: both the arm and the difficulty of the run cause it, and conditioning on it links the two
# [@cole2010]. A better arm also solves harder runs, and can look dearer for that reason alone. The attrition rule
# limits this bias, and does not remove it.

# %%
boundaries.collider(plan)

# %% [markdown]
# ## The flow of runs
#
# As in the flow diagram of a trial [@hopewell2025], every row is accounted for.

# %%
runs = study.runs
by = tally_by(plan)  # the columns of the disposition, its reason and the arm
tally = runs.groupby(by, observed=True).size().unstack(fill_value=0)
boundaries.flow(plan, tally, sapkit.test(plan, runs))

# %%
boundaries.dispositions(plan, tally)

# %%
notes = study.table.notes if study.table else ()
show.sentences(*map(literal, notes), lead="In reading the files:")
