"""The plan: its schema, and loading it from YAML."""

from sapkit.plan.findings import FindingSpec
from sapkit.plan.loading import load_plan
from sapkit.plan.schema import Plan

__all__ = ["FindingSpec", "Plan", "load_plan"]
