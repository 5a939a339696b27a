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
from sapkit.analyses.protocol import corrections
from sapkit.present import show
from sapkit.words import rules

# %% tags=["parameters"]
plan = sapkit.example("documentation-experiment")
data = ""
overrides = ""

# %%
study = sapkit.open_study(plan, data, overrides)
plan = study.plan

# %% [markdown]
# ## Tests and effect sizes
#
# Each test is two-sided. The plan names it, or else it follows from the declared design: sapkit never chooses a test by
# looking at the results. Intervals are not adjusted for the number of findings. Where a test rejects and ties leave
# zero in its interval, the interval is cut there, and that end is open.

# %%
corrections.tests(plan)

# %% [markdown] tags=["if-mcnemar", "unless-by-task"]
# **Rates, by pairs.** When paired rates are compared and the unit is the pair, only pairs in which the arms disagree
# carry evidence. If the arms are equal, each such pair favours either with chance one half, and the exact binomial tail
# gives p [@mcnemar1947]. The interval is the score interval of @tango1998, which keeps a sensible width when no pair
# disagrees.

# %% [markdown] tags=["if-mcnemar", "if-by-task"]
# **Rates, by tasks.** When paired rates are compared and the unit is the task, a task has a success rate in each arm,
# $a$ and $b$, and the estimate is the mean of $a - b$. If the arms are equal, each task's difference is as likely to be
# positive as negative, and counting all assignments of signs gives an exact p. With one run a task this is the test of
# @mcnemar1947. The interval is the score interval of @tango1998 on $n$ pairs of runs, of which $n\,\overline{a(1-b)}$
# are wins and $n\,\overline{(1-a)b}$ are losses. With repeats, all three are divided by a design effect [@rao1992]: the
# variance of the estimate between the $T$ tasks, $s^2/T$, over its variance if the pairs were independent, and at least
# 1. With $w$ and $l$ the shares of wins and losses, the latter is $(w + l - (w - l)^2)/(n - 1)$. The critical value is
# then Student's, on $T - 1$ degrees of freedom, and the exact test must *agree* with the score test that the interval
# inverts. Two tests agree by taking the larger p, and 1 unless both lean the same way.

# %% [markdown] tags=["if-wilcoxon"]
# **Ranks.** When an endpoint has the signed-rank test [@wilcoxon1945], that ranks the units' differences $d_i$ by size,
# and asks whether the positive ones hold more than their share of the ranks. Zeros are dropped, tied differences share
# a midrank, and p is exact with those ties. The estimate is the shift of @hodges1963, a typical difference that
# outliers barely move:
#
# $$\hat\Delta = \operatorname{median}\left\{ \frac{d_i + d_j}{2} : i \le j \right\}.$$
#
# Its limits are the $k$-th smallest and largest of the same averages [@walsh1949], where $k$ is the largest number such
# that, in equal arms without ties, the positive ranks sum to less than $k$ with a chance of at most $\alpha/2$. They
# assume that the differences are symmetric about the shift. The paired form of Cliff's $\delta$ [@cliff1993] is the
# share of positive differences less the share of negative ones.

# %% [markdown] tags=["if-t"]
# **Paired t.** When an endpoint has the paired t test, the mean difference $\bar d$ over $n$ units is tested by
# $t = \bar d / (s / \sqrt n)$, where $s$ is the SD of the differences, which are assumed to be roughly normal
# [@student1908]. The interval is $\bar d \pm t_{n-1}\, s / \sqrt n$, with Student's critical value. With fewer than
# five units, or differences that do not vary, the finding is only described.

# %% [markdown] tags=["if-welch"]
# **Welch's t.** When unpaired arms have a t test, it compares their means without assuming equal variances
# [@welch1947]. It assumes roughly normal values, and needs five units in each arm.

# %% [markdown] tags=["if-mann-whitney"]
# **Mann–Whitney.** When unpaired arms have the rank-sum test [@wilcoxon1945], it asks whether one arm's values tend to
# exceed the other's. The estimate is the median of all cross differences [@hodges1963], and Cliff's $\delta$ is the
# share of them above zero less the share below [@cliff1993].

