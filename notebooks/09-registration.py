# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown] tags=["if-registration"]
# # Registration {#sec-registration}
#
# A rule that is chosen after the results are known can be chosen to suit them. To *register* a plan is to fix its rules
# first, so that a reader can tell a prediction from an explanation made afterwards [@nosek2018]. This chapter shows
# what was fixed, when, and what has changed since.

# %%
import sapkit
from sapkit.present import registration, registration_figures

# %% tags=["parameters"]
plan = sapkit.example("documentation-experiment")
data = ""
overrides = ""

# %%
study = sapkit.open_study(plan, data, overrides)
registration.state(study)

# %% [markdown] tags=["if-shakedown"]
# ## The shakedown
#
# A *shakedown* is a set of runs that test the instrument, and not the hypothesis. Its *exit conditions* form a gate:
# the study's runs count as data only when every one is met. A condition that the cells can answer is computed from
# them. Any other is met only when it has been recorded so, with its evidence.

# %% tags=["if-shakedown"]
registration_figures.gate(study)

# %% tags=["if-shakedown"]
registration.exit_conditions(study)

# %% tags=["if-shakedown"]
registration.gate_reading(study)

# %% [markdown]
# ## The freezes
#
# The first *freeze* stores every rule of the plan, with its defaults resolved, and their SHA-256 *digest*. The digest
# ignores comments, the order of keys and where the results are kept. A second freeze covers the study's *control*: not
# an arm, but the files that fix the baseline, the lines that the rules cite, and the shakedown's evidence. No report
# can be built while any of these differs from what was frozen.

# %%
registration_figures.timeline(study)

# %% [markdown]
# Each step is an entry in a *record*, and each entry holds the hash of the one before, so that editing, removing or
# reordering one breaks the chain. Whoever keeps the record could still make a new one, and its times come from their
# clock. It therefore shows tampering only against a copy, or a digest, that was published elsewhere.

# %%
registration.record_table(study)

# %%
registration.control_table(study)

# %% [markdown] tags=["if-frozen"]
# ## Amendments
#
# A frozen plan changes only by an *amendment*: a new, dated version with its reason, its differences, and a declaration
# of whether results had been seen. An amendment made after they were seen ends the study's registration.

# %% tags=["if-frozen"]
registration.amendments(study)

# %% [markdown] tags=["if-frozen"]
# ## Recorded verdicts
#
# A study's verdict is recorded once, with the digest of the cells that it was reached on, and stands from then on.
# Whatever amended rules or other cells would give is *post hoc*: it is shown beside the recorded verdict, and never in
# its place.

# %% tags=["if-frozen"]
registration.decisions(study)
