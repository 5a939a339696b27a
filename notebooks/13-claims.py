# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown] tags=["if-claims"]
# # Claims {#sec-claims}

# %%
import sapkit
from sapkit.analyses.claims import tables, words
from sapkit.analyses.claims.checklist import checklist
from sapkit.analyses.claims.sentences import for_the_paper

# %% tags=["parameters"]
plan = sapkit.example("paper-claims")
data = ""
overrides = ""

# %%
study = sapkit.open_study(plan, data, overrides)
plan = study.plan

# %% tags=["notebook-only"]
runs = study.runs  # one row for each run. Edit it here, and run the rest again
runs.head()

# %% [markdown]
# Each sentence of the paper is tied to a finding, or to one arm's summary. sapkit does not read the sentence. It checks
# the direction and the numbers that the plan gives for it.
#
# A claim is classed as *requiring analysis* if its finding is confirmatory, and as *supporting* if that is exploratory.
# It is *descriptive only* if no test is made. A *single run* has no variance, and supports no claim.

# %% [markdown] tags=["if-cells"]
# To stand, a comparison must be significant after correction, in the direction that the claim asserts. It is a *trend*
# if it is significant only before correction, *contradicted* if it is significant the other way, and otherwise *not
# shown*. A significant result is *withheld* if it depends on lost runs, or on runs that do not count yet. A claim that
# would stand but for a wrong number is *misstated*. The Summary counts those that *hold* or are *described* as able to
# stand.

# %%
findings = sapkit.correct(plan, sapkit.test(plan, runs))
arms = sapkit.to_arms(plan, runs)
verdict = sapkit.to_verdict(plan, findings, runs)
claims = sapkit.judge_claims(plan, findings, arms, verdict)
tables.overview(claims)

# %% [markdown] tags=["if-stated-numbers"]
# When a claim states a number, that *agrees* if it is within 1% of the computed one, or is that number rounded to two
# or more digits. Rates and relative improvements are stated as shares, so five points is 0.05.

# %%
numbers = sapkit.audit_numbers(plan, findings, arms)
tables.numbers(numbers)

# %% [markdown]
# ## Claim by claim
#
# Each card says how its claim is judged, which depends on the plan alone. With results, it ends in a sentence that
# says no more than they do.

# %%
sizes = sapkit.size_claims(plan)  # the fewest units that detect each claim's expected effect
sentences = for_the_paper(plan, claims, findings, arms, verdict)
tables.cards(plan, claims, numbers, sizes, sentences)

# %% [markdown] tags=["if-tests"]
# ## Multiplicity
#
# When tested comparisons are split into small families, each correction is milder. So here all comparisons on one *test
# set*, which is one endpoint on the same data, are corrected together [@holm1979; @dunn1961]. An exploratory result
# that loses its significance is worded as a trend. A confirmatory family keeps the correction that the plan gives it.

# %%
together = sapkit.correct_together(plan, findings)
tables.multiplicity(plan, together)

# %%
words.multiplicity(plan, together)

# %% [markdown] tags=["if-cells"]
# ## Checklist
#
# These are the questions that a reviewer will ask. Every answer is computed from the plan and the results.

# %%
checks = checklist(plan, claims, numbers, together, findings, arms, study.registration)
tables.checks(checks)
