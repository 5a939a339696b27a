# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown] tags=["if-contract"]
# # Contract {#sec-contract}
#
# A benchmark makes its items harder along *axes*, each with a ladder of *levels*. An axis is worth studying only if the
# model can do its items at all, and does worse as they get harder. A *contract* fixes in advance what will count as
# showing both, and how many axes must show them for the work to go on. Its verdict is *go* or *stop*.

# %%
import sapkit
from sapkit.present import contract, contract_figures, contract_tables

# %% tags=["parameters"]
plan = sapkit.example("stop-contract")
data = ""
overrides = ""

# %%
study = sapkit.open_study(plan, data, overrides)
contract_tables.axes_table(study)

# %% [markdown]
# *Chance* is the accuracy of guessing. Every axis takes the same path, and an axis that passes every stage is
# *measurable*. There are two ways not to be. An axis that leaves before the tests *could not be measured*. One that
# leaves at a test was *measured and failed*. Only the second says anything about the axis.

# %%
contract_figures.path(study)

# %% [markdown]
# ## Calibration
#
# *Calibration* runs a few items at every level, to find one that is neither too easy nor too hard. The *candidate* is
# the level whose accuracy lies in the *usable band* and is nearest its middle. A tie goes to the easier level. The
# first and last levels are never candidates, since a candidate needs a neighbour on each side, and an axis whose levels
# have no order has none.
#
# Calibration selects, and decides nothing. A level chosen for its accuracy is flattered by the same answers, so they
# enter no test. Nor can later answers rescue an axis that has no candidate: they are ignored.

# %% tags=["if-data"]
contract_figures.accuracy(study)

# %% tags=["if-data"]
contract_tables.calibration_reading(study)

# %% [markdown]
# ## Confirmation on two forms
#
# A *form* is a fresh set of items. Form A covers the candidate and both its neighbours, and form B the candidate alone.
# An axis *fails closed*, which means that it is not tested and cannot count, if its forms share an item, if its answers
# come from more than one *checkpoint* of the model, or if one of those four sets of answers is absent.
#
# A form with $k$ right answers among $n$ at the candidate level is tested against the chance rate $c$ by the exact
# binomial tail,
#
# $$p = \sum_{i=k}^{n} \binom{n}{i}\, c^{i} (1-c)^{n-i}.$$
#
# The claim is that both forms beat chance, so the axis takes the larger of its two p-values [@berger1982]. Holm's
# method then adjusts these for the number of axes [@holm1979]. Every registered axis stays in that family, and an
# untested one counts as $p = 1$, so losing an axis never makes the others easier to pass. The signal is *replicated* if
# the adjusted p is at most the plan's level.

# %% tags=["if-tested-axes"]
contract_tables.replication_table(study)

# %% [markdown] tags=["unless-tested-axes"]
# The forms must be large enough for this test. The usable band bounds the accuracy that they are likely to meet.

# %% tags=["unless-tested-axes"]
contract_tables.sizes_table(study)

# %% [markdown]
# ## The difficulty drop
#
# Beating chance shows that the model can do the items, and not that the axis controls how hard they are. The *drop* is
# form A's accuracy at the candidate's easier neighbour, minus its accuracy at the harder one. A replicated axis is
# measurable if its drop reaches the registered threshold. A replicated signal without the drop is published in full,
# but it does not count towards the verdict.

# %% tags=["if-tested-axes"]
contract_tables.drop_table(study)

# %% [markdown] tags=["if-data"]
# ## The report on each axis
#
# Every registered axis gets a report, however early it left the path.

# %% tags=["if-data"]
contract_tables.reports_table(study)

# %% tags=["if-data"]
contract.reading(study)
