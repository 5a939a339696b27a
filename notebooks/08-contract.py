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
from sapkit.analyses.contract import figures, tables, words
from sapkit.analyses.contract.result import notes_on
from sapkit.present import show
from sapkit.present.paging import paged
from sapkit.words.numbers import level

# %% tags=["parameters"]
plan = sapkit.example("stop-contract")
data = ""
overrides = ""

# %%
study = sapkit.open_study(plan, data, overrides)
plan = study.plan

# %% tags=["notebook-only"]
runs = study.answers  # one row for each answer. Edit it here, and run the rest again
runs.head()

# %%
tables.registered(plan)

# %% [markdown]
# *Chance* is the accuracy of guessing. Every axis takes the same path, and an axis that passes every stage is
# *measurable*. There are two ways not to be. An axis that leaves before the tests *could not be measured*. One that
# leaves at a test was *measured and failed*. Only the second says anything about the axis.

# %% [markdown]
# ## Calibration
#
# *Calibration* runs a few items at every level, to find one that is neither too easy nor too hard. The *candidate* is
# the *inner* level, neither the first nor the last, whose accuracy lies in the *usable band* and is nearest its middle.
# A tie goes to the easier level. A candidate needs a neighbour on each side, so an axis whose levels have no order has
# none.
#
# Calibration selects, and decides nothing. A level chosen for its accuracy is flattered by the same answers, so they
# enter no test. Nor can later answers rescue an axis that has no candidate: they are ignored.

# %%
candidates = sapkit.select_levels(plan, runs)
tallies = sapkit.to_tallies(plan, runs, candidates)  # one row for each axis, stage and level
caption = f"Accuracy at each level, easiest first, with Wilson's {level(plan.alpha)} interval. Grey marks a candidate."
paged(figures.ladders(plan, tallies, candidates), figures.accuracy, caption, "fig-accuracy", axis=12)

# %% tags=["notebook-only"]
tallies.query("stage == 'calibration'")  # the counts behind the figure

# %%
tables.to_confirm(candidates)

# %%
show.prose(words.calibration(candidates))

# %% [markdown]
# ## Confirmation on two forms
#
# A *form* is a fresh set of items. Form A covers the candidate and both its neighbours, and form B the candidate alone.
# An axis *fails closed*, which means that it is not tested and cannot count, if its forms share an item, if its answers
# come from more than one *checkpoint* (saved version) of the model, or if one of those four sets of answers is absent.
#
# A form with $k$ right answers among $n$ at the candidate level is tested against the chance rate $c$ by the exact
# binomial tail,
#
# $$p = \sum_{i=k}^{n} \binom{n}{i}\, c^{i} (1-c)^{n-i}.$$
#
# The claim is that both forms beat chance, so the axis takes the larger of its two p-values [@berger1982]. Holm's
# method then adjusts these for the number of axes [@holm1979]. Every planned axis stays in that family, and an
# untested one counts as $p = 1$, so losing an axis never makes the others easier to pass. The signal is *replicated* if
# the adjusted p is at most the plan's level.

# %%
tested = sapkit.confirm_levels(plan, runs, candidates)  # each form's p, and the larger
axes = sapkit.judge_axes(plan, tested)  # Holm's correction, and the drop
tables.replication(plan, axes)

# %% [markdown]
# The forms must be large enough for this test. The usable band bounds the accuracy that they are likely to meet.

# %%
tables.form_sizes(sapkit.size_forms(plan))

# %% [markdown]
# ## The difficulty drop
#
# Beating chance shows that the model can do the items, and not that the axis controls how hard they are. The *drop* is
# form A's accuracy at the candidate's easier neighbour, minus its accuracy at the harder one. A replicated axis is
# measurable if its drop reaches the plan's threshold. A replicated signal without the drop is published in full, but it
# does not count towards the verdict. A drop is a *close call* if its interval includes the threshold.

# %% [markdown] tags=["notebook-only"]
# Let the two accuracies be $p_1$ and $p_2$, with Wilson's limits $(l_1, u_1)$ and $(l_2, u_2)$. The drop's interval
# reaches $\sqrt{(p_1 - l_1)^2 + (u_2 - p_2)^2}$ below it, and $\sqrt{(u_1 - p_1)^2 + (p_2 - l_2)^2}$ above it.

# %%
tables.drops(plan, axes)

# %%
show.prose(words.close_calls(plan, axes))

# %% [markdown]
# ## From the axes to the verdict
#
# Every planned axis gets a report, however early it leaves the path. The verdict counts those that reach its end.

# %%
stages = figures.stages(plan, axes)
show.figure(figures.path(stages), "The path of an axis through the stages.", "fig-contract-path")

# %%
tables.reports(axes)

# %%
notes = notes_on(plan, runs, axes) + (study.table.notes if study.table else ())
words.verdict(plan, axes, notes, study.registration.decision)
