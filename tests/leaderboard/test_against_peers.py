"""Invented results, with the values that rliable, autorank and statsmodels give (cases/peers)."""

import json

import boards
import numpy as np
import pytest
from studies import CASES

import sapkit

STUDIES = json.loads((CASES / "peers" / "peer_values.json").read_text())["studies"]


@pytest.mark.parametrize("sign", [1, -1], ids=["higher", "lower"])
@pytest.mark.parametrize("study", STUDIES, ids=lambda study: f"{len(study['runs'])} arms")
def test_summaries_profiles_and_pairs(study, sign):
    plan = boards.plan({"better": "higher" if sign > 0 else "lower"})
    runs = boards.runs({arm: sign * np.transpose(values) for arm, values in study["runs"].items()})
    scores = sapkit.to_scores(plan, runs).set_index("arm")
    profiles = sapkit.to_profiles(plan, runs).pivot(index="threshold", columns="arm", values="share")
    for arm, wanted in study["arms"].items():
        for name in ("score", "median", "iqm"):
            assert sign * scores.loc[arm, name] == pytest.approx(wanted[name])
        assert scores.loc[arm, "mean_rank"] == pytest.approx(wanted["mean_rank"])
        assert profiles.loc[sign * np.array(study["thresholds"]), arm].tolist() == pytest.approx(wanted["profile"])
    pairs = sapkit.compare_pairs(plan, runs)
    found = {" ".join(sorted([pair.ahead, pair.behind])): pair.p_adjusted for pair in pairs.itertuples()}
    assert found == pytest.approx(study["holm"])
