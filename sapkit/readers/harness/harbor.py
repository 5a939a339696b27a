"""Harbor's job folders, with a `result.json` for each trial. Trials have no seed, so a task's trials are repeats."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sapkit.readers.files import parse_json, read_bytes
from sapkit.readers.harness.runs import Run, Tokens, expecting, sheet_of
from sapkit.readers.sheet import Sheet

NAME = "Harbor"
_BUDGETS = {
    "AgentTimeoutError",
    "ContextWindowExceededError",
    "ContextLengthExceededError",
    "OutputTokenExceededError",
    "OutputLengthExceededError",
}
_AGENTS_OWN = {"NonZeroAgentExitCodeError", "AgentSafetyRefusalError", "ContentPolicyViolationError"}
"""The agent's own doing, and no fault of the infrastructure."""


def fits(value: Any) -> bool:
    return isinstance(value, dict) and {"task_name", "trial_name", "agent_info"} <= value.keys()


def read_job(folder: Path) -> Sheet:
    trials = {file: parse_json(read_bytes(file), file) for file in sorted(folder.glob("*/result.json"))}
    unfinished = sum(file.with_name("result.json") not in trials for file in folder.glob("*/config.json"))
    notes = [f"trials that have no result.json are absent ({unfinished:,} in all)."] * bool(unfinished)
    return read_trials(folder, trials, *notes)


def read_trials(path: Path, trials: Mapping[Path, Any], *notes: str) -> Sheet:
    runs = []
    for file, trial in trials.items():
        with expecting(file, NAME):
            runs.append(_run(trial, job=file.absolute().parents[1].name))
    scores = list(dict.fromkeys(name for run in runs for name in run.more if name.startswith("score.")))
    if len(scores) > 1 and "score.reward" not in scores:
        notes += (f"`score` and `success` come from each trial's first reward, such as {scores[0]!r}.",)
    return sheet_of(path, NAME, "trial", runs, notes)


def _run(trial: dict[str, Any], job: str) -> Run:
    steps = trial.get("step_results") or ()
    raised = [part["exception_info"]["exception_type"] for part in (trial, *steps) if part.get("exception_info")]
    rewards = (trial.get("verifier_result") or {}).get("rewards") or {}
    reward = rewards.get("reward", next(iter(rewards.values()), None))
    faults = [] if trial.get("reward_valid") else [name for name in raised if name not in _BUDGETS | _AGENTS_OWN]
    faults += ["no reward"] * (reward is None and not raised)
    budgets = [name for name in raised if name in _BUDGETS]
    own = trial.get("agent_result")
    usage = [own] if own else [step["agent_result"] for step in steps if step.get("agent_result")]
    given, cached, output, cost = (
        _total(usage, key) for key in ("n_input_tokens", "n_cache_tokens", "n_output_tokens", "cost_usd")
    )
    agent, model = trial["agent_info"]["name"], (trial["agent_info"].get("model_info") or {}).get("name")
    return Run(
        arm=f"{agent} ({model})" if model else agent,
        task=trial["task_name"],
        score=0.0 if reward is None else float(reward),
        status="fault" if faults else "budget" if budgets else "completed",
        reason=(faults or budgets or raised or [""])[0],
        tokens=Tokens(output_tokens=output) if given is None else Tokens(given - (cached or 0), output, 0, cached or 0),
        more={"cost_usd": cost, "started": trial.get("started_at"), "benchmark": trial.get("source")}
        | {"agent": agent, "model": model, "run": job}
        | {f"score.{name}": value for name, value in rewards.items()},
    )


def _total(parts: list[dict[str, Any]], key: str) -> Any:
    values = [part[key] for part in parts if part.get(key) is not None]
    return sum(values) if values else None
