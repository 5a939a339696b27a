"""Harbor's job folders, with a `result.json` for each trial. Trials have no seed, so a task's trials are repeats."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import Any

from sapkit.errors import InputError
from sapkit.readers.files import json_files, json_in, read_json
from sapkit.readers.harness.fields import expecting, number_at, numbers_in, text_at
from sapkit.readers.harness.logs import (
    Log,
    Run,
    Tokens,
    Total,
    counted,
    digest,
    likeliest_first,
    settings_of,
)
from sapkit.readers.request import Request

NAME = "Harbor"
_BUDGETS = {
    "AgentTimeoutError",
    "ContextWindowExceededError",
    "ContextLengthExceededError",
    "OutputTokenExceededError",
    "OutputLengthExceededError",
}
_AGENT_FAILURES = {"NonZeroAgentExitCodeError", "AgentSafetyRefusalError", "ContentPolicyViolationError"}
"""The agent's own doing, and no fault of the infrastructure."""
_TRIAL_SETTINGS = ("timeout_multiplier", "agent_timeout_multiplier", "extra_instruction_paths", "extra_instructions")
_UNKNOWN = (None, "", "unknown")


def fits(value: Any) -> bool:
    is_trial = isinstance(value, dict) and {"task_name", "trial_name", "agent_info"} <= value.keys()
    return is_trial or (isinstance(value, dict) and {"n_total_trials", "stats"} <= value.keys())


def read(path: Path, value: dict[str, Any], request: Request) -> list[Log]:
    """One trial's file, or a job's, which in some releases holds its trials."""
    if "n_total_trials" not in value:
        return _logs(path, path.absolute().parents[1].name, [(path, value)], {})
    if not value.get("trial_results"):
        raise InputError(f"{path}: it holds only a Harbor job's totals. Name the job's folder, with its trials.")
    with expecting(path, NAME):
        return _logs(path, path.absolute().parent.name, [(path, trial) for trial in value["trial_results"]], value)


def read_job(folder: Path) -> list[Log]:
    trials = [(file, read_json(file)) for file in json_files(folder, "*/result")]
    logs = _logs(folder, folder.absolute().name, trials, json_in(folder, "result") or {})
    unfinished = len({file.parent for file in json_files(folder, "*/config")} - {file.parent for file, _ in trials})
    logs[0].notes += counted("trials that have no result.json are absent", unfinished)
    return logs


def _logs(path: Path, name: str, trials: Sequence[tuple[Path, Any]], job: dict[str, Any]) -> list[Log]:
    """A job may run several agents on several data sets. A trial that failed early lacks its agent's version."""
    versions: dict[str, Counter[str]] = defaultdict(Counter)
    for file, trial in trials:
        with expecting(file, NAME):
            if (version := trial["agent_info"].get("version")) not in _UNKNOWN:
                versions[trial["agent_info"]["name"]][version] += 1
    logs: dict[str, Log] = {}
    for file, trial in trials:
        with expecting(file, NAME):
            info, benchmark = trial["agent_info"], text_at(trial, "source", "")
            agent, model = text_at(info, "name"), text_at(info.get("model_info") or {}, "name", "") or None
            usual = max(versions[agent], key=versions[agent].__getitem__, default=None)
            settings = _settings(trial, usual if info.get("version") in _UNKNOWN else info["version"])
            system, columns = f"{agent} ({model})" if model else agent, {"agent": agent, "model": model}
            blank = Log(path, NAME, "trial", name, system, [], [], benchmark, settings, columns=columns)
            log = logs.setdefault(digest([system, benchmark, settings]), blank)
            log.runs.append(_run(trial))
            log.written = max(log.written, (text_at(trial, "finished_at", ""),))
    sharing = Counter(map(_stats_key, logs.values()))
    for log in logs.values():
        log.ranked = likeliest_first(key for run in log.runs for key in run.scores) or ["reward"]
        log.ranked.sort(key=lambda key: key != "reward")
        with expecting(path, NAME):
            log.totals = _totals(job, log) if sharing[_stats_key(log)] == 1 else {}
    return list(logs.values())


def _settings(trial: dict[str, Any], version: str | None) -> dict[str, str]:
    config = trial.get("config") or {}
    agent, environment = config.get("agent") or {}, config.get("environment") or {}
    return settings_of(
        {
            "kwargs": agent.get("kwargs"),
            "version": version,
            "provider": (trial["agent_info"].get("model_info") or {}).get("provider"),
            "agent": {key: value for key, value in agent.items() if key not in ("name", "kwargs", "model_name")},
            **{key: config.get(key) for key in _TRIAL_SETTINGS},
            "environment": {key: value for key, value in environment.items() if key.startswith("override_")},
        }
    )


def _stats_key(log: Log) -> str:
    return "__".join(filter(None, [log.columns["agent"], log.columns["model"], log.benchmark or "adhoc"]))


def _totals(job: dict[str, Any], log: Log) -> dict[str, Total]:
    """With a single kind of reward, Harbor calls the figure `mean`."""
    stats = ((job.get("stats") or {}).get("evals") or {}).get(_stats_key(log)) or {}
    figures = numbers_in(next(iter(stats.get("metrics") or ()), {}))
    if len(log.ranked) == 1:
        return {log.ranked[0]: Total(figures["mean"])} if "mean" in figures else {}
    return {key: Total(value) for key, value in figures.items()}


def _run(trial: dict[str, Any]) -> Run:
    steps = trial.get("step_results") or ()
    raised = [part["exception_info"] for part in (trial, *steps) if part.get("exception_info")]
    rewards = numbers_in((trial.get("verifier_result") or {}).get("rewards") or {})
    names = [text_at(exception, "exception_type") for exception in raised]
    faults = [each["exception_type"] for each in raised if _is_fault(each, trial.get("reward_valid"))]
    faults += ["no reward"] * (not rewards and not raised)
    faults += ["invalid reward"] * (bool(rewards) and trial.get("reward_valid") is False)
    budgets = [name for name in names if name in _BUDGETS]
    whole = trial.get("agent_result")
    usage = [whole] if whole else [step["agent_result"] for step in steps if step.get("agent_result")]
    given, cached, output, cost = (
        _total(usage, key) for key in ("n_input_tokens", "n_cache_tokens", "n_output_tokens", "cost_usd")
    )
    source = (trial.get("config") or {}).get("source_trial") or {}
    return Run(
        task=text_at(trial, "task_name"),
        scores=rewards,
        status="fault" if faults else "budget" if budgets else "completed",
        reason=(faults or budgets or names or [""])[0],
        default=0.0,
        tokens=Tokens(output_tokens=output) if given is None else Tokens(given - (cached or 0), output, 0, cached or 0),
        content=text_at(trial, "task_checksum", ""),
        id=text_at(trial, "id", ""),
        alias=text_at(trial, "trial_name"),
        replaces=str(source.get("trial_id") or PurePath(source.get("path") or "").name),
        columns={"cost_usd": cost, "started": trial.get("started_at")},
    )


def _is_fault(exception: dict[str, Any], reward_valid: bool | None) -> bool:
    """By the job's own policy for the exception, where it has one."""
    policies = [(exception.get(key) or {}).get("has_valid_reward") for key in ("policy", "policy_override")]
    if False in policies:
        return True
    return not reward_valid and exception["exception_type"] not in _BUDGETS | _AGENT_FAILURES


def _total(parts: list[dict[str, Any]], key: str) -> float | None:
    values = [value for part in parts if (value := number_at(part, key)) is not None]
    return sum(values) if values else None
