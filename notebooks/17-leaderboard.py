# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown] tags=["if-leaderboard"]
# # Leaderboard {#sec-leaderboard}
#
# Any list of scores can be sorted. This chapter says how much of the order would survive another sample of tasks. It
# tests every pair of the ranked systems, or *arms*, and gives each arm the ranks that those tests leave open. A
# leaderboard has no verdict.

# %%
import sapkit
from sapkit.analyses.leaderboard import captions, tables, words

# %% tags=["parameters"]
plan = sapkit.example("language-models")
data = ""
overrides = ""

# %%
study = sapkit.open_study(plan, data, overrides)
plan = study.plan
runs = study.runs  # one row for each run; everything below is computed from it
words.rules(plan)

# %% [markdown]
# ## Scores
#
# Runs of one task are not independent evidence about other tasks. So the runs of arm $a$ on task $i$ are first reduced
# to their mean, $\bar{x}_{ai}$, and its *score* is the mean of these over the $T$ tasks,
# $s_a = \frac{1}{T} \sum_i \bar{x}_{ai}$. A task weighs no more for being run more often. A rate's interval is that of
# @wilson1927, or with repeats that of @gaffke2005. A measurement's is Student's, as is any over benchmarks that weigh
# equally.

# %% [markdown] tags=["notebook-only"]
# When a score has Gaffke's interval, one task with the score 0 is added to the $\bar{x}_{ai}$, and all are averaged
# with flat Dirichlet weights. The lower limit is the $\alpha/2$ quantile of that average. The upper limit adds a task
# with the score 1, and takes the $1 - \alpha/2$ quantile.

# %% tags=["notebook-only"]
sapkit.to_task_scores(plan, runs).query("counted == True").groupby("arm")["value"].agg(["size", "mean", "std"])

# %% [markdown]
# An arm *owes* every run that it attempted, and every run that another arm made with a seed that it also uses. An owed
# run without a value is *lost*, and losing runs must not help. So unless the plan turns its guards off, a rate counts a
# lost run as the bad outcome, as public leaderboards do, and likewise a failure that was voided and run again. Any
# other score is over the tasks that every ranked arm has. An arm that lacks too many tasks is listed and not ranked.

# %%
scores = sapkit.to_scores(plan, runs)
tables.lost_runs(plan, scores)

# %% [markdown]
# ## Who beats whom
#
# Two scores share their tasks, so their own intervals say little about their difference. Each pair is tested on its
# differences, task by task: rates by McNemar's test or its extension to repeats [@mcnemar1947], and measurements by the
# paired $t$ test [@student1908]. Both test the mean that is ranked, whereas tests of ranks can run in a circle. With
# $A$ arms there are $m = A(A-1)/2$ pairs, and Holm's method multiplies the $j$-th smallest p by $m - j + 1$
# [@holm1979]. An arm *beats* another if the adjusted p is at most the plan's level.

# %% [markdown] tags=["if-ranked-means"]
# When the score is a measurement and not a rate, three checks can raise a pair's p. If the arm that is ahead has lost
# values, the guards repeat the test on all the tasks, with each lost value of either arm at the worst that was seen. If
# one arm has over a quarter more values than the other, a test that only counts which runs are better must agree.
#
# The third is for a *long tail*. A sample usually misses an arm's rare, far values, and so misjudges its mean. Arms of
# one shape are misjudged alike, and a comparison is safe. So the guards compare shapes, by the L-skewness of each arm's
# task means [@hosking1990]. If it differs by over 0.25, on the side where missed values would favour the arm that is
# behind, the test must also hold with one more task: three times as far below the mean gain as the worst that was
# seen. With $T$ tasks under 50, shapes are less certain, and the gap must be $50/T$ times as large. So on a few dozen
# tasks the check misses most long tails, and a win over an arm that may have one deserves doubt.

# %%
pairs = sapkit.compare_pairs(plan, runs)
pairs["p_adjusted"] = sapkit.adjust(pairs["p"], "holm")
ranks = sapkit.to_ranks(scores, pairs)
captions.who_beats_whom(plan, ranks, pairs)

# %% tags=["notebook-only"]
pairs  # in full for up to eleven arms

# %% [markdown]
# ## The ranking
#
# If $w$ arms beat an arm and it beats $b$, its true rank lies between $1 + w$ and $A - b$. These *possible ranks* are
# true unless some test is wrong, which the correction guards against. So they hold for all arms together
# [@mogstad2024]. An arm that none beats may be the best, and is in *tier* 1. Any other is one tier below the lowest arm
# that beats it. A tier is not a claim that its arms are equal.

# %%
words.separated(ranks, pairs)

# %%
words.remarks(plan, ranks, pairs)

