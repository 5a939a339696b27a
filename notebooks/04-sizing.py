# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown] tags=["if-sizing"]
# # Benchmark sizing {#sec-sizing}
#
# A benchmark with too few items misses real differences, and overstates those that it finds [@card2020]. This chapter
# asks what this one can show. A *stratum* is a named set of its items, and strata may overlap. A *rate* is the share of
# a stratum's items that a system gets right, and a *point* is one hundredth of that scale.

# %%
import sapkit
from sapkit.analyses.sizing import figures, tables, words
from sapkit.analyses.sizing.items import sizing_of
from sapkit.present import show
from sapkit.present.paging import paged

# %% tags=["parameters"]
plan = sapkit.example("benchmark-sizing")
data = ""
overrides = ""

# %%
study = sapkit.open_study(plan, data, overrides)
plan = study.plan

# %% tags=["notebook-only"]
# The assumptions. Edit any of these frames, and run the rest again.
manifest = sapkit.to_manifest(plan)  # one row for each item, if the plan lists them
strata = sapkit.to_strata(plan, manifest)  # one row for each set of items
questions = sapkit.to_questions(plan)  # one row for each difference to detect
questions

# %%
words.source(plan, manifest, strata)

# %%
tables.strata(plan, strata)

# %% [markdown] tags=["if-clusters"]
# When items share a template, they form a *cluster*. They tend to be right or wrong together, so they tell less than as
# many separate items would. The *design effect* is the factor by which this widens a rate's variance. For clusters of
# sizes $m_i$, and a correlation $\rho$ between results within one, it is
#
# $$D = 1 + \left(\frac{\sum m_i^2}{\sum m_i} - 1\right) \rho.$$
#
# Every count needed below is multiplied by $D$, and every interval uses the *effective* count, the items divided by
# $D$.

# %% [markdown] tags=["if-questions"]
# ## Items for each question
#
# When the plan has *questions*, each compares two systems on one stratum. It names the *baseline*, the rate $p_1$
# expected of the comparator, and each *difference* $\delta$ that it should detect. *Power*, $1 - \beta$, is the chance
# that a test at level $\alpha$ finds a difference that is really there.

# %%
tables.questions(plan, questions)

# %% [markdown] tags=["if-questions"]
# For such a question, let $p_2 = p_1 + \delta$, and let $z_q$ be the normal quantile that leaves $q$ above it. The
# normal approximation for two independent rates [@fleiss2003] requires each system to answer
#
# $$n = \frac{(z_{\alpha/2} + z_{\beta})^2 \, \left[p_1 (1 - p_1) + p_2 (1 - p_2)\right]}{\delta^2}$$
#
# items, rounded up. A stratum is *short* if it holds fewer. Otherwise it is *powered*: *marginal* under 1.25 times the
# count, *ample* from three times, and *sufficient* between. The *smallest detectable* difference is the $\delta$ that
# would take every item that the stratum has.

# %%
alone = sapkit.size_questions(plan, strata, questions.assign(comparisons=1))
tables.counts(alone, "The items needed and held, before any correction.", "tbl-counts")

# %% [markdown] tags=["if-corrected-counts"]
# When a question makes $k$ comparisons, it has $k$ chances of a false finding. To hold the overall risk at $\alpha$,
# each is sized at the *corrected level* $\alpha / k$ [@dunn1961], which is also the first step of Holm's method
# [@holm1979]. This is the count that such a question must meet.

# %% [markdown] tags=["notebook-only"]
# The Summary has each question's count after any such correction. It counts a difference as detected unless its stratum
# is short, and the items still needed are that count less those held.

# %%
counts = sapkit.size_questions(plan, strata, questions)
corrected = counts.query("comparisons > 1")
tables.counts(corrected, "The items needed and held, at the corrected level.", "tbl-corrected-counts")

# %% [markdown] tags=["if-questions"]
# If a difference is halved, it takes about four times the items. So a stratum that is ample for one difference can be
# far short for a smaller one.

# %%
caption = "The items needed, after any correction. A mark right of the upright bar needs more than the stratum holds."
paged(counts.reset_index(), figures.counts, caption, "fig-counts", index=24)

