"""`sapkit simulate`: the chance of each verdict, before any run is paid for."""

import argparse
import json
from pathlib import Path

from sapkit.cli import options

_NOT_SIMULATED = "a leaderboard is not simulated. `sapkit check` counts the tasks that separate its arms."


def add_commands(commands: options.Commands) -> None:
    parser = options.command(commands, "simulate", _run, "simulate the whole plan: the chance of each verdict")
    options.add_plan(parser)
    options.add_overrides(parser)
    parser.add_argument("--pilot", metavar="FILE", nargs="+", help="fit scenarios to these pilot results")
    parser.add_argument("--studies", metavar="N", help="simulated studies for each scenario (default: 20000)")
    parser.add_argument("--no-grid", action="store_true", help="leave out the search for other designs")
    parser.add_argument("--json", action="store_true", help="print every figure as JSON instead")


def _run(arguments: argparse.Namespace) -> int:
    import sapkit
    from sapkit.analyses.forecast import scenarios, tables, words
    from sapkit.analyses.forecast.document import to_document
    from sapkit.analyses.looks import tables as looks
    from sapkit.present.terminal import text_of
    from sapkit.simulation.scenarios import NO_SCENARIO
    from sapkit.study import draft_study

    plan = draft_study(sapkit.load_plan(arguments.plan, _overrides(arguments))).plan
    if (assumptions := sapkit.to_assumptions(plan)).empty:
        only_ranked = plan.leaderboard and not plan.decisive
        raise sapkit.InputError(f"{plan.path}: {_NOT_SIMULATED if only_ranked else NO_SCENARIO}")
    simulation = sapkit.simulate(plan, assumptions)
    designs = None if arguments.no_grid else sapkit.compare_designs(plan, assumptions, simulation)
    effects = None if arguments.no_grid else sapkit.detectable_effects(plan, assumptions)
    savings = sapkit.to_savings(plan, assumptions, simulation)
    if arguments.json:
        print(json.dumps(to_document(plan, simulation, savings, designs, effects), indent=2, allow_nan=False))
        return 0
    blocks = [
        scenarios.listing(plan, assumptions),
        words.confounding(assumptions),
        tables.verdicts(plan, simulation.to_frame()),
        looks.savings(plan, savings),
        tables.decisive_findings(plan, simulation.power),
        tables.other_findings(plan, simulation.power),
    ]
    if designs is not None and effects is not None:
        blocks += [tables.designs(plan, designs), words.advice(plan, designs), words.detectable(plan, effects)]
    print(text_of(blocks))
    return 0


def _overrides(arguments: argparse.Namespace) -> list[str]:
    overrides = list(arguments.overrides)
    if arguments.pilot:
        files = [str(Path(name).absolute()) for name in arguments.pilot]
        overrides.append(f"power.pilot={json.dumps(files, ensure_ascii=False)}")
    if arguments.studies:
        overrides.append(f"power.studies={arguments.studies}")
    return overrides
