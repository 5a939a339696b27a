# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown] tags=["if-design-judged"]
# # The judge and its labels {#sec-judge}
#
# When a model judges the runs, its errors may favour one arm, and no test of its scores can see that. So the runs of
# some tasks also get a *reference label*, from a source that is trusted more. A seed in the plan draws those tasks.
# Labels on other tasks are not used, since tasks that someone picked are not a fair sample. The result is then an
# estimate of what the labels would have said on every task, and it is only as good as they are.

# %%
import sapkit
from sapkit.analyses.judge import words

# %% tags=["parameters"]
plan = sapkit.example("model-judge")
data = ""
overrides = ""

# %%
study = sapkit.open_study(plan, data, overrides)
plan = study.plan
runs = study.runs  # one row for each run; everything below is computed from it
words.references(plan)

# %%
labels = sapkit.to_labels(plan, runs)
words.progress(plan, labels)

# %% [markdown]
# ## The correction
#
# Let $f$ be a task's difference between the arms by the judge, and $y$ that by the labels. Of the tasks, $n$ are
# labelled ($L$) and $N$ not ($U$). The estimate starts from the labels, and uses the judge only to allow for
# how the labelled tasks happen to differ from the rest [@angelopoulos2023]:
#
# $$\hat\Delta = \bar y_L + w \, (\bar f_U - \bar f_L), \qquad
# w = \frac{\operatorname{cov}_L(y, f)}{(1 + n/N) \operatorname{var}(f)}.$$
#
# A bias of the judge is in both of its means, and cancels. The weight $w$ is kept between 0 and 1, so a useless judge
# leaves the labels to stand alone.

# %%
estimates = sapkit.correct_judge(plan, runs)
words.three_ways(plan, estimates)

# %% [markdown] tags=["notebook-only"]
# In the next cell, `covariance` is $\operatorname{cov}_L(y, f)$, with the divisor $n$, and `judge_variance` is
# $\operatorname{var}(f)$ over all tasks, with the divisor $n + N - 1$. `judge_gap` is $\bar f_U - \bar f_L$. For the
# interval below, `squares` is $S$, `rest_variance` is $\operatorname{var}_U(f)$, and `error` is the root of the
# variance.
#
# Each arm's corrected mean follows the same formula with the same $w$, where $y$ and $f$ are that arm's values in place
# of the differences. A rate is then kept between 0 and 1.

# %% tags=["notebook-only"]
# The corrected estimates again, from their parts.
parts = ["covariance", "judge_variance", "weight", "judge_gap", "squares", "rest_variance", "error"]
corrected = estimates.query("source == 'corrected'")[["comparison", "endpoint", "pocket", *parts]]
corrected["by_labels"] = estimates.query("source == 'labels alone'")["estimate"].to_numpy()
corrected.assign(estimate=corrected["by_labels"] + corrected["weight"] * corrected["judge_gap"])

# %%
words.forest(plan, estimates)

# %% [markdown]
# The test and the interval are Student's, on $n - 2$ degrees of freedom. With $S$ the sum of the squared deviations of
# $y - w f$ over the labelled tasks, the variance is
#
# $$\frac{S + s}{n (n - 2)} + \frac{w^2 \operatorname{var}_U(f)}{N}.$$
#
# The step $s$ is 1 when the labels are pass or fail, or whole numbers, and otherwise 0. It keeps a sample without one
# disagreement from claiming a perfect judge. A finding is only described until every drawn run has its label, or if
# fewer than 30 tasks are labelled. Where the rules fill in a lost run, they do so for the judge and the label alike.
# Support that rests on a corrected judge is for the tested tasks.

# %% [markdown] tags=["if-cells"]
# ## Where they disagree
#
# The labelled runs show how the judge errs in each arm.

# %%
labelled = labels[labels["drawn"]].dropna(subset="label")
words.agreement(plan, labelled)

# %% [markdown]
# ## What labels buy
#
# The same formula forecasts the interval from an assumed agreement between the judge and the labels. The number of
# labels belongs in the plan: adding more until a result is clear would make false results likelier.

# %%
sized = sapkit.size_labels(plan, runs)
words.precision(plan, sized)
