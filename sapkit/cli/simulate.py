"""`sapkit simulate`: the chance of each verdict, before any run is paid for."""

import argparse
import json
from pathlib import Path

from sapkit.cli import options


def add_commands(commands: options.Commands) -> None:
    parser = options.command(commands, "simulate", _run, "simulate the whole plan: the chance of each verdict")
    options.add_plan(parser)
    options.add_overrides(parser)
    parser.add_argument("--pilot", metavar="FILE", nargs="+", help="fit scenarios to these pilot results")
    parser.add_argument("--studies", metavar="N", help="simulated studies for each scenario (default: 20000)")
    parser.add_argument("--no-grid", action="store_true", help="leave out the search for other designs")
    parser.add_argument("--json", action="store_true", help="print every figure as JSON instead")


def _run(arguments: argparse.Namespace) -> int:
    from tqdm import tqdm

    from sapkit.plan import load_plan
    from sapkit.study import draft_study

    overrides = list(arguments.overrides)
    if arguments.pilot:
        files = [str(Path(name).absolute()) for name in arguments.pilot]
        overrides.append(f"power.pilot={json.dumps(files, ensure_ascii=False)}")
    if arguments.studies:
        overrides.append(f"power.studies={arguments.studies}")
    study = draft_study(load_plan(arguments.plan, overrides))
    with tqdm(desc="Simulating", unit=" studies", unit_scale=True, leave=False, delay=0.5, mininterval=0.5) as bar:
        simulation = study.simulate(search=not arguments.no_grid, progress=bar.update)
    if arguments.json:
        print(json.dumps(simulation.to_dict(), indent=2, allow_nan=False))
    else:
        from sapkit.present.terminal import simulation_text

        print(simulation_text(study.plan, simulation))
    return 0