# %% [markdown] tags=["if-two-proportions"]
# **Two proportions.** When rates are unpaired, they are compared by Fisher's exact test [@fleiss2003], with an interval
# built from each rate's limits by @wilson1927. Repeats within a unit are discounted by a design effect [@rao1992].

# %% [markdown] tags=["if-permutation"]
# **Permutation.** When an endpoint has the permutation test, the mean difference is compared with those from exchanging
# the arms' labels: all exchanges if they are few, or else a random sample, which counts the observed one so that p is
# never zero [@phipson2010]. The interval holds the differences that this test would not reject.

# %% [markdown] tags=["if-bootstrap"]
# **Bootstrap.** When an endpoint has the bootstrap test, units are resampled with replacement, and pairs stay whole
# [@efron1979]. The test is studentised: each resample's mean is measured in its own standard errors. The interval holds
# the differences that this test would not reject, because the usual percentile interval is too narrow with few units.
# Both need five units.

# %% [markdown] tags=["if-iqm"]
# **Interquartile mean.** When an endpoint is compared by this mean, each arm's runs on all tasks are pooled, a quarter
# of them (rounded down) is cut from each end, and the rest are averaged [@agarwal2021]. The test and interval are
# Student's, with a standard error from a bootstrap: of whole tasks when the unit is the task, and otherwise of the runs
# within each task.

# %% [markdown] tags=["if-design-runs"]
# **Fixed tasks.** When the unit is the run, the estimate is the mean over the $T$ tasks of the arms' difference, and
# its variance is $\sum (s_a^2/n_a + s_b^2/n_b) / T^2$, from each arm's runs within a task. A mean is tested by
# Student's t, with degrees of freedom as in @welch1947. A rate has a score test, whose variance does not vanish at 100%
# [@wilson1927], and which is cautious where runs are few. Where counts are uneven, a continuous test must also agree
# with the sum of the tasks' rank-sum statistics, since a few skewed values tend to fall below the mean of many.

# %% [markdown] tags=["if-design-clusters"]
# **Clusters.** When the plan groups related tasks in clusters, it takes them to gain or lose together. Each task has a
# weight: its difference, or its signed rank for a test of ranks [@wilcoxon1945]. The weights are added up within a
# cluster, and p comes from flipping the signs of whole clusters. For a rate or a mean, the limits are the $k$-th
# smallest and largest of the means over every subset of the $G$ clusters, with $k = \lfloor 2^G \alpha / 2 \rfloor$;
# past 14 clusters, subsets are drawn [@phipson2010]. For ranks, they span the shifts that the test does not reject.
# Wherever a rule below allows for a task that was not sampled, it then allows for a cluster.

# %% [markdown] tags=["if-design-benchmarks"]
# **Benchmarks.** When $B$ benchmarks weigh equally, the estimate is the mean of their mean differences. Its variance is
# $\sum (s_b^2 / n_b) / B^2$, from the $n_b$ tasks of each, and the interval is Student's, with degrees of freedom as in
# @welch1947. For a rate, that test must agree with an exact one, which flips the sign of each task's difference,
# weighted inversely to the size of its benchmark. Support is then for the tested tasks.

# %% [markdown] tags=["if-factor"]
# **A second factor.** When each task is run at several levels of a factor, such as several models, the levels weigh
# equally within the task, which stays one unit. With equal counts that is the usual test on the pooled runs.

# %% [markdown] tags=["if-design-between"]
# **Between levels.** When a comparison is between two levels, a task's value is its difference at the first level less
# that at the second. That takes its own test, since a gain that is significant at one level and not at another need not
# differ between them. For rates, an exact test that flips the signs of these values must agree with Student's t, which
# gives the interval [@student1908]. Where counts are uneven, a test of ranks must agree with that t test, in place of
# the dominance test. Support is for the tested tasks.

# %% [markdown] tags=["if-means"]
# When a mean is tested, the effect size is Cohen's $d$, the mean difference in SDs: those of the differences for a
# paired finding, and the pooled SD for an unpaired one. The two are not comparable. By convention 0.2 is small, 0.5
# medium and 0.8 large [@cohen1988].

