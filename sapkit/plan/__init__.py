"""The plan: its schema, and loading it from YAML."""

from sapkit.plan.findings import FindingSpec
from sapkit.plan.loading import PlanLike, as_plan, load_plan
from sapkit.plan.schema import Plan

__all__ = ["FindingSpec", "Plan", "PlanLike", "as_plan", "load_plan"]
