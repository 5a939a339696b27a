# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown] tags=["if-looks"]
# # Looks {#sec-looks}

# %%
import numpy as np
from scipy.special import ndtr, ndtri

import sapkit
from sapkit.analyses.looks import figures, tables, words

# %% tags=["parameters"]
plan = sapkit.example("interim-looks")
data = ""
overrides = ""

# %%
study = sapkit.open_study(plan, data, overrides)
plan = study.plan

# %% [markdown]
# Testing again and again, and stopping at the first good result, makes false wins common. A plan with *looks* says
# beforehand when it will be analysed, and shares its level among those times, so that it may stop early and still be
# believed.

# %%
words.rule(plan)

# %% [markdown]
# ## Where the study stands
#
# A look is a planned set of runs: the first so many tasks in a drawn order, or the first so many seeds. It is
# reached only when all of them have been attempted, since the runs that finish first are often not typical. Runs beyond
# the latest look enter no estimate. Only the last look may lack a few runs.

# %%
runs = study.runs_so_far  # one row for each run. Edit it here, and run the rest again

# %%
decision = study.registration.decision
course = sapkit.to_course(plan, runs, recorded=decision and decision.verdict)
tables.progress(plan, course)

# %%
words.summary(plan, course)

# %%
tables.next_runs(course)

# %%
tables.unused(course)

# %% [markdown]
# ## Spending the level
#
# By a share $t$ of the runs, a study may have spent $\alpha(t)$ of its level $\alpha$ [@lan1983]. The O'Brien–Fleming
# rule saves most for the end, and the Pocock rule spends more evenly:
#
# $$\alpha_{\text{OF}}(t) = 4\,\Phi \left(\frac{\Phi^{-1}(\alpha/4)}{\sqrt t}\right), \qquad
# \alpha_{\text{P}}(t) = \alpha \ln(1 + (e - 1)\,t).$$
#
# The critical value $c_k$ of look $k$ is the one that equal arms first cross there with the chance
# $\alpha(t_k) - \alpha(t_{k-1})$. The look's *level* is $2\,\Phi(-c_k)$.

# %%
boundaries = sapkit.to_boundaries(plan)  # look, fraction, spent, critical, level
tables.boundaries(plan, boundaries)

# %% tags=["notebook-only"]
# The spending again from its formulas, and from 200,000 random walks with no effect that are stopped at the boundaries.
first = boundaries[boundaries["alpha"] == boundaries["alpha"].max()].set_index("look")
alpha, t = first["alpha"].to_numpy(float), first["fraction"].to_numpy(float)
steps = np.random.default_rng(0).normal(size=(200_000, len(t))) * np.sqrt(np.diff(t, prepend=0))
crossed = np.abs(steps.cumsum(axis=1) / np.sqrt(t)) >= first["critical"].to_numpy(float)
first[["spent"]].assign(
    obrien_fleming=4 * ndtr(ndtri(alpha / 4) / np.sqrt(t)),
    pocock=alpha * np.log(1 + (np.e - 1) * t),
    walks_stopped=np.logical_or.accumulate(crossed, axis=1).mean(axis=0),
)

# %% [markdown]
# ## The boundaries and the path
#
# The tests are those of a study without looks. A finding's *repeated p* is the smallest $\alpha$ whose level at this
# look would be at least its p, or 1 if that is above 0.3. The family's correction reads the repeated p [@maurer2013].
# Intervals, the margin and the scope use the look's level, so they hold wherever the study stops [@jennison1989]. An
# interval's confidence is one minus that level.
#
# Before the last look the verdict is *against*, *supported* or *continue*. Support waits while a failure condition
# holds, or while any confirmatory finding leans harmful with $p \le 0.5$, since a harm may only need more runs.
# Harm at an earlier look stands. Exploratory findings are tested only at the last look.

# %%
path = sapkit.to_path(plan, runs)  # one row for each look reached and confirmatory finding
figures.path(plan, boundaries, path)

# %%
tables.path(plan, path)

# %% [markdown] tags=["notebook-only"]
# When a study stops early with a gain, the next cell has the share by which such a stop overstates it, which the
# Summary rounds to the nearest 5%. It reads no result. Let $W(t)$ be a Brownian motion with the drift
# $\theta = \Phi^{-1}(1 - \alpha/2) + \Phi^{-1}(0.8)$, which a study without looks detects with a chance of 80%. Here
# $\alpha$ is the strictest level of the first confirmatory family's correction. The share is the mean of
# $W(t_k) / (\theta\, t_k) - 1$ over the paths on which $W(t_j) / \sqrt{t_j}$ lies within $\pm c_j$ at every earlier
# look, and above $c_k$ at this one.

# %% tags=["notebook-only"]
course and course.overstatement  # the share by which an early stop for a gain overstates it, on average

# %% [markdown] tags=["if-simulation"]
# ## What the looks save
#
# When the plan has scenarios, the simulated studies of @sec-power go through the looks one by one, and stop where a
# real study would. From halfway, giving up is advised when nothing leans in favour. That changes no level, so a study
# is free to go on.

# %%
assumptions = sapkit.to_assumptions(plan)
savings = sapkit.to_savings(plan, assumptions, sapkit.simulate(plan, assumptions))
tables.savings(plan, savings)

# %%
words.savings(savings)
