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
# first, so that a reader can tell a prediction from an explanation made afterwards [@nosek2018]. A study counts as
# registered when all of these hold:
#
# - The plan is frozen, and is used unchanged.
# - No results were at hand when it was frozen or amended, and no run is dated before the freeze.
# - The plan fixes the numbers of tasks and runs, and the results do not exceed them.
# - Its runs are not those of an earlier study under the same plan.

# %%
import pandas as pd

import sapkit
from sapkit.present import show
from sapkit.registration import figures, frames, words

# %% tags=["parameters"]
plan = sapkit.example("documentation-experiment")
data = ""
overrides = ""

# %%
study = sapkit.open_study(plan, data, overrides)
plan, record = study.plan, study.registration.record
words.state(study)

# %% [markdown] tags=["if-shakedown"]
# ## The shakedown
#
# When a plan has a *shakedown*, a set of runs that test the instrument and not the hypothesis, its *exit conditions*
# form a gate: the study's runs count as data only when every one is met. A condition that the runs can answer is
# computed from them. Any other is met only when it has been recorded so, with its evidence.

# %%
show.paragraphs(plan.shakedown and plan.shakedown.description)

# %%
conditions = frames.exit_conditions(plan, study.shakedown)
met = conditions["state"] == "met"
caption = f"The shakedown as a gate. Exit conditions met: {met.sum()} of {len(met)}."
show.figure(figures.gate(conditions), caption, "fig-gate")

# %%
words.conditions_table(conditions)

# %%
words.gate_reading(study, unmet=conditions.loc[~met, "condition"])

# %% [markdown]
# ## The freezes
#
# The first *freeze* stores every rule of the plan, with its defaults resolved, and their SHA-256 *digest*. The digest
# ignores comments, the order of keys and where the results are kept. A second freeze covers the study's *control*: not
# an arm, but the files that fix the baseline, the lines that the rules cite, and the shakedown's evidence. No report
# can be built while any of these differs from what was frozen.

# %% tags=["notebook-only"]
entries = frames.entries(record)
entries

# %%
steps = pd.concat([entries, frames.steps_to_come(study.inspection)])
caption = "The steps of registration, in order and not to scale. Times are UTC, and a hollow mark is still to come."
show.figure(figures.timeline(steps), caption, "fig-timeline")

# %% [markdown]
# Each step is an entry in a *record*, and each entry holds the hash of the one before, so that editing, removing or
# reordering one breaks the chain. Whoever keeps the record could still make a new one, and its times come from their
# clock. It therefore shows tampering only against a copy, or a digest, that was published elsewhere.

# %%
words.record_table(entries)

# %%
linked = entries["previous"].fillna("") == entries["hash"].shift(fill_value="")
words.chain_reading(entries, linked)

# %%
words.control_table(study, frames.control_files(record))

# %% [markdown] tags=["if-frozen"]
# ## Amendments
#
# Once a plan is frozen, it changes only by an *amendment*: a new, dated version with its reason, its differences, and a
# declaration of whether results had been seen. An amendment made after they were seen ends the study's registration.

# %%
changes = frames.changes(record)
show.table(changes, "What each amendment changed. The reasons are in @tbl-record.", "tbl-amendments")

# %%
words.amendments_reading(entries)

# %% [markdown] tags=["if-frozen"]
# ## Recorded verdicts
#
# Once a verdict is recorded, with the digest of the runs that it was reached on, it stands from then on. Whatever
# amended rules or other runs would give is *post hoc*: it is shown beside the recorded verdict, and never in its place.

# %%
decisions = frames.decisions(record)
words.decisions_table(entries, decisions)
