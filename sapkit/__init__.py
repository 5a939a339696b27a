"""Statistical analysis plans for comparing models, agents and methods. Names load on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sapkit.version import __version__ as __version__

if TYPE_CHECKING:
    from sapkit.analyses.claims.multiplicity import correct_together as correct_together
    from sapkit.analyses.claims.standing import audit_numbers as audit_numbers
    from sapkit.analyses.claims.standing import judge_claims as judge_claims
    from sapkit.analyses.claims.standing import size_claims as size_claims
    from sapkit.analyses.contract.steps import confirm_levels as confirm_levels
    from sapkit.analyses.contract.steps import judge_axes as judge_axes
    from sapkit.analyses.contract.steps import select_levels as select_levels
    from sapkit.analyses.contract.steps import size_forms as size_forms
    from sapkit.analyses.contract.steps import to_tallies as to_tallies
    from sapkit.analyses.experiment.arms import to_arms as to_arms
    from sapkit.analyses.experiment.finding import Finding as Finding
    from sapkit.analyses.experiment.next_study import size_next_study as size_next_study
    from sapkit.analyses.experiment.parts import to_parts as to_parts
    from sapkit.analyses.experiment.steps import correct as correct
    from sapkit.analyses.experiment.steps import test as test
    from sapkit.analyses.experiment.steps import to_lost_runs as to_lost_runs
    from sapkit.analyses.experiment.steps import to_runs as to_runs
    from sapkit.analyses.experiment.steps import to_units as to_units
    from sapkit.analyses.experiment.steps import to_verdict as to_verdict
    from sapkit.analyses.experiment.tasks import to_tasks as to_tasks
    from sapkit.analyses.judge.sizing import size_labels as size_labels
    from sapkit.analyses.judge.steps import correct_judge as correct_judge
    from sapkit.analyses.judge.steps import to_labels as to_labels
    from sapkit.analyses.leaderboard.forecast import size_leaderboard as size_leaderboard
    from sapkit.analyses.leaderboard.forecast import to_gaps as to_gaps
    from sapkit.analyses.leaderboard.pairs import compare_pairs as compare_pairs
    from sapkit.analyses.leaderboard.ranking import to_rank_groups as to_rank_groups
    from sapkit.analyses.leaderboard.ranking import to_ranks as to_ranks
    from sapkit.analyses.leaderboard.scores import to_part_scores as to_part_scores
    from sapkit.analyses.leaderboard.scores import to_profiles as to_profiles
    from sapkit.analyses.leaderboard.scores import to_scores as to_scores
    from sapkit.analyses.leaderboard.scores import to_task_scores as to_task_scores
    from sapkit.analyses.looks.course import to_course as to_course
    from sapkit.analyses.looks.savings import to_savings as to_savings
    from sapkit.analyses.looks.steps import to_boundaries as to_boundaries
    from sapkit.analyses.looks.steps import to_path as to_path
    from sapkit.analyses.sensitivity.variations import vary as vary
    from sapkit.analyses.sizing.audit import audit_sizing as audit_sizing
    from sapkit.analyses.sizing.items import to_grid as to_grid
    from sapkit.analyses.sizing.items import to_manifest as to_manifest
    from sapkit.analyses.sizing.items import to_strata as to_strata
    from sapkit.analyses.sizing.observed import size_next_version as size_next_version
    from sapkit.analyses.sizing.observed import to_item_scores as to_item_scores
    from sapkit.analyses.sizing.observed import to_observed_rates as to_observed_rates
    from sapkit.analyses.sizing.precision import size_rates as size_rates
    from sapkit.analyses.sizing.precision import to_precision as to_precision
    from sapkit.analyses.sizing.questions import size_questions as size_questions
    from sapkit.analyses.sizing.questions import to_questions as to_questions
    from sapkit.errors import InputError as InputError
    from sapkit.export.paper import paper_table as paper_table
    from sapkit.plan import Plan as Plan
    from sapkit.plan import load_plan as load_plan
    from sapkit.resources import example as example
    from sapkit.results import Results as Results
    from sapkit.simulation.assumptions import to_assumptions as to_assumptions
    from sapkit.simulation.scenarios import simulate as simulate
    from sapkit.simulation.search import compare_designs as compare_designs
    from sapkit.simulation.search import detectable_effects as detectable_effects
    from sapkit.stats.corrections import adjust as adjust
    from sapkit.stats.differences import hodges_lehmann as hodges_lehmann
    from sapkit.stats.differences import signed_rank as signed_rank
    from sapkit.stats.rank_power import signed_rank_power as signed_rank_power
    from sapkit.study import Study as Study
    from sapkit.study import analyze as analyze
    from sapkit.study import open_study as open_study

_NAMES = {
    "analyses.claims.multiplicity": ["correct_together"],
    "analyses.claims.standing": ["audit_numbers", "judge_claims", "size_claims"],
    "analyses.contract.steps": ["confirm_levels", "judge_axes", "select_levels", "size_forms", "to_tallies"],
    "analyses.experiment.arms": ["to_arms"],
    "analyses.experiment.finding": ["Finding"],
    "analyses.experiment.next_study": ["size_next_study"],
    "analyses.experiment.parts": ["to_parts"],
    "analyses.experiment.steps": ["correct", "test", "to_lost_runs", "to_runs", "to_units", "to_verdict"],
    "analyses.experiment.tasks": ["to_tasks"],
    "analyses.judge.sizing": ["size_labels"],
    "analyses.judge.steps": ["correct_judge", "to_labels"],
    "analyses.leaderboard.forecast": ["size_leaderboard", "to_gaps"],
    "analyses.leaderboard.pairs": ["compare_pairs"],
    "analyses.leaderboard.ranking": ["to_rank_groups", "to_ranks"],
    "analyses.leaderboard.scores": ["to_part_scores", "to_profiles", "to_scores", "to_task_scores"],
    "analyses.looks.course": ["to_course"],
    "analyses.looks.savings": ["to_savings"],
    "analyses.looks.steps": ["to_boundaries", "to_path"],
    "analyses.sensitivity.variations": ["vary"],
    "analyses.sizing.audit": ["audit_sizing"],
    "analyses.sizing.items": ["to_grid", "to_manifest", "to_strata"],
    "analyses.sizing.observed": ["size_next_version", "to_observed_rates", "to_item_scores"],
    "analyses.sizing.precision": ["size_rates", "to_precision"],
    "analyses.sizing.questions": ["size_questions", "to_questions"],
    "errors": ["InputError"],
    "export.paper": ["paper_table"],
    "plan": ["Plan", "load_plan"],
    "resources": ["example"],
    "results": ["Results"],
    "simulation.assumptions": ["to_assumptions"],
    "simulation.scenarios": ["simulate"],
    "simulation.search": ["compare_designs", "detectable_effects"],
    "stats.corrections": ["adjust"],
    "stats.differences": ["hodges_lehmann", "signed_rank"],
    "stats.rank_power": ["signed_rank_power"],
    "study": ["Study", "analyze", "open_study"],
}
_HOMES = {name: home for home, names in _NAMES.items() for name in names}

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "plot":
        return import_module("sapkit.plot")
    if name not in _HOMES:
        raise AttributeError(f"module 'sapkit' has no attribute {name!r}")
    return getattr(import_module(f"sapkit.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