# %%
captions.ranking(plan, ranks)

# %%
tables.ranking(plan, ranks)

# %% [markdown] tags=["if-ranked-parts"]
# ## The parts of a score
#
# When a plan has a second factor, such as the prompt, an arm's value on a task is the mean over the factor's levels,
# and the task stays the unit. Where benchmarks weigh equally, a score is the mean of the benchmarks' means, and the
# tests weigh the tasks to match. The parts only describe the arms: an order that changes from one to another is not
# shown to differ.

# %%
part_scores = sapkit.to_part_scores(plan, runs)
tables.by_part(plan, part_scores)

# %% [markdown] tags=["if-frontier"]
# ## Score against cost
#
# When the leaderboard has a cost, an arm is on the *frontier* if no other is at least as good and at least as cheap,
# and better in one of the two. Its cost is the mean over all the runs that it attempted, since failed and excluded runs
# are paid for too. The frontier reads the estimates, and is not a test.

# %%
captions.frontier(plan, ranks)

# %%
words.frontier(plan, ranks)

# %% [markdown] tags=["if-ranked-means"]
# ## Other summaries
#
# When the score is a measurement, a few tasks with large values can decide its mean. The *median* of the task means and
# the *interquartile mean*, of the middle half of all runs, are less easily moved. A *performance profile* gives the
# share of an arm's runs that pass each value [@agarwal2021]. These describe the arms, and the tests stay those of the
# mean.

# %%
tables.summaries(plan, ranks)

# %%
words.disagreement(plan, ranks)

# %%
profiles = sapkit.to_profiles(plan, runs)
captions.profiles(plan, profiles)

# %% [markdown] tags=["if-ranked-means"]
# For a measurement, an arm's *mean rank* is the mean of its places on the single tasks. The usual diagram joins arms
# whose mean ranks lie within a critical difference [@demsar2006], but that depends on which other arms took part, and
# can separate two arms that split the tasks evenly [@benavoli2016]. Here the bars come from the tests of the pairs.

# %%
captions.mean_ranks(plan, ranks, pairs)

# %% [markdown] tags=["if-ranked-repeats"]
# ## Repeated runs
#
# When pass-or-fail tasks are repeated, and $c$ of a task's $n$ runs pass, $k$ of them drawn at random all pass with
# chance $\binom{c}{k} / \binom{n}{k}$, and at least one does with chance $1 - \binom{n-c}{k} / \binom{n}{k}$. Over the
# tasks these average to *pass\^k*, which matters when every attempt must work, and *pass\@k*, which matters when a
# success can be picked out.

# %%
tables.pass_rates(plan, ranks)

# %% [markdown] tags=["if-cells"]
# ## Task by task
#
# Arms with like scores may succeed on different tasks.

# %%
task_scores = sapkit.to_task_scores(plan, runs)
tables.by_task(plan, task_scores, ranks)

# %% [markdown]
# ## How many tasks separate two arms
#
# Suppose that two arms truly differ by a gap $\delta$, and that their difference has the SD $\sigma$ across tasks. To
# pass Holm's first step with chance $1 - \beta$, they need about
# $T = (z_{\alpha / 2m} + z_{\beta})^2 \sigma^2 / \delta^2$ tasks. Half the gap takes four times the tasks, while more
# arms add few. The counts allow for each test's small samples, and suppose that no run is lost. Where most other pairs
# are far apart, fewer will do.

# %% [markdown] tags=["notebook-only"]
# Exactly, a measurement takes the fewest tasks at which the paired $t$ test has that power. A rate with $r$ `runs` a
# task takes McNemar's count, and a correction for continuity:
#
# $$T = \left\lceil \frac{(z_{\alpha / 2m} \sqrt\psi + z_\beta \sqrt{\psi - \delta^2})^2}{\delta^2} \right\rceil
# + \left\lceil \frac{1}{r \delta} \right\rceil, \qquad \psi = \min(1, \max(\sigma^2 + \delta^2, \delta / r)).$$
#
# Either is at least the fewest tasks that can reach the `level`. When benchmarks of unlike sizes weigh equally, it is
# first multiplied by the `design_effect`: the variance of a mean of their means, over that of a plain mean. Otherwise
# that is 1, since $\sigma$ already allows for repeats. When $\sigma$ comes from the results, each arm is compared with
# the next in the ranking, and $\sigma^2$ is the median of the variances of their differences across tasks.

# %% tags=["notebook-only"]
gaps = sapkit.to_gaps(plan, runs)  # arms, gap, sd, power: edit it to ask about another study
sizes = sapkit.size_leaderboard(plan, gaps)
sizes

# %%
tables.forecast(plan, sizes)

# %%
words.forecast(plan, sizes)