# %%
show.sentences(*words.counts(counts))

# %% [markdown] tags=["if-paired-counts"]
# ## When both systems answer the same items
#
# When the results are to be compared item by item, they are analysed by McNemar's test, which looks only at items on
# which one system is right and the other wrong [@mcnemar1947]. The share $\psi$ of such items is the *disagreement*.
# The more alike the systems are, the fewer items it takes:
#
# $$n = \frac{\left(z_{\alpha/2} \sqrt{\psi} + z_{\beta} \sqrt{\psi - \delta^2}\right)^2}{\delta^2}.$$
#
# This too is a normal approximation. The exact form of the test needs somewhat more.

# %%
tables.paired(counts.dropna(subset="disagreement"))

# %% [markdown]
# ## Precision of a single rate
#
# A rate $p$ from $n$ items is reported with Wilson's interval [@wilson1927]. With $z$ the normal critical value, its
# *half-width* is
#
# $$h = \frac{z \sqrt{n\, p (1 - p) + z^2 / 4}}{n + z^2}.$$
#
# It is widest at a rate of one half. A set of items *supports* a wanted half-width if it is within it even there. A set
# that supports none is for *description only*: its rate can be quoted, but is too loose to compare.

# %%
rates = sorted({0.5, *sizing_of(plan).precision_at})
precision = sapkit.to_precision(plan, strata, rates)
tables.precision(plan, precision)

# %%
show.prose(words.precision(plan, precision))

# %% [markdown]
# Solving for $n$ gives the items that a wanted half-width takes. Wald's textbook count, $z^2 p (1 - p) / h^2$, stands
# beside it because it is the one usually quoted. Near a rate of zero or one it is far too small.

# %%
tables.widths(sapkit.size_rates(plan))

# %% [markdown] tags=["if-grid"]
# When the plan crosses two factors, the items are divided again, so a benchmark that is large overall can be thin in a
# corner.

# %%
grid = sapkit.to_precision(plan, sapkit.to_grid(plan, manifest))
paged(grid, figures.grid, words.grid_caption(plan), "fig-grid", column=8, row=16)

# %%
show.prose(words.grid(grid))

# %% [markdown] tags=["if-observed-rates"]
# ## Sizing the next version
#
# When there are results on this version, they replace two guesses: the baseline, and the design effect, which is then
# estimated from how much the clusters differ [@rao1992]. Intervals come from a *cluster bootstrap*, which draws whole
# clusters again with replacement [@efron1979]. An item without a result is missing, not wrong.

# %%
scores = sapkit.to_item_scores(plan, manifest)  # one row for each stratum and item
observed = sapkit.to_observed_rates(plan, scores)
tables.observed(plan, observed)

# %% [markdown] tags=["if-observed-rates"]
# When results replace those guesses, the differences stay the planned ones. Power at an observed difference is never
# given, because it only restates that difference's p-value [@hoenig2001].

# %%
next_version = sapkit.size_next_version(plan, scores, strata, questions)
tables.next_version(plan, next_version)

# %%
show.prose(words.next_version(plan, next_version))

# %% [markdown] tags=["if-stated-sizes"]
# ## Audit of stated figures
#
# When the plan gives figures as already published or promised, each such *stated* figure is computed again from the
# plan's inputs by the formulas above. It *agrees* if it is within 1% of the result or within one item, or if it is a
# half-width that was rightly rounded. A conclusion *flips* if the two figures lead to different answers. The audit
# shows where they differ, and not why.
#
# A count may be stated for every *part* of a stratum when only the total is known. The smallest of $k$ parts holds at
# most $1/k$ of the total, so the audit can rule such a count out, but cannot confirm it.

# %% [markdown] tags=["notebook-only"]
# The Summary counts the audit's rows, so a figure that is stated for two questions counts twice: those that do not
# agree, and those whose conclusion flips.

# %%
audit = sapkit.audit_sizing(plan, strata, questions)
tables.audit(audit)

# %%
show.sentences(*words.audit(audit))