# %% [markdown] tags=["if-continuous", "if-by-task", "if-paired"]
# **Uneven counts.** When the unit is the task and a task has more values in one arm, a continuous finding's test must
# agree with the *dominance test*. That is because the median of many skewed values tends to lie below that of a few,
# even in equal arms. The dominance test flips the signs of each task's dominance: the share of its cross pairs in which
# the treatment is higher, less the share in which it is lower, as in @cliff1993. The larger p stands, and p is 1 unless
# both tests lean the same way. The interval is widened to take in every shift of the treatment's values that the
# dominance test would not reject. A test of a mean needs this only if one arm has over a quarter more values than the
# other.

# %% [markdown] tags=["if-ratio"]
# **Ratios.** When an endpoint is on the ratio scale, it is analysed as logarithms, and the result is turned back into
# treatment over comparator. Each arm's own mean stays arithmetic. A ratio of 1 is no difference.

# %% [markdown] tags=["if-equivalence"]
# **Equivalence.** When a family claims that the arms are alike, two one-sided tests must each reject a difference as
# large as the plan's margin [@berger1982]. An ordinary test that is not significant does not show that. Each is run at
# half the level, so equivalence is shown when the interval lies inside the margins. For rates by task, that interval is
# widened for kinds of task that the sample may have missed.

# %% [markdown] tags=["if-guards"]
# ## Lost runs
#
# Unless the plan sets `guards: false`, a gain must survive the worst reading of what was lost, in the spirit of
# analysing everyone as randomised [@white2011]. Otherwise an arm could look better by losing its bad runs. An arm
# *owes* the runs that it attempted, and its *holes*: runs that the other arm made, under a seed that this arm uses too,
# and for which it has no row. An owed run without a value is *lost*.

# %% [markdown] tags=["if-guards", "if-binary"]
# Under these guards, a binary endpoint is analysed twice: as observed, and *filled*, with the bad outcome for each lost
# run and each failure that was excluded and run again. A gain takes the larger of the two p-values, and the interval
# takes the worse of the two unfavourable limits. Only an outage, one seed excluded throughout, may be run again freely.

# %% [markdown] tags=["if-guards", "if-continuous"]
# Under these guards, if the treatment lost a value of a continuous endpoint, a gain must agree with two more tests. In
# the first, each included run has its measured value, even if it failed; in the second, only the runs that the finding
# uses have one. In both, a run of either arm without a value counts as the worst [@lachin1999]. For a test of a mean it
# takes the worst value seen. For a rank test, the $N$ runs of both arms are ranked from the best, with those last.
# Each place is capped at $(N + 1)/2$, tied runs share the mean of their capped places, and all are divided by $N$. The
# signed-rank test then reads each unit's difference between its arms' mean places. No rule can see failed runs whose
# cost is blank or cut short, in arms that fail equally often; or hidden failures in the treatment beside innocent
# crashes in the comparator.

# %% [markdown] tags=["if-guards", "if-continuous", "if-tasks"]
# When paired arms have tasks, that ranking is done within each task.

# %% [markdown] tags=["if-scope"]
# ## Tasks in general
#
# When the unit is the task, a supported verdict has a *scope*, since a treatment can help on most tasks and break a
# rare kind that the sample missed. For each difference of rates, one task on which the treatment always loses is added
# to the $T$ tested, and all are averaged with flat Dirichlet weights. Twice the chance that this average is at most
# zero is the general p [@gaffke2005; @learnedmiller2019]. With one run a task it is McNemar's. If the rules are still
# met with these p-values and their limits, the scope is *tasks in general*; otherwise it is *the tested tasks*. A gain
# in a continuous mean never speaks for tasks in general, because nothing bounds an unseen task. Nor does one that rests
# on a corrected judge, on benchmarks that weigh equally, or on a comparison between levels.

