# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown] tags=["if-experiment"]
# # Tests and corrections {#sec-corrections}

# %%
import sapkit
from sapkit.present import corrections

# %% tags=["parameters"]
plan = sapkit.example("documentation-experiment")
data = ""
overrides = ""

# %%
study = sapkit.open_study(plan, data, overrides)

# %% [markdown]
# ## Tests and effect sizes
#
# Each test is two-sided. The plan names it, or else it follows from the declared design: sapkit never chooses a test by
# looking at the results. Intervals are not adjusted for the number of findings.

# %%
corrections.tests(study)

# %% [markdown] tags=["if-mcnemar", "unless-by-task"]
# **Rates.** Only pairs in which the arms disagree carry evidence. If the arms are equal, each such pair favours either
# with chance one half, and the exact binomial tail gives p [@mcnemar1947]. The interval is the score interval of
# @tango1998, which keeps a sensible width when no pair disagrees.

# %% [markdown] tags=["if-mcnemar", "if-by-task"]
# **Rates.** A task has a success rate in each arm, $a$ and $b$, and the estimate is the mean of $a - b$. If the arms
# are equal, each task's difference is as likely to be positive as negative, and counting all assignments of signs gives
# an exact p. With one run a task this is the test of @mcnemar1947. The interval is the score interval of @tango1998,
# widened by a design effect for the repeats within a task [@rao1992].

# %% [markdown] tags=["if-wilcoxon"]
# **Ranks.** The signed-rank test [@wilcoxon1945] ranks the units' differences $d_i$ by size, and asks whether the
# positive ones hold more than their share of the ranks. Zeros are dropped, tied differences share a midrank, and p is
# exact with those ties. The estimate is the shift of @hodges1963, a typical difference that outliers barely move:
#
# $$\hat\Delta = \operatorname{median}\left\{ \frac{d_i + d_j}{2} : i \le j \right\}.$$
#
# Its interval is read from the same averages [@walsh1949], and assumes that the differences are symmetric about the
# shift. The paired form of Cliff's $\delta$ [@cliff1993] is the share of positive differences less the share of
# negative ones.

# %% [markdown] tags=["if-wilcoxon", "if-by-task"]
# **Uneven counts.** The median of many skewed values tends to lie below that of a few, even in equal arms. So where a
# task has more values in one arm, a second signed-rank test is run on each task's dominance: the share of its cross
# pairs in which the treatment is higher, less the share in which it is lower. The larger p stands, and it is 1 unless
# both tests lean the same way.

# %% [markdown] tags=["if-mcnemar", "if-by-task"]
# Where a task has more outcomes in one arm than in the other, the exact test of rates is checked against the score test
# that the interval inverts. The larger p stands, and it is 1 unless both lean the same way.

# %% [markdown] tags=["if-t"]
# **Paired t.** The mean difference $\bar d$ over $n$ units is tested by $t = \bar d / (s / \sqrt n)$, where $s$ is the
# SD of the differences, which are assumed to be roughly normal. With fewer than five units, or differences that do not
# vary, the finding is only described.

# %% [markdown] tags=["if-welch"]
# **Welch's t** compares two independent means without assuming equal variances. It assumes roughly normal values, and
# needs five units in each arm.

# %% [markdown] tags=["if-mann-whitney"]
# **Mann–Whitney.** The rank-sum test [@wilcoxon1945] asks whether one arm's values tend to exceed the other's. The
# estimate is the median of all cross differences [@hodges1963], and Cliff's $\delta$ is the share of them above zero
# less the share below [@cliff1993].

# %% [markdown] tags=["if-two-proportions"]
# **Two proportions.** Independent rates are compared by Fisher's exact test [@fleiss2003], with an interval built from
# each rate's limits by @wilson1927. Repeats within a unit are discounted by a design effect [@rao1992].

# %% [markdown] tags=["if-permutation"]
# **Permutation.** The mean difference is compared with those from exchanging the arms' labels: all exchanges if they
# are few, or else a random sample, which counts the observed one so that p is never zero [@phipson2010]. The interval
# holds the differences that this test would not reject.

# %% [markdown] tags=["if-bootstrap"]
# **Bootstrap.** Units are resampled with replacement, and pairs stay whole [@efron1979]. The interval is the percentile
# interval, which is too narrow with few units. The test is studentised, which holds its level better. Both need five
# units.

# %% [markdown] tags=["if-iqm"]
# **Interquartile mean.** Each arm's runs on all tasks are pooled, and the middle half is averaged [@agarwal2021]. The
# test and interval are Student's, with a standard error from a bootstrap: of the seeds within each task when the unit
# is the pair, and of whole tasks when it is the task.

# %% [markdown] tags=["if-means"]
# Cohen's $d$ is a mean difference in SDs: those of the differences for a paired finding, and the pooled SD for an
# unpaired one. The two are not comparable. By convention 0.2 is small, 0.5 medium and 0.8 large [@cohen1988].

# %% [markdown] tags=["if-ratio"]
# **Ratios.** An endpoint on the ratio scale is analysed as logarithms, and the result is turned back into treatment
# over comparator. A ratio of 1 is no difference.

# %% [markdown] tags=["if-equivalence"]
# **Equivalence.** A test that is not significant does not show that the arms are alike. To claim that, two one-sided
# tests must each reject a difference as large as the registered margin [@berger1982]. Each is run at half the level, to
# match the two-sided interval.

# %% [markdown]
# ## Families
#
# The more findings are tested, the likelier it is that one is significant by chance. A *family* is a set of findings
# whose p-values are corrected together (@fig-families). A finding that cannot be tested keeps its place, with p = 1, so
# losing one never helps the rest.

# %%
corrections.family_map(study)

# %% [markdown] tags=["if-holm"]
# **Holm's** procedure [@holm1979] holds the chance of any false finding in a family to its level $\alpha$. Of $m$
# p-values, the smallest must reach $\alpha/m$, the next $\alpha/(m-1)$, and so on until one fails.

# %% [markdown] tags=["if-bonferroni"]
# **Bonferroni's** correction multiplies each p-value by the size of the family, which holds the chance of any false
# finding to the level [@dunn1961].

# %% [markdown] tags=["if-bh"]
# The **Benjamini–Hochberg** procedure [@benjamini1995] holds the expected share of false findings, among those called
# significant, to the level. It suits a search for leads.

# %% [markdown] tags=["if-veto"]
# ## The margin
#
# A gain on one endpoint is no use if it is paid for on another. The treatment must be *non-inferior*: shown to lose no
# more than a *margin* [@blackwelder1982]. Otherwise the result is *vetoed* (@fig-margin).

# %% tags=["if-veto"]
corrections.margin_reading(study)

# %% [markdown] tags=["if-veto", "if-by-task"]
# A sample of $T$ tasks can miss a rare kind that the treatment breaks. So the bound is never taken to be above the
# estimate less $z^2/(T+z^2)$, where $z$ is the normal critical value. That is the upper limit of @wilson1927 for a
# share never seen.

# %% tags=["if-veto"]
corrections.margin(study)

# %% [markdown] tags=["if-continuous"]
# ## The attrition rule
#
# *Attrition* is the loss of values from attempted cells. If one arm loses many more than the other, the cells that
# remain are not comparable. A continuous finding is then *descriptive*: it has an estimate and an interval, but no test
# (@fig-attrition).

# %% tags=["if-continuous"]
corrections.attrition(study)
