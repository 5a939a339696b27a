"""Which findings a reader should see first, when not all can be shown."""

import numpy as np
import pandas as pd


def by_weight(findings: pd.DataFrame) -> pd.DataFrame:
    """In the order of the verdict's rules: harm, a failure condition, a gain, a margin not cleared, and then by p."""
    shown = findings["significant"].to_numpy(bool)
    kinds = [
        shown & (findings["leans"] == "worse").to_numpy(bool),
        findings["fails"].to_numpy(bool) | findings["hides_harm"].to_numpy(bool),
        shown,
        ~findings["non_inferior"].fillna(True).to_numpy(bool),
    ]
    kind = np.select(kinds, range(len(kinds)), len(kinds))
    return findings.iloc[np.lexsort((findings["p"].fillna(2).to_numpy(float), kind))]


def weightiest(findings: pd.DataFrame, most: int) -> pd.DataFrame:
    """All the findings in the plan's order, if they are few enough; or else those that weigh most, in that order."""
    return findings if len(findings) <= most else by_weight(findings).head(most)


def deciding(findings: pd.DataFrame) -> pd.DataFrame:
    """The confirmatory findings; failing those the exploratory ones, and then the descriptive ones."""
    for role in ("confirmatory", "exploratory"):
        if (chosen := findings["role"] == role).any():
            return findings[chosen]
    return findings