# %% [markdown]
# ## Families
#
# The more findings are tested, the likelier it is that one is significant by chance. A *family* is a set of findings
# whose p-values are corrected together (@fig-families). A finding that cannot be tested keeps its place, with p = 1, so
# losing one never helps the rest.

# %%
corrections.family_map(plan)

# %% tags=["notebook-only"]
tests = sapkit.test(plan, study.runs)  # no rows until there are results
tests[["family", "comparison", "endpoint", "pocket", "status", "p"]]

# %% [markdown] tags=["if-holm"]
# When a family has **Holm's** correction [@holm1979], the chance of any false finding in it is held to its level
# $\alpha$. Of $m$ p-values, the smallest must reach $\alpha/m$, the next $\alpha/(m-1)$, and so on until one fails. So
# the $i$-th smallest is adjusted to
#
# $$\tilde p_{(i)} = \min\left(1,\ \max_{j \le i}\, (m - j + 1)\, p_{(j)}\right).$$

# %%
first = plan.to_frame().query("correction == 'holm' and role != 'descriptive'")["family"].head(1)
tests["p"] = tests["p_repeated"].fillna(tests["p"])  # under interim looks, the correction reads the repeated p
steps = tests[tests["family"].isin(first)].fillna({"p": 1}).sort_values("p", kind="stable")
steps["left"] = range(len(steps), 0, -1)
steps["must_reach"] = steps["alpha"] / steps["left"]
steps["p_adjusted"] = (steps["left"] * steps["p"]).cummax().clip(upper=1)
corrections.holm_steps(plan, steps)

# %% [markdown] tags=["if-bonferroni"]
# When a family has **Bonferroni's** correction, each p-value is multiplied by the size of the family, which holds the
# chance of any false finding to the level [@dunn1961].

# %% [markdown] tags=["if-bh"]
# When a family has the **Benjamini–Hochberg** correction [@benjamini1995], the expected share of false findings, among
# those called significant, is held to the level. That suits a search for leads.

# %% [markdown] tags=["if-gate"]
# ## No worse
#
# Under `success: non_inferior`, a change need only do no harm. The treatment must be shown to lose no more than a
# *margin* on each endpoint that has one [@blackwelder1982], and need gain nothing. What must clear the margin is the
# *bound*: the interval's unfavourable limit, unless the plan reads the estimate. A loss that is real but small is
# tolerated: it counts as harm only if its whole interval lies beyond the margin.

# %% [markdown] tags=["if-veto", "unless-gate"]
# ## The margin
#
# When a plan needs a gain and has a margin rule, the gain may not be paid for on another endpoint. The treatment must
# be *non-inferior*: shown to lose no more than a *margin* [@blackwelder1982]. Otherwise a result that would be
# supported is *vetoed*. What must clear the margin is the *bound*: the interval's unfavourable limit, unless the plan
# reads the estimate.

# %%
show.sentences(*(rule.sentence for rule in rules.decisive_rules(plan) if rule.key.startswith("rules.non_inferiority")))

# %% [markdown] tags=["if-veto", "if-by-task"]
# When a rate has a margin and the unit is the task, the $T$ tasks can miss a rare kind that the treatment breaks. So
# the bound is never taken to be above the estimate less $z^2/(T+z^2)$, where $z$ is the normal critical value. That is
# the upper limit of @wilson1927 for a share never seen.

# %% [markdown] tags=["if-continuous-margin"]
# When a continuous endpoint has a margin, that must also be cleared with the treatment's lost values at the worst seen.
# Where most differences are exactly zero, ranks cannot see a loss on the rest, so the mean's interval must then clear
# it too.

# %%
corrections.margin(plan)

# %% [markdown] tags=["if-continuous"]
# ## The attrition rule
#
# When an endpoint is continuous, its finding is subject to *attrition*, the loss of values from attempted runs. If one
# arm loses many more than the other, the runs that remain are not comparable. The finding is then *descriptive*: it has
# an estimate and an interval, but no test.

# %%
continuous = tests[tests["endpoint"].isin(plan.endpoints_of("continuous"))]
corrections.attrition(plan, continuous[["observed_treatment", "observed_comparator", "attrition_gap"]])
