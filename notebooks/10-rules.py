# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown] tags=["if-rules"]
# # Rules {#sec-rules}

# %%
import sapkit
from sapkit.analyses.protocol import decision
from sapkit.registration.sources import cited_lines, source_of
from sapkit.words.rules import contract_rules, experiment_rules

# %% tags=["parameters"]
plan = sapkit.example("documentation-experiment")
data = ""
overrides = ""

# %%
study = sapkit.open_study(plan, data, overrides)
plan = study.plan

# %% [markdown]
# An analysis plan should leave no choice to be made once the results are in [@gamble2017]. Here is every rule, in one
# place.

# %%
rules = [*experiment_rules(plan), *contract_rules(plan)]
sources = {key: source_of(study, key) for key in plan.sources}
decision.rules_table(plan, rules, sources)

# %%
cited_lines(study)

# %% [markdown] tags=["if-confirmatory"]
# ## The decision
#
# When a plan has *confirmatory* findings, the verdict reads those alone. The questions are asked in order, and the
# first "yes" decides.

# %%
runs = study.runs
verdict = sapkit.to_verdict(plan, sapkit.correct(plan, sapkit.test(plan, runs)), runs)
decision.flow_chart(plan, verdict)
